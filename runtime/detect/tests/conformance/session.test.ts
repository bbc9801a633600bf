// Run by `testing.rs`, against a detector that throws the value of `options.show` as JSON.
import { command, deleted, detect, edit, output, prompt, ran, read, say, stop, tool, write } from "@backseat/sdk/v1/test";
import { expect, test } from "vitest";

function seen(show, given = {}, event = stop("Done.")) {
  try {
    detect(event, { ...given, options: { show } });
  } catch (error) {
    return JSON.parse(error.message.slice("the detector threw an error: ".length));
  }
  throw new Error("the detector did not run");
}

test("every builder makes a step", () => {
  const session = [
    prompt("Fix it."),
    { ...prompt("Look."), from: "agent", subagent: "a1" },
    read("a.ts", ""),
    { ...write("a.ts", "x", { isNew: true }), outcome: "refused", reason: "No." },
    deleted("b.ts", "y"),
    tool("db", "query", { n: 1 }),
    prompt("Go on."),
    command("ls"),
    say("Done."),
  ];
  expect(seen("event.session.steps({ last: 5 })", { session })).toMatchObject([
    { kind: "delete", index: 4, turn: 1, path: "b.ts", removed: [{ line: 1, text: "y" }] },
    { kind: "tool", server: "db", tool: "query", input: { n: 1 } },
    { kind: "prompt", turn: 2 },
    { kind: "command", command: "ls", cwd: "/project", outcome: "ok" },
    { kind: "say", text: "Done." },
  ]);
  expect(seen("event.session.steps().slice(0, 4)", { session })).toMatchObject([
    { kind: "prompt", text: "Fix it.", from: "user", subagent: null, turn: 1 },
    { kind: "prompt", from: "agent", subagent: "a1", turn: 1 },
    { kind: "read", path: "a.ts", outcome: "ok" },
    { kind: "write", isNew: true, written: [{ line: 1, text: "x" }], outcome: "refused", reason: "No." },
  ]);
});

test("an exit code and an outcome imply each other", () => {
  const endings = [{}, { exitCode: 2 }, { exitCode: null }, { outcome: "refused" }, { exitCode: 0, outcome: "failed" }];
  const session = endings.map((ending) => ran("make", { output: "out", ...ending }));
  expect(seen("event.session.steps().map((s) => `${s.output} ${s.exitCode} ${s.outcome}`)", { session })).toEqual([
    "out 0 ok",
    "out 2 failed",
    "out null unknown",
    "out null refused",
    "out 0 failed",
  ]);
  expect(seen("[event.exitCode, event.outcome]", {}, output("make", "no", { exitCode: 1 }))).toEqual([1, "failed"]);
});

test("the rest of an event can be given", () => {
  const show = "[event.session.complete, event.git.branch, event.git.changed, event.level]";
  expect(seen(show)).toEqual([true, null, null, "advise"]);
  expect(seen(show, { complete: false, git: { branch: "main" }, level: "deny" })).toEqual([false, "main", null, "deny"]);
  expect(() => detect(stop(""), { history: [] })).toThrow("no option `history`");
});

test("an edit has its old file, and only the lines that it names", () => {
  const event = edit("a.ts", "new\n", { written: "new", before: "old\n" });
  expect(seen("[event.file.before.content, event.written.length]", {}, event)).toEqual(["old\n", 1]);
});
