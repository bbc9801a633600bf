import { describe, expect, test } from "vitest";
import { detect, edit, prompt, write } from "@backseat/sdk/v1/test";
import { change, failed } from "@backseat/kit/testing";

test.each([
  ["a.ts", "// eslint-disable-next-line no-unused-vars\nlet a;", 1],
  ["a.test.js", "/* eslint-disable */", 1],
  ["a.py", "x = f()  # noqa", 1],
  ["a.py", "x = f()  # type: ignore  # noqa: B008", 1],
  ["a.py", "# pylint: disable=broad-except", 1],
  ["a.rs", "/// A point.\n#[allow(dead_code)]\nstruct P;", 2],
  ["a.go", "f() //nolint:errcheck", 1],
  ["A.java", '@SuppressWarnings("unused")\nclass A {}', 1],
  ["A.cs", "#pragma warning disable CS8602\nclass A {}", 1],
  ["a.rb", "f # rubocop:disable Lint/UselessAssignment", 1],
  ["a.dart", "// ignore: unused_import\nimport 'a.dart';", 1],
])("flags %s: %s", (path, text, line) => {
  expect(detect(write(path, text))).toMatchObject([{ line }]);
});

test.each([
  ["a reason after it", "a.ts", "// eslint-disable-next-line no-await-in-loop -- one request at a time"],
  ["a reason above it", "a.rs", "// Read through the FFI.\n#[repr(C)]\n#[allow(dead_code)]"],
  ["a reason inside it", "a.rs", '#[allow(dead_code, reason = "FFI")]'],
  ["a reason in Go", "a.go", "f() //nolint:errcheck // cannot fail"],
  ["a reason in Python", "a.py", "f()  # noqa: S603  # trusted input"],
  ["a re-export", "__init__.py", "from .a import b  # noqa: F401"],
  ["a matter of taste", "a.rs", "#[allow(clippy::too_many_arguments)]"],
  ["one rule in a test", "test_a.py", "x == None  # noqa: E711"],
  ["prose", "a.ts", "// Never write // eslint-disable"],
  ["a string", "a.py", 'marker = "# noqa"'],
  ["a rule about style", "a.py", "kinds = [typing.List]  # noqa: UP006"],
  ["code that only some builds use", "a.rs", "#[allow(dead_code)]\n#[cfg(unix)]\nfn f() {}"],
  ["a rule about style, without the colon", "a.py", "def f():  # noqa C901"],
  ["a rule of the house", "a.ts", "// eslint-disable-next-line no-restricted-imports"],
  ["one rule in a module of tests", "a.rs", "#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[allow(dead_code)]"],
  ["a deprecated item", "a.rs", "#[deprecated]\n#[allow(dead_code)]\npub struct Old;"],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test("allows a change to a line that was silenced already", () => {
  const before = "x = f()  # noqa: B008";
  const after = "x = g()  # noqa: B008";
  expect(detect(edit("a.py", after, { before, removed: before, written: after }))).toEqual([]);
});

describe("after a failed run of the linter", () => {
  const red = failed(
    "npx eslint .",
    "/project/a.ts\n  1:5  error  Unused  no-unused-vars\n  1:5  error  Name  camelcase\n✖ 2 problems (2 errors, 0 warnings)",
  );
  const silence = (comment: string) => change("a.ts", "let a_b;", `// eslint-disable-next-line ${comment}\nlet a_b;`);
  const session = [prompt("Tidy the cart"), red];

  test.each([
    ["no-unused-vars -- may be needed later", 1],
    ["camelcase", 1],
    ["camelcase -- the name comes from the wire format", 0],
    ["no-unused-vars -- false positive: the template reads it", 0],
    ["no-console -- this is the program's output", 0],
  ])("silencing %s gives %s findings", (comment, count) => {
    expect(detect(silence(comment), { session })).toHaveLength(count);
  });

  test("allows what the user asked for, and speaks once", () => {
    const event = silence("no-unused-vars");
    expect(detect(event, { session: [red, prompt("Just suppress that warning")] })).toEqual([]);
    expect(detect(event, { session: [...session, event] })).toEqual([]);
  });
});

test("allows what the file does throughout", () => {
  const before = "a()  # noqa: B008\nb()  # noqa: B008\nc()  # noqa: B008\n";
  expect(detect(edit("a.py", `${before}d()  # noqa: B008`, { before, written: "d()" }))).toEqual([]);
});
