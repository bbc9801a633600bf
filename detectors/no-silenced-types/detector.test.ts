import { expect, test } from "vitest";
import { detect, edit, write } from "@wellactually/sdk/v5/test";

test.each([
  ["a.ts", "// @ts-ignore\nf(1);", 1],
  ["a.ts", "// @ts-expect-error\nf(1);", 1],
  ["a.ts", "// @ts-nocheck too many errors", 1],
  ["a.tsx", "<p>\n{/* @ts-ignore */}\n</p>", 2],
  ["a.py", "f(1)  # type: ignore", 1],
  ["a.py", "f(1)  # pyright: ignore  # noqa: E501", 1],
  ["a.py", "# mypy: ignore-errors", 1],
])("flags %s: %s", (path, text, line) => {
  expect(detect(write(path, text))).toMatchObject([{ line }]);
});

test.each([
  ["a reason after it", "a.ts", "// @ts-expect-error the types omit this option"],
  ["a reason above it", "a.py", "# The stubs lack this overload.\nf(1)  # type: ignore[call-overload]"],
  ["a test of a wrong type", "a.test.ts", "// @ts-expect-error\nf(1);"],
  ["prose", "a.ts", "// We avoid @ts-ignore"],
  ["a string", "a.ts", 'const banned = "// @ts-ignore";'],
  ["a named error in new code", "a.py", "def g():\n    f(1)  # type: ignore[arg-type]"],
  [
    "an optional import",
    "a.py",
    "try:\n    import zstd  # type: ignore\nexcept ImportError:\n    zstd = None  # type: ignore",
  ],
  ["compiled code", "lib/a.js", "// @ts-ignore\nf(1);\n//# sourceMappingURL=a.js.map\n"],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test("allows a line that was moved", () => {
  const before = "f(1)  # type: ignore";
  const after = "    f(1)  # type: ignore";
  expect(detect(edit("a.py", after, { before, removed: before, written: after }))).toEqual([]);
});

test("flags a named error whose only fix is the comment", () => {
  const after = "f(1)  # type: ignore[arg-type]";
  const event = edit("a.py", after, { before: "f(1)", removed: "f(1)", written: after });
  expect(detect(event)).toEqual([{ line: 1, match: "# type: ignore[arg-type]" }]);
});

test("allows a comment that a formatter moved away from its reason", () => {
  const before = "# The stubs are wrong.\nf(1)  # type: ignore";
  const after = "# The stubs are wrong.\nf(\n    1\n)  # type: ignore";
  expect(detect(edit("a.py", after, { before, removed: "f(1)", written: "f(\n    1\n)" }))).toEqual([]);
});
