import { expect, test } from "vitest";
import { command, detect } from "@wellactually/sdk/v5/test";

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
