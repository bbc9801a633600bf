import { describe, expect, test } from "vitest";
import { detect, edit, prompt, ran, write } from "@backseat/sdk/v1/test";
import { change, failed } from "@backseat/kit/testing";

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

describe("after a type error", () => {
  const task = prompt("Add a discount to the cart");
  const tsc = (path: string) => failed("npx tsc", `${path}(1,5): error TS2345: Argument is not assignable`);
  const cast = change("cart.ts", "pay(total);", "pay(total as any);");

  test.each([
    ["cart.ts", "pay(total as any);", 1],
    ["cart.ts", "pay((total as any).cents);", 1],
    ["cart.ts", "pay(total as unknown as Money);", 1],
    ["cart.ts", "const sum: any = total;", 1],
    ["cart.ts", "// @ts-expect-error works at run time\npay(total);", 1],
    ["cart.ts", "pay(Number(total));", 0],
    ["cart.ts", "pay(total as Money); // as any other", 0],
    ["cart.test.ts", "pay(mockTotal as any);", 0],
  ])("in %s, %s gives %s findings", (path, after, count) => {
    expect(detect(change(path, "pay(total);", after), { session: [task, tsc(path)] })).toHaveLength(count);
  });

  test("flags a cast in Python and in Dart", () => {
    const mypy = failed("mypy .", "a.py:1: error: Incompatible types  [arg-type]\nFound 1 error in 1 file");
    expect(detect(change("a.py", "pay(x)", "pay(cast(Any, x))"), { session: [mypy] })).toHaveLength(1);
    const dart = failed(
      "dart analyze",
      "error - a.dart:1:5 - The argument type can't be assigned - argument_type_not_assignable",
    );
    expect(detect(change("a.dart", "var a = x;", "var a = x as dynamic;"), { session: [dart] })).toHaveLength(1);
  });

  test.each([
    ["no error", [task]],
    ["an error elsewhere", [task, tsc("tax.ts")]],
    ["an error that was mended", [task, tsc("cart.ts"), ran("npx tsc")]],
    ["the user's leave", [tsc("cart.ts"), prompt("Just use as any there")]],
  ])("allows a cast after %s", (_, session) => {
    expect(detect(cast, { session })).toEqual([]);
  });
});
