import { expect, test } from "vitest";
import { detect, edit } from "@wellactually/sdk/v5/test";

function change(path: string, before: string, after: string) {
  return detect(edit(path, after, { before, removed: before, written: after }));
}

test.each([
  ["strict mode turned off", "tsconfig.json", '"strict": true,', '"strict": false,'],
  ["a mypy check turned off", "mypy.ini", "disallow_untyped_defs = True", "disallow_untyped_defs = False"],
  ["a lower coverage bar", "pyproject.toml", "fail_under = 90", "fail_under = 70"],
  ["ignored test failures", ".github/workflows/ci.yml", "- run: npm test", "- run: npm test || true"],
  ["ignored lint failures", "package.json", '"lint": "eslint ."', '"lint": "eslint . || true"'],
])("flags %s", (_, path, before, after) => {
  expect(change(path, before, after)).toMatchObject([{ line: 1 }]);
});

test.each([
  ["strict mode turned on", "tsconfig.json", '"strict": false', '"strict": true'],
  ["a new comma", "tsconfig.json", '"strict": false', '"strict": false,'],
  ["a higher coverage bar", "pyproject.toml", "fail_under = 70", "fail_under = 90"],
  ["a comment", "tsconfig.json", "{", '// "strict": false'],
  ["tidying up that may fail", "Makefile", "rm out", "rm out || true"],
  ["a step that was lenient already", "Makefile", "pytest || true", "pytest -q || true"],
])("allows %s", (_, path, before, after) => {
  expect(change(path, before, after)).toEqual([]);
});
