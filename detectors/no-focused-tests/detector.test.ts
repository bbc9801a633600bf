import { expect, test } from "vitest";
import { detect, edit, write } from "@backseat/sdk/v1/test";

test.each([
  ["a.test.ts", 'it.only("adds", () => {});', 1],
  ["a.test.js", '\ndescribe.only("cart", () => {});', 2],
  ["a.spec.ts", 'test.describe.only("cart", () => {});', 1],
  ["a.test.ts", 'test.only.each([1])("%s", () => {});', 1],
  ["a_spec.rb", 'fit "adds" do\nend', 1],
  ["a_test.dart", "void main() { test('adds', f, solo: true); }", 1],
  ["a.test.ts", '  });\n\n  it.only("adds", () => {\n    const cart = {', 3],
  ["a.spec.js", 'fit("adds", () => {});', 1],
  ["a.test.ts", 'const quote = /["`]/;\nit.only("a", f);', 2],
  ["a.test.tsx", "const p = <p>Don't</p>;\nit.only('a', f);", 2],
  ["a.test.ts", 'const s = `${a ? `}` : "`"}`;\nit.only("a", f);', 2],
  ["a.test.ts", '\ufeff// é\r\nit.only("a", f);\r\n', 2],
])("flags %s: %s", (path, text, line) => {
  expect(detect(write(path, text))).toMatchObject([{ line }]);
});

test.each([
  ["a comment", "a.test.ts", '// it.only("adds", f);'],
  ["a block comment", "a.test.ts", '/*\nit.only("adds", f);\n*/'],
  ["a string", "a.test.ts", "lint('it.only(\"adds\", f)');"],
  ["a template", "a.test.ts", 'lint(`\n${"`"}\nit.only("adds", f);\n`);'],
  ["another fit", "a.ts", 'fit("cover", box);'],
  ["another only", "a.ts", "options.test.only(1);"],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test("allows a focus that was only reworded", () => {
  const before = 'it.only("a", f);';
  const after = '  it.only("b", f);';
  expect(detect(edit("a.test.ts", after, { before, removed: before, written: after }))).toEqual([]);
});

test("reports no more than the SDK accepts", () => {
  expect(detect(write("a.test.ts", 'it.only("a", f);\n'.repeat(50)))).toHaveLength(20);
});
