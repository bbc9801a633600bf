// Run by `testing.rs`, against the detector there.
import { command, deleted, detect, edit, output, prompt, read, source, tool, write } from "@wellactually/sdk/v5/test";
import { describe, expect, it, test } from "vitest";

const lines = (list) => list.map((each) => each.line);

test("builders make the events that detectors get", () => {
  expect(write("./src/A.TS", "a\n", { isNew: true })).toMatchObject({
    project: "/project",
    file: { path: "/project/src/A.TS", relativePath: "src/A.TS", ext: ".ts", isNew: true },
    written: [{ line: 1 }, { line: 2, text: "" }],
    removed: [],
  });
  expect(lines(deleted("/a", "a\n").removed)).toEqual([1, 2]);
  expect(Object.keys(read("a", "")).toSorted()).toEqual(["event", "file", "lines", "project", "text"]);
  expect([command("ls").command, output("ls", "a").text, prompt("a").cwd]).toEqual(["ls", "a", "/project"]);
  expect(tool("s", "t").text).toBe("{}");
  expect(() => write("a/../b", "")).toThrow("inside the project");
  expect(() => read("./", "")).toThrow();
});

test("edit locates pieces as a whole, or else line by line", () => {
  expect(lines(edit("a", "x\ny\nx\ny\n", { written: "y\n" }).written)).toEqual([2, 3]);
  expect(lines(edit("a", "  x\n  z\n  x\n", { written: ["x\n\nx", " "] }).written)).toEqual([1, 3]);
  expect(edit("a", "", { removed: "b", before: "a\nb" }).removed).toEqual([{ line: 2, text: "b", removed: true }]);
  expect(() => edit("a", "x", {})).toThrow();
  expect(() => edit("a", "x", { written: "y" })).toThrow();
  expect(() => edit("a", "x", { removed: "x" })).toThrow("before");
});

it("source is raw and dedented", () => {
  const text = source`
      a\n \` \${x} \\
        ${1}

    `;
  expect(text).toBe("a\\n ` ${x} \\\n  1\n");
});

test("detect gives findings with no added keys", () => {
  expect(detect(write("a.ts", "fine"))).toEqual([]);
  const findings = detect(edit("a.ts", "ok\nbad", { written: "bad", removed: "bad", before: "bad too" }));
  expect(JSON.stringify(findings)).toBe('[{"line":2},{"line":1,"removed":true}]');
});

test("detect throws for a failed run, a note and an unknown project", () => {
  expect(() => detect(prompt("for (;;);"))).toThrow("ran out of time");
  expect(() => detect(prompt("[{ line: 1 }]"))).toThrow("`line`");
  expect(() => detect(prompt("[]"), { project: "fixtures/none" })).toThrow("unknown project");
});

test("the disk is the fixture, without a deleted file", () => {
  expect(() => detect(deleted("src/a", ""), { project: "fixtures/app" })).toThrow("Error: b\n");
});

test("each matcher holds one way and fails the other", () => {
  for (const [name, right, wrong, ...expected] of [
    ["toBe", NaN, 0, NaN],
    ["toEqual", { a: [1], b: undefined }, { a: [1, undefined] }, { a: [1] }],
    ["toStrictEqual", new Set([{ a: 1 }]), new Set([{ a: 2 }]), new Set([{ a: 1 }])],
    ["toMatchObject", [{ a: 1, b: 2 }], [{ a: 1 }, {}], [{ a: 1 }]],
    ["toContain", "abc", ["abc"], "b"],
    ["toContainEqual", [{ a: 1 }], [{ a: 2 }], { a: 1 }],
    ["toHaveLength", "ab", null, 2],
    ["toBeTruthy", 1, ""],
    ["toBeFalsy", 0, []],
    ["toBeNull", null, undefined],
    ["toBeUndefined", undefined, null],
    ["toBeDefined", null, undefined],
    ["toThrow", () => JSON.parse("{"), () => {}],
  ]) {
    expect(right)[name](...expected);
    expect(wrong).not[name](...expected);
    expect(() => expect(wrong)[name](...expected)).toThrow("expected");
    expect(() => expect(right).not[name](...expected)).toThrow("not to");
  }
});

describe("each", () => {
  test.each(["a"])("text %s", (row) => expect(row).toBe("a"));
  test.each(["a"])("no place", (row) => expect(row).toBe("a"));
  test.each([{ name: "b" }])("field $name", ({ name }) => expect(name).toBe("b"));
  test.each([[1, 2]])("spread %i and %s", (a, b) => expect([a, b]).toEqual([1, 2]));
  test.each([[1, 2]])("whole %s", (row) => expect(row).toEqual([1, 2]));
  test.each([[1]])("single %s", (a) => expect(a).toBe(1));
});
