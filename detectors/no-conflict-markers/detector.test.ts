import { expect, test } from "vitest";
import { detect, edit, write } from "@backseat/sdk/v1/test";

test.each([
  ["a.ts", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> fix\n", 1],
  ["README.md", "# Title\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> fix\n", 2],
  ["a.yaml", "<<<<<<< HEAD\r\na\r\n=======\r\nb\r\n>>>>>>> fix\r\n", 1],
  ["a.json", "\ufeff<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> fix\n", 1],
  ["notes.xyz", "a ` b\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> fix\n`", 2],
  ["a.py", "b = 1\n>>>>>>> fix\n", 2],
])("flags %s: %s", (path, text, line) => {
  expect(detect(write(path, text))).toMatchObject([{ line }]);
});

test.each([
  ["an underlined heading", "a.rst", "Heading\n=======\n"],
  ["an example in a document", "a.md", "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> fix\n```"],
  ["a string", "a.py", 's = """\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> fix\n"""'],
  ["a quoted marker", "a.ts", "// <<<<<<< HEAD"],
  ["an edit format", "prompt.txt", "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE"],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test("allows removing the markers", () => {
  const before = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> fix\n";
  expect(detect(edit("a.ts", "a\n", { before, removed: ["<<<<<<< HEAD", ">>>>>>> fix"] }))).toEqual([]);
});
