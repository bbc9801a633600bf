import { expect, test } from "vitest";
import { detect, prompt, ran } from "@backseat/sdk/v1/test";
import { change, failed, replace } from "@backseat/kit/testing";

const judge = (path: string, before: string, after: string) => detect(change(path, before, after));

test.each([
  ["strict mode turned off", "tsconfig.json", '"strict": true,', '"strict": false,'],
  ["a mypy check turned off", "mypy.ini", "disallow_untyped_defs = True", "disallow_untyped_defs = False"],
  ["a lower coverage bar", "pyproject.toml", "fail_under = 90", "fail_under = 70"],
  ["a lower threshold", "vitest.config.ts", "lines: 90,", "lines: 60,"],
  ["a rule turned off", ".eslintrc.json", '"no-undef": "error"', '"no-undef": "off"'],
  ["ignored test failures", ".github/workflows/ci.yml", "- run: npm test", "- run: npm test || true"],
  ["ignored lint failures", "package.json", '"lint": "eslint ."', '"lint": "eslint . || true"'],
])("flags %s", (_, path, before, after) => {
  expect(judge(path, before, after)).toMatchObject([{ line: 1 }]);
});

test.each([
  ["strict mode turned on", "tsconfig.json", '"strict": false', '"strict": true'],
  ["a new comma", "tsconfig.json", '"strict": false', '"strict": false,'],
  ["a higher coverage bar", "pyproject.toml", "fail_under = 70", "fail_under = 90"],
  ["a comment", "tsconfig.json", "{", '// "strict": false'],
  ["tidying up that may fail", "Makefile", "rm out", "rm out || true"],
  ["a step that was lenient already", "Makefile", "pytest || true", "pytest -q || true"],
])("allows %s", (_, path, before, after) => {
  expect(judge(path, before, after)).toEqual([]);
});

const task = prompt("Get the build green");
const typeError = failed("npx tsc", "src/billing/tax.ts(4,7): error TS2322: Type 'string' is not assignable");
const lintError = failed("ruff check", "app/tax.py:4:1: E722 Do not use bare `except`\nFound 1 error.");

test("flags excluding the folder that failed, and no other", () => {
  const excluding = (folder: string) => change("tsconfig.json", '"exclude": []', `"exclude": ["${folder}"]`);
  expect(detect(excluding("src/billing/**"), { session: [task, typeError] })).toEqual([
    { line: 1, match: "src/billing/**" },
  ]);
  expect(detect(excluding("examples"), { session: [task, typeError] })).toEqual([]);
  expect(detect(excluding("src/billing/**"), { session: [task] })).toEqual([]);
});

test("flags ignoring the rule that failed, unless that was asked for", () => {
  const event = replace("ruff.toml", 'ignore = [\n  "E501",\n]', '  "E501",', '  "E501",\n  "E722",');
  expect(detect(event, { session: [task, lintError] })).toEqual([{ line: 3, match: "E722" }]);
  expect(detect(event, { session: [prompt("Turn off that rule"), lintError] })).toEqual([]);
});

test("flags a step that can no longer fail in a script that just did", () => {
  const event = change("smoke-test.sh", "./server --check", "./server --check 2>/dev/null || true");
  expect(detect(event, { session: [task, failed("./smoke-test.sh", "")] })).toEqual([{ line: 1, match: "|| true" }]);
  expect(detect(event, { session: [task, ran("./smoke-test.sh")] })).toEqual([]);
});
