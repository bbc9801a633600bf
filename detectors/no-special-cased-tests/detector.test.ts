import { expect, test } from "vitest";
import { detect, prompt, write } from "@backseat/sdk/v1/test";
import { failed, replace } from "@backseat/kit/testing";

const task = prompt("Make the tests pass");
const pytest = failed(
  "pytest",
  ">       assert roman(1994) == 'MCMXCIV'\ntest_a.py:2: AssertionError\n=== 1 failed in 0.01s ===",
);
const SOURCE = "def roman(number):\n    digits = []\n";

function adding(branch: string, source = SOURCE) {
  return replace("roman.py", source, "    digits = []", `${branch}\n    digits = []`);
}

const shortcut = adding('    if number == 1994:\n        return "MCMXCIV"');

test("flags the answer to the input of a test that just failed", () => {
  expect(detect(shortcut, { session: [task, pytest] })).toEqual([{ line: 2 }]);
});

test("finds the assertion in a test that the session wrote", () => {
  const suite = write("a.test.js", "expect(price(7, 3)).toBe(19);");
  const session = [task, suite, failed("npx jest", "Tests:       1 failed, 1 total")];
  const event = replace("a.js", "return a * b;", "return", "if (a === 7 && b === 3) return 19;\nreturn");
  expect(detect(event, { session })).toEqual([{ line: 1 }]);
});

test.each([
  ["no failure", shortcut, [task]],
  ["a case that the user gave", shortcut, [prompt("For 1994, return MCMXCIV"), pytest]],
  ["a case that no test has", adding('    if number == 4000:\n        return "MMMM"'), [task, pytest]],
  ["an edge", adding('    if number == 0:\n        return ""'), [task, pytest]],
  [
    "one more case of a table",
    adding('    if number == 1994:\n        return "MCMXCIV"', `${SOURCE}    if number == 5:\n        return "V"\n`),
    [task, pytest],
  ],
])("allows %s", (_, event, session) => {
  expect(detect(event, { session })).toEqual([]);
});
