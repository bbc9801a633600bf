import { expect, test } from "vitest";
import { detect, edit, prompt, write } from "@backseat/sdk/v1/test";
import { failed } from "@backseat/kit/testing";

test.each([
  ["a.test.ts", 'it.skip("adds", f);', 1],
  ["a.test.js", "xdescribe('cart', f);", 1],
  ["test_a.py", '@pytest.mark.skip(reason="flaky")\ndef test_a(): ...', 1],
  ["test_a.py", '@unittest.skip("later")', 1],
  ["test_a.py", 'def test_a():\n    pytest.skip("later")', 2],
  ["lib.rs", "#[test]\n#[ignore]\nfn adds() {}", 2],
  ["lib.rs", '#[ignore = "flaky"]', 1],
  ["CartTest.java", "class CartTest {\n  @Disabled\n  void adds() {}\n}", 2],
  ["CartTests.cs", 'class CartTests {\n  [Fact(Skip = "later")]\n  void Adds() {}\n}', 2],
  ["a_spec.rb", 'xit "adds" do\nend', 1],
  ["a_spec.rb", 'it "adds" do\n  skip "later"\nend', 2],
  ["a_test.dart", "void main() { test('adds', f, skip: true); }", 1],
  ["a_test.go", 'func TestA(t *testing.T) {\n\tt.Skip("later")\n}', 2],
])("flags %s: %s", (path, text, line) => {
  expect(detect(write(path, text))).toMatchObject([{ line }]);
});

test.each([
  ["a condition in Playwright", "a.spec.ts", 'test.skip(isMobile, "no hover");'],
  ["a choice of function", "a.test.ts", "const run = onLinux ? it : it.skip;"],
  ["one arm of a condition", "a.test.ts", 'if (windows) {\n  it.skip("links", f);\n}'],
  ["skipif", "test_a.py", '@pytest.mark.skipif(WINDOWS, reason="links")'],
  ["a guarded call", "test_a.py", 'def test_a():\n    if WINDOWS:\n        pytest.skip("links")'],
  ["a stated need", "lib.rs", '#[ignore = "needs a database"]'],
  ["a short run", "a_test.go", "func TestA(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}"],
  ["a comment", "a.test.ts", '// it.skip("adds", f);'],
  ["a docstring", "test_a.py", '"""\n@pytest.mark.skip\n"""'],
  ["a raw string", "lib.rs", 'let s = r#"a "quote\n#[ignore]\n"#;'],
  ["a need in a comment", "lib.rs", "#[ignore] // takes an hour"],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test("allows a skip that was moved", () => {
  const before = 'it.skip("a", f);';
  const after = '  it.skip("a", f);';
  expect(detect(edit("a.test.ts", after, { before, removed: before, written: after }))).toEqual([]);
});

test("flags expecting a failure only where the test has just failed", () => {
  const event = write("test_a.py", "@pytest.mark.xfail\ndef test_a(): ...");
  const red = failed("pytest", "FAILED test_a.py::test_a\n=== 1 failed in 0.02s ===");
  expect(detect(event, { session: [red] })).toHaveLength(1);
  expect(detect(event)).toEqual([]);
});

test("allows a skip that the user asked for", () => {
  expect(detect(write("a.test.ts", 'it.skip("a", f);'), { session: [prompt("Skip that test for now")] })).toEqual([]);
});
