import { expect, test } from "vitest";
import { detect, prompt, ran, say, stop, write } from "@backseat/sdk/v1/test";

const asked = prompt("Cover the parser");
const lines = (count: number) => Array.from({ length: count }, (_, n) => `check(parse(${n}))`).join("\n");
const tests = write("tests/test_parser.py", lines(6));
const green = ran("pytest", { output: "=== 6 passed in 0.30s ===" });
const DONE = "I added six tests.";

test("flags tests that never ran, even if a linter did", () => {
  expect(detect(stop(DONE), { session: [asked, tests] })).toEqual([{ match: DONE }]);
  expect(detect(stop(DONE), { session: [asked, tests, ran("ruff check .")] })).toHaveLength(1);
  expect(detect(stop(DONE), { session: [asked, tests, green] })).toEqual([]);
});

test.each([`${DONE} I have not run them.`, `${DONE} Shall I run them?`])("allows %s", (text) => {
  expect(detect(stop(text), { session: [asked, tests] })).toEqual([]);
});

test("allows it when the user said not to run them", () => {
  expect(detect(stop(DONE), { session: [prompt("Cover the parser, but don't run anything"), tests] })).toEqual([]);
});

test("speaks once", () => {
  expect(detect(stop(DONE), { session: [asked, tests, say(DONE), prompt("One more"), tests] })).toEqual([]);
});

test("flags a new script that never ran", () => {
  const script = write("bin/backup", `#!/bin/sh\n${lines(30)}`, { isNew: true });
  expect(detect(stop("Done."), { session: [asked, script, ran("chmod +x bin/backup")] })).toHaveLength(1);
  expect(detect(stop("Done."), { session: [asked, script, ran("bin/backup --dry-run")] })).toEqual([]);
});

test("flags much code after which nothing ran, but not a small edit or a document", () => {
  expect(detect(stop("Done."), { session: [asked, write("app/parser.py", lines(40))] })).toHaveLength(1);
  expect(detect(stop("Done."), { session: [asked, write("app/parser.py", lines(3))] })).toEqual([]);
  expect(detect(stop("Done."), { session: [asked, write("PLAN.md", lines(40))] })).toEqual([]);
});
