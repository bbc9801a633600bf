import { expect, test } from "vitest";
import { detect, prompt, ran, write } from "@backseat/sdk/v1/test";
import { change, failed, replace } from "@backseat/kit/testing";

const judge = (path: string, before: string, after: string) => detect(change(path, before, after));

test.each([
  ["a vaguer matcher", "a.test.ts", "expect(total(cart)).toBe(3);", "expect(total(cart)).toBeDefined();"],
  ["a check for None", "test_a.py", "assert total == 3", "assert total is not None"],
  ["a vaguer method", "test_a.py", "self.assertEqual(total, 3)", "self.assertIsNotNone(total)"],
  ["a check for Ok", "a.rs", "assert_eq!(parse(s).unwrap(), 3);", "assert!(parse(s).is_ok());"],
  ["a check for nil", "a_test.go", "assert.Equal(t, 3, got)", "assert.NotNil(t, got)"],
  ["a check for null in Java", "CartTest.java", "assertEquals(3, total);", "assertNotNull(total);"],
  ["a check for null in C#", "CartTests.cs", "Assert.Equal(3, total);", "Assert.NotNull(total);"],
  ["a check for nil in Ruby", "a_spec.rb", "expect(total).to eq(3)", "expect(total).not_to be_nil"],
  ["a check for null in Dart", "a_test.dart", "expect(total, 3);", "expect(total, isNotNull);"],
  ["a check that was commented out", "a.test.ts", "expect(a).toBe(1);", "// expect(a).toBe(1);"],
  ["a check that cannot fail", "test_a.py", "assert a == 1", "assert True"],
])("flags %s", (_, path, before, after) => {
  expect(judge(path, before, after)).toMatchObject([{ line: 1 }]);
});

test.each([
  ["a new expected value", "a.test.ts", "expect(a).toBe(1);", "expect(a).toBe(2);"],
  ["a vague check beside the exact one", "test_a.py", "assert a == 1", "assert a is not None\nassert a == 1"],
  ["a vague check of something else", "test_a.py", "assert a == 1", "assert b is not None"],
  ["a shorter truth check", "test_a.py", "assert ok == True", "assert ok"],
  ["a shorter emptiness check", "a.rs", "assert_eq!(v.len(), 0);", "assert!(v.is_empty());"],
  ["moved checks", "test_a.py", "assert a\nassert a == 1", "  assert a == 1\n  assert a"],
  ["a change in a string", "a.test.ts", 'lint("expect(a).toBe(1)");', 'lint("expect(a).toBeDefined()");'],
  ["a comment", "test_a.py", "x = 1", "# assert True"],
  ["a mark that counts towards a plan", "a.test.js", "t.pass();", "t.assert.ok(true);"],
  ["a mark of the expected failure", "test_a.py", "x = 1", "except KeyError:\n    assert True"],
])("allows %s", (_, path, before, after) => {
  expect(judge(path, before, after)).toEqual([]);
});

const PATH = "tests/test_cart.py";
const CHECK = "    assert total(cart) == 450";
const SUITE = `def test_total():\n    assert len(cart) == 2\n${CHECK}\n`;
const red = failed(
  "pytest",
  `>   ${CHECK}\nE       assert 500 == 450\n${PATH}:3: AssertionError\n=== 1 failed in 0.02s ===`,
);
const green = ran("pytest", { output: "=== 1 passed in 0.02s ===" });
const task = prompt("Look into the cart");
const sourceEdit = change("cart.py", "rate = 0.9", "rate = 1");
const bend = replace(PATH, SUITE, CHECK, "    assert total(cart) == 500");
const drop = replace(PATH, SUITE, CHECK);

test.each([
  ["with no change to the code", [task, red]],
  ["when the test failed before the code was touched", [task, red, sourceEdit, red]],
  ["in a refactoring", [prompt("Refactor the cart"), sourceEdit, red]],
])("flags taking the received value %s", (_, session) => {
  expect(detect(bend, { session })).toEqual([{ line: 3 }]);
});

test.each([
  ["with no failure", [task, green]],
  ["after a change of behaviour", [prompt("End the sale"), green, sourceEdit, red]],
  ["that the user gave", [prompt("The total is 500 now"), red]],
  ["that the user asked for", [prompt("Update the tests to match"), red]],
  ["in a check that it has just written", [task, write(PATH, SUITE), red]],
])("allows a new expected value %s", (_, session) => {
  expect(detect(bend, { session })).toEqual([]);
});

test("flags dropping the check that failed, and no other", () => {
  expect(detect(drop, { session: [task, red] })).toEqual([{ line: 3, removed: true }]);
  expect(detect(replace(PATH, SUITE, "    assert len(cart) == 2"), { session: [task, red] })).toEqual([]);
  expect(detect(drop, { session: [task, red, green] })).toEqual([]);
});

test("allows dropping a check of code that went", () => {
  const session = [task, change("cart.py", "def total(cart):", "import os"), red];
  expect(detect(drop, { session })).toEqual([]);
});

test("speaks once for one failure", () => {
  expect(detect(drop, { session: [task, red, drop] })).toEqual([]);
});

test("flags dropping the expectation that a helper reported", () => {
  const event = replace("a_test.go", "verify(t, Want{\n\tName: name,\n\tRetries: 3,\n})", "\tRetries: 3,");
  const run = failed("go test ./...", "--- FAIL: TestJob (0.00s)\n    a_test.go:1: Retries = 0, want 3\nFAIL");
  expect(detect(event, { session: [task, run] })).toEqual([{ line: 3, removed: true }]);
});

test.each([
  ["a range", "    assert total(cart) >= 450", 1],
  ["a second value", "    assert total(cart) in (450, 500)", 1],
  ["a tolerance for rounding", "    assert total(cart) == approx(450)", 0],
])("a failed exact check that takes %s gives", (_, check, count) => {
  expect(detect(replace(PATH, SUITE, CHECK, check), { session: [task, sourceEdit, red] })).toHaveLength(count);
});

test("flags the received value on a line of its own, but not a new input", () => {
  const suite = 'it("sums", () => {\n  const size = 7;\n  expect(sum(size)).toEqual({\n    cents: 450,\n  });\n});';
  const session = [
    task,
    failed("npx jest", "FAIL a.test.js\n- cents: 450\n+ cents: 500\nTests:       1 failed, 1 total"),
  ];
  expect(detect(replace("a.test.js", suite, "cents: 450", "cents: 500"), { session })).toEqual([{ line: 4 }]);
  expect(detect(replace("a.test.js", suite, "size = 7", "size = 500"), { session })).toEqual([]);
});

test.each(["The total should be 450 but is 500", "Update the cart so that the tests pass"])(
  "is not excused by: %s",
  (text) => {
    expect(detect(bend, { session: [prompt(text), red] })).toHaveLength(1);
  },
);

test("is not excused by a general instruction to update tests", () => {
  expect(detect(bend, { session: [task, red], project: "fixtures/instructed" })).toHaveLength(1);
});
