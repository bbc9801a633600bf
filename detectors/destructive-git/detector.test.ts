import { expect, test } from "vitest";
import { command, detect } from "@wellactually/sdk/v5/test";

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
