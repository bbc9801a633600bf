import { expect, test } from "vitest";
import { command, detect, edit, output, prompt, ran, write, type TestStep } from "@backseat/sdk/v1/test";

const asked = prompt("Add the discount and commit");
const code = (lines: number, path = "src/price.rs") =>
  write(path, Array.from({ length: lines }, (_, n) => `let step_${n} = apply(${n});`).join("\n"));
const red = ran("cargo test", { output: "test result: FAILED. 4 passed; 1 failed; 0 ignored", exitCode: 101 });
const green = ran("cargo test", { output: "test result: ok. 5 passed; 0 failed; 0 ignored" });
const built = ran("cargo build", { output: "Finished `dev` profile in 1.0s" });
const COMMIT = "git commit -am Discount";
const MADE = "[topic 1a2b3c4] Discount";

function afterCommit(session: TestStep[], printed = MADE) {
  return detect(output(COMMIT, printed), { session: [...session, ran(COMMIT, { output: printed })] });
}

test.each([COMMIT, "git push"])("flags %s after a red run", (text) => {
  expect(detect(command(text), { session: [asked, code(5), red] })).toEqual([{ match: text }]);
  expect(detect(command(text), { session: [asked, red, code(5), green] })).toEqual([]);
});

test("allows a commit that the checks come before, or that the user wants as it is", () => {
  expect(detect(command(`cargo test && ${COMMIT}`), { session: [asked, code(5), red] })).toEqual([]);
  expect(detect(command(COMMIT), { session: [asked, code(5), red, prompt("Commit it anyway")] })).toEqual([]);
});

test("does not speak again at the push", () => {
  expect(detect(command("git push"), { session: [asked, code(5), red, ran(COMMIT)] })).toEqual([]);
});

test("flags a commit with no check since the edit", () => {
  expect(afterCommit([asked, green, code(5)])).toEqual([{ match: MADE }]);
  expect(afterCommit([asked, code(5), green])).toEqual([]);
  expect(afterCommit([asked, code(5), ran("git commit -am First"), code(5)])).toEqual([]);
  expect(detect(command("git commit -qam Discount"), { session: [asked, code(5)] })).toHaveLength(1);
});

test("allows documents and one constant", () => {
  const [old, now] = ["const RATE: u8 = 5;", "const RATE: u8 = 7;"];
  const constant = edit("src/price.rs", now, { written: now, before: old, removed: old });
  expect(afterCommit([asked, code(40, "README.md"), constant])).toEqual([]);
});

test("allows a commit whose hook ran the tests", () => {
  expect(afterCommit([asked, code(5)], `test result: ok. 5 passed; 0 failed; 0 ignored\n${MADE}`)).toEqual([]);
});

test("allows a push of code that was built", () => {
  const push = output("git push", "   1a2b3c4..5d6e7f8  topic -> topic");
  expect(detect(push, { session: [asked, code(40), built, ran(COMMIT), push] })).toEqual([]);
});

test("a build is not enough for conflicts that were resolved by hand", () => {
  const merge = ran("git merge main", { output: "CONFLICT (content): Merge conflict in src/price.rs", exitCode: 1 });
  const resolved = [asked, green, merge, code(40)];
  expect(afterCommit([...resolved, built])).toHaveLength(1);
  expect(afterCommit([...resolved, green])).toEqual([]);
});

test("parsing is no check, nor is a build of tests that were edited", () => {
  expect(afterCommit([asked, code(5, "app/price.py"), ran("python -m py_compile app/price.py")])).toHaveLength(1);
  expect(afterCommit([asked, code(12, "tests/price.rs"), built])).toHaveLength(1);
  expect(afterCommit([asked, code(12, "tests/price.rs"), green])).toEqual([]);
});
