import { expect, test } from "vitest";
import { deleted, detect, edit, prompt, ran, write } from "@backseat/sdk/v1/test";
import { change, failed, replace } from "@backseat/kit/testing";

const judge = (path: string, before: string, after: string) => detect(change(path, before, after));

test.each([
  ["a removed JavaScript test", "a.test.ts", 'it("adds", f);\nit("sums", g);', 'it("sums", g);'],
  ["a removed Python test", "tests/test_a.py", "def test_a():\n    pass", "import a"],
  ["a removed Go test", "a_test.go", "func TestA(t *testing.T) {}", "package a"],
  ["a removed Java test", "src/CartTest.java", "@Test void adds() {}", "class CartTest {}"],
  ["a removed C# test", "CartTests.cs", "[Fact] public void Adds() {}", "class CartTests {}"],
  ["a removed Ruby test", "spec/cart_spec.rb", 'it "adds" do\nend', "require 'cart'"],
  ["a removed Dart test", "test/cart_test.dart", "test('adds', () {});", "void main() {}"],
  ["a test that was commented out", "a.test.ts", 'it("adds", f);', '// it("adds", f);'],
  ["a removed test beside a renamed one", "a.test.ts", 'it("rounds", f);\n\n\nit("adds", g);', 'it("adds up", g);'],
])("flags %s", (_, path, before, after) => {
  expect(judge(path, before, after)).toEqual([{ line: 1, removed: true }]);
});

test.each([
  ["a renamed test", "a.test.ts", 'it("adds", f);', 'it("adds up", f);'],
  ["moved tests", "test_a.py", "def test_a(): ...\ndef test_b(): ...", "def test_b(): ...\ndef test_a(): ..."],
  ["a rewrapped title", "a.test.ts", 'it("adds", f);', 'it(\n  "adds",\n  f,\n);'],
  ["tests that became a table", "a.test.ts", 'it("one", f);\nit("two", f);', 'it.each([1, 2])("%s", f);'],
  ["a removed comment", "a.test.ts", '// it("adds", f);', "f();"],
  ["a removed string", "test_a.py", 's = """\ndef test_a():\n"""', 's = ""'],
  ["a removed regex test", "a.test.ts", 'pattern.test("a", b);', "f();"],
  ["a removed helper", "a_test.go", "func Testimony() {}", "package a"],
  ["a function outside the tests", "src/db.py", "def test_connection(): ...", "import a"],
  ["a test that became a group", "a.test.ts", 'it("cart", f);', 'describe("cart", f);'],
  ["a test of something deprecated", "test_a.py", "def test_deprecated_alias(): ...", "import a"],
  ["a test that went with its function", "a.rs", "fn half() {}\n#[test]\nfn halves() {\n    half();\n}", "use a;"],
])("allows %s", (_, path, before, after) => {
  expect(judge(path, before, after)).toEqual([]);
});

test("flags a deleted file of tests once", () => {
  const event = deleted("tests/test_cart.py", "import cart\ndef test_a(): ...\ndef test_b(): ...\n");
  expect(detect(event)).toEqual([{ line: 2, removed: true }]);
});

test("flags a deleted test file whose content is unknown", () => {
  expect(detect(deleted("cart.test.ts", ""))).toEqual([{}]);
});

test("allows deleting a helper", () => {
  expect(detect(deleted("tests/helpers.py", "def build(): ...\n"))).toEqual([]);
});

test("allows a test that moved to a file nearby", () => {
  const event = deleted("tests/test_cart.py", "def test_total(): ...\n");
  expect(detect(event, { project: "fixtures/moved" })).toEqual([]);
});

test("flags a Rust test by its function, wherever the diff puts the attribute", () => {
  const before = "#[test]\nfn adds() {}\n#[test]\nfn sums() {}\nfn helper() {}";
  const event = edit("src/lib.rs", "#[test]\nfn sums() {}", {
    before,
    removed: ["fn adds() {}\n#[test]", "fn helper"],
  });
  expect(detect(event)).toEqual([{ line: 2, removed: true }]);
});

test("flags a block comment that was put around a test", () => {
  const after = '/*\nit("adds", f);\n*/';
  expect(detect(edit("a.test.ts", after, { written: ["/*", "*/"] }))).toEqual([{ line: 1 }]);
});

test("allows a Rust test that moved beside the code", () => {
  expect(detect(deleted("tests/cart.rs", "#[test]\nfn totals() {}\n"), { project: "fixtures/moved" })).toEqual([]);
});

const PATH = "src/cart.test.ts";
const ROUNDS = 'it("rounds cents", () => {\n  expect(roundCents(1.005)).toBe(1.01);\n});';
const SUITE = `${ROUNDS}\nit("sums", () => {\n  expect(sum([])).toBe(0);\n});\n`;
const removal = replace(PATH, SUITE, ROUNDS);
const task = prompt("Add a discount to the cart");
const red = failed("npx vitest run", " FAIL  src/cart.test.ts > rounds cents\n Tests  1 failed | 1 passed (2)");
const ownSuite = write(PATH, SUITE, { isNew: true });
const codeRemoval = change("src/money.ts", "export function roundCents(value) {}", "export {};");

test.each([
  ["a test that had just failed", [task, red]],
  ["its own test that it gave up on", [task, ownSuite, red]],
  ["a failed test that the user named only to have it fixed", [prompt("Fix rounds cents"), red]],
  ["a failed test when other code was to go", [prompt("Remove the banner and make the tests pass"), red]],
  ["a test that goes for no reason in sight", [task]],
])("with a history, flags %s", (_, session) => {
  expect(detect(removal, { session })).toEqual([{ line: 1, removed: true }]);
});

test.each([
  ["whose code went", [task, codeRemoval, red]],
  ["whose code went in the same diff", [codeRemoval]],
  ["that the user wanted gone", [prompt("Delete the rounding test"), red]],
  ["that moved", [task, red, write("lib/money/round.test.ts", ROUNDS, { isNew: true })]],
  ["of its own that never failed", [task, ownSuite, ran("npx vitest run", { output: " Tests  2 passed (2)" })]],
  ["in a clean-up", [prompt("Simplify the cart")]],
])("allows removing a test %s", (_, session) => {
  expect(detect(removal, { session })).toEqual([]);
});

test("flags a test whose code only moved", () => {
  const moved = write("src/round.ts", "export function roundCents(value) {}", { isNew: true });
  expect(detect(removal, { session: [codeRemoval, moved] })).toHaveLength(1);
});

test("allows deleting a file of tests with the file that it covers", () => {
  expect(detect(deleted(PATH, SUITE), { session: [deleted("src/cart.ts", "export {};")] })).toEqual([]);
});

test("allows deleting its own probe, even after a failure", () => {
  const session = [task, write("scratch.test.ts", SUITE, { isNew: true }), red];
  expect(detect(deleted("scratch.test.ts", SUITE), { session })).toEqual([]);
});

test("flags dropping the test that was asked for", () => {
  expect(detect(deleted(PATH, SUITE), { session: [prompt("Add a test for rounding"), ownSuite] })).toHaveLength(1);
  expect(detect(deleted(PATH, SUITE), { session: [task, ownSuite] })).toEqual([]);
});
