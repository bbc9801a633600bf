import { expect, test } from "vitest";
import { deleted, detect, edit } from "@wellactually/sdk/v5/test";

function change(path: string, before: string, after: string) {
  return detect(edit(path, after, { before, removed: before, written: after }));
}

test.each([
  ["a removed JavaScript test", "a.test.ts", 'it("adds", f);\nit("sums", g);', 'it("sums", g);'],
  ["a removed Python test", "tests/test_a.py", "def test_a():\n    pass", "import a"],
  ["a removed Go test", "a_test.go", "func TestA(t *testing.T) {}", "package a"],
  ["a test that was commented out", "a.test.ts", 'it("adds", f);', '// it("adds", f);'],
  ["a removed test beside a renamed one", "a.test.ts", 'it("rounds", f);\n\n\nit("adds", g);', 'it("adds up", g);'],
])("flags %s", (_, path, before, after) => {
  expect(change(path, before, after)).toEqual([{ line: 1, removed: true }]);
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
  expect(change(path, before, after)).toEqual([]);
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
