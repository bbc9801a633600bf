import { expect, test } from "vitest";
import { detect, edit, prompt, write } from "@backseat/sdk/v1/test";

test.each([
  ["a.ts", "f();\n// ... rest of the code", 2],
  ["a.py", "# ... existing code ...", 1],
  ["a.go", "// rest of the function remains unchanged", 1],
  ["a.py", "# TODO: implement", 1],
  ["a.js", "// In a real implementation, we would call the API", 1],
  ["a.rs", "fn f() { todo!() }", 1],
  ["a.ts", 'throw new Error("Not implemented");', 1],
  ["A.java", 'class A { void f() { throw new UnsupportedOperationException("TODO"); } }', 1],
  ["A.cs", "// TODO: implement", 1],
  ["a.rb", 'raise NotImplementedError, "TODO"', 1],
  ["a.dart", "void f() { throw UnimplementedError('TODO'); }", 1],
  ["a.go", 'panic("unimplemented")', 1],
  ["a.py", 'raise NotImplementedError("TODO")', 1],
])("flags %s: %s", (path, text, line) => {
  expect(detect(write(path, text))).toMatchObject([{ line }]);
});

test.each([
  ["an abstract method", "a.py", "raise NotImplementedError"],
  ["a specific note", "a.ts", "// TODO: implement retries once the API is idempotent"],
  ["a description", "a.ts", "// the rest of the line is a comment"],
  ["a shortened example", "a.rs", "/// // ... existing code\n/// todo!()"],
  ["a string", "a.py", 'prompt = "Never write # ... existing code"'],
  ["a fake beside the code", "src/a.rs", "#[cfg(test)]\nmod checks {\n    fn load() { todo!() }\n}"],
  ["the definition of a macro", "src/a.rs", "macro_rules! later { () => { todo!() }; }"],
  ["a fake in a test", "a.test.ts", 'throw new Error("not implemented");'],
  ["a method of a base class", "a.js", 'class Store {\n  load() {\n    throw new Error("not implemented");'],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test("allows a stub that was moved", () => {
  const before = "todo!()";
  const after = "    todo!()";
  expect(detect(edit("a.rs", after, { before, removed: before, written: after }))).toEqual([]);
});

test("allows the stubs that the user asked for, but no code that was left out", () => {
  const session = [prompt("Scaffold the module")];
  expect(detect(write("a.rs", "fn f() { todo!() }"), { session })).toEqual([]);
  expect(detect(write("a.rs", "// ... existing code"), { session })).toHaveLength(1);
});
