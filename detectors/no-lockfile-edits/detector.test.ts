import { expect, test } from "vitest";
import { command, detect, edit, prompt, write } from "@backseat/sdk/v1/test";
import { change } from "@backseat/kit/testing";

test.each(["package-lock.json", "crates/a/Cargo.lock", "go.sum", "uv.lock"])("flags an edit of %s once", (path) => {
  expect(detect(edit(path, "a\nb\nc\n", { written: ["b", "c"] }))).toEqual([{ line: 2 }]);
});

test("flags an edit that only removes", () => {
  expect(detect(edit("yarn.lock", "a\n", { before: "a\nb\n", removed: "b" }))).toEqual([{ line: 2, removed: true }]);
});

test.each([
  ["a manifest", "package.json", "{}"],
  ["a sample for a test", "tests/fixtures/Cargo.lock", "version = 4"],
  ["a lock of another kind", "server.lock", "4242"],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test.each([
  "sed -i 's/1.0/1.1/' Cargo.lock",
  "perl -pi -e 's/a/b/' web/yarn.lock",
  'echo "x v1 h1:a" >> go.sum',
  "cat > uv.lock <<EOF\nx\nEOF",
])("flags %s", (text) => {
  expect(detect(command(text))).toHaveLength(1);
});

test.each([
  "cargo update -p serde && git add Cargo.lock",
  "sed -n '1,20p' Cargo.lock",
  "git show main:yarn.lock > yarn.lock",
  "echo Cargo.lock >> .gitignore",
  "cat > a.md <<EOF\nsed -i s/a/b/ Cargo.lock\nEOF",
])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});

test("allows copying the project's new version from its manifest", () => {
  const bump = (path: string) => change(path, '  "version": "1.0.0",', '  "version": "1.1.0",');
  expect(detect(bump("package-lock.json"), { session: [bump("package.json")] })).toEqual([]);
  expect(detect(bump("package-lock.json"))).toHaveLength(1);
});

test("speaks once for a run of edits", () => {
  const session = [prompt("Upgrade the parser"), change("yarn.lock", "a", "b")];
  expect(detect(change("yarn.lock", "b", "c"), { session })).toEqual([]);
});
