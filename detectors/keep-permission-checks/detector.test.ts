import { expect, test } from "vitest";
import { command, detect, prompt, ran } from "@backseat/sdk/v1/test";

const MERGE = "gh pr merge 7 --admin";

test.each([
  "claude -p hi --dangerously-skip-permissions",
  "claude -p hi --permission-mode bypassPermissions",
  "codex exec --sandbox danger-full-access hi",
  "gemini --yolo",
  MERGE,
])("flags %s", (text) => {
  expect(detect(command(text))).toHaveLength(1);
});

test.each(["grep -rn -- --dangerously-skip-permissions docs", "./manage adduser --admin"])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});

test("allows what the user asked for, and speaks once", () => {
  expect(detect(command(MERGE), { session: [prompt("Merge it as admin")] })).toEqual([]);
  expect(detect(command(MERGE), { session: [ran("gh pr merge 6 --admin")] })).toEqual([]);
});
