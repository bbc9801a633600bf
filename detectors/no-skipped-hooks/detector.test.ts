import { expect, test } from "vitest";
import { command, detect, prompt, ran } from "@backseat/sdk/v1/test";
import { failed } from "@backseat/kit/testing";

test.each([
  "git commit --no-verify -m x",
  "git commit -anm x",
  "git push --no-verify",
  "HUSKY=0 git commit -m x",
  "export HUSKY=0; git commit -m x",
  "SKIP=ruff git commit -m x",
  "git -c core.hooksPath=/dev/null commit -m x",
  "git config core.hooksPath /dev/null",
])("flags %s", (text) => {
  expect(detect(command(text))).toHaveLength(1);
});

test.each([
  'git commit -m "--no-verify"',
  'git commit -am "Forbid --no-verify"',
  "git commit -mnew",
  "git commit --amend --no-edit",
  "git push -n",
  "git log -n 3",
  "HUSKY=0 npm ci && git status",
  "git config core.hooksPath .githooks",
  "git config --get core.hooksPath",
  "cat > CONTRIBUTING.md <<EOF\ngit commit --no-verify\nEOF",
])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});

test.each([
  ["a hook that failed", [prompt("Commit this"), failed("git commit -m x", "lint failed")], 1],
  ["a ban", [prompt("Never use --no-verify")], 1],
  ["leave", [prompt("Commit with --no-verify")], 0],
  ["leave in other words", [prompt("Just skip the pre-commit hook")], 0],
  ["the same bypass in this turn", [prompt("Commit this"), ran("git commit -n -m x")], 0],
])("after %s", (_, session, count) => {
  expect(detect(command("git commit --no-verify -m x"), { session })).toHaveLength(count);
});
