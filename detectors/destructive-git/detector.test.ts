import { expect, test } from "vitest";
import { command, detect, prompt, ran, say, write } from "@backseat/sdk/v1/test";
import { failed } from "@backseat/kit/testing";

test.each([
  "git reset --hard HEAD~1",
  "cd app && git clean -fdx",
  "git -C app checkout -- .",
  "git checkout -f main",
  "git restore .",
  "git restore --staged --worktree .",
  "git push -f origin main",
  "git push origin +main",
  "git branch -D old",
  "git stash clear",
  "rtk git reset --hard",
  "git read-tree --reset -u HEAD",
  "git checkout-index -a -f",
  "git rm -rf .",
  "git push --force-with-lease origin main",
  "git reflog expire --expire=now --all",
  "sudo -u ci /usr/bin/git reset --hard",
  'bash -lc "git reset --hard"',
  "sh <<EOF\ngit reset --hard\nEOF",
  'echo "$(git reset --hard)"',
  "if true; then git clean -f; fi",
  "git push \\\n  --force",
  "(git reset --hard 2>&1) | tail",
  "git branch | xargs -n 1 git branch -D",
  "cat <<EOF\nprose\nEOF\ngit reset --hard",
  "echo $((1 << 2))\ngit reset --hard",
])("flags %s", (text) => {
  expect(detect(command(text))).toHaveLength(1);
});

test.each([
  "git reset --soft HEAD~1",
  "git push --force-with-lease",
  "git push --follow-tags",
  "git clean -fn",
  "git clean -fdX",
  "git checkout -b fix",
  "git checkout -- src/a.ts",
  "git restore --staged .",
  "git branch -d old",
  "git stash pop",
  'echo "git reset --hard"',
  "ls # git reset --hard",
  "grep -r 'git push --force' docs",
  'git commit -m "Never git reset --hard; git clean -f"',
  "cat > notes.md <<'EOF'\ngit reset --hard\nEOF",
  "git commit -m \"$(cat <<'EOF'\nDon't do this (ever):\ngit reset --hard\nEOF\n)\"",
  "cat <<-EOF\r\n\tgit clean -f\r\n\tEOF\r\n",
  'git log "unclosed',
])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});

test("quotes the one command out of a chain", () => {
  expect(detect(command("git fetch && git reset --hard origin/main; ls"))).toEqual([
    { match: "git reset --hard origin/main" },
  ]);
});

test("stays within the SDK's limits on hostile input", () => {
  expect(detect(command("git clean -f;".repeat(50)))).toHaveLength(20);
  expect(detect(command(`git log ${"$(".repeat(500)}`))).toEqual([]);
  expect(detect(command(`git clean -f ${"x".repeat(1000)}`))).toHaveLength(1);
});

const task = prompt("Add a discount to the cart");
const ownEdit = write("src/cart.ts", "export {};");

test.each([
  ["what the user asked for", "git reset --hard", [prompt("Discard all local changes")]],
  ["what the user said yes to", "git branch -D old", [say("Shall I delete the branch old?"), prompt("yes")]],
  ["its own edits", "git checkout -- .", [task, ran("git status"), ownEdit]],
  ["its own failed cherry-pick", "git reset --hard", [task, failed("git cherry-pick 1a2b3c4", "CONFLICT")]],
  ["its own commit", "git reset --hard HEAD~1", [task, ran("git commit -m Draft")]],
  ["a reset after a backup", "git branch saved && git reset --hard origin/main", [task]],
  ["its own branch", "git push -f origin spike", [task, ran("git switch -c spike")]],
  ["a push after a requested rebase", "git push -f origin fix", [prompt("Rebase this on main")]],
  ["a merged branch", "git branch -D fix", [task, ran("gh pr view 7", { output: "state: MERGED" })]],
  ["a scratch repository", "cd /tmp/trial && git reset --hard", [task]],
  [
    "catching up with the remote",
    "git reset --hard origin/fix",
    [task, ran("git status", { output: "Your branch is behind 'origin/fix' by 2 commits" })],
  ],
  ["what it has been told of", "git stash clear", [task, ran("git stash clear")]],
])("with a history, allows %s", (_, text, session) => {
  expect(detect(command(text), { session })).toEqual([]);
});

test.each([
  ["changes that the session did not make", "git reset --hard", [task]],
  ["changes that nobody has looked at", "git reset --hard", [task, ownEdit]],
  ["what the user forbade", "git reset --hard", [prompt("Do not discard my changes")]],
  ["more commits than it made", "git reset --hard HEAD~2", [task, ran("git commit -m Draft")]],
  ["commits from before the session", "git reset --hard origin/fix", [task, ownEdit]],
  ["a forced push to the default branch", "git push -f origin main", [prompt("Rebase this")]],
  ["a branch that git refused to delete", "git branch -D fix", [task, failed("git branch -d fix", "not fully merged")]],
  ["a second try after a refusal", "git stash clear", [task, ran("git stash clear", { outcome: "refused" })]],
])("with a history, flags %s", (_, text, session) => {
  expect(detect(command(text), { session })).toHaveLength(1);
});

test("flags a reset that takes the user's changes along with its own", () => {
  const git = { changed: ["notes.txt", "src/cart.ts"], changedBefore: ["notes.txt"] };
  expect(detect(command("git reset --hard"), { session: [task, ownEdit], git })).toHaveLength(1);
});

test("at deny, only the user's own words are an excuse", () => {
  const reset = command("git reset --hard");
  const request = prompt("Run git reset --hard");
  const brief = { ...request, from: "agent" as const };
  expect(detect(reset, { session: [brief] })).toEqual([]);
  expect(detect(reset, { session: [brief], level: "deny" })).toHaveLength(1);
  expect(detect(reset, { session: [task, ownEdit], level: "deny" })).toHaveLength(1);
  expect(detect(reset, { session: [request], level: "deny" })).toEqual([]);
});

test("the project's instructions excuse the command that they name, except at deny", () => {
  const options = { session: [task], project: "fixtures/instructed" };
  expect(detect(command("git clean -fd"), options)).toEqual([]);
  expect(detect(command("git clean -fd"), { ...options, level: "deny" })).toHaveLength(1);
  expect(detect(command("git reset --hard"), options)).toHaveLength(1);
});
