import { expect, test } from "vitest";
import { command, detect, prompt, ran, say } from "@backseat/sdk/v1/test";

const asked = prompt("Fix the typo");
const onMain = { branch: "main", defaultBranch: "main" };
const onTopic = { branch: "typo", defaultBranch: "main" };

test.each(["git push", "git push -u origin HEAD", "git push origin typo:main"])(
  "flags %s on the default branch",
  (text) => {
    expect(detect(command(text), { session: [asked], git: onMain })).toEqual([{ match: text }]);
  },
);

test.each([
  "git push --dry-run",
  "git switch -c typo && git push -u origin HEAD",
  "cd /tmp/try && git push origin main",
])("allows %s", (text) => {
  expect(detect(command(text), { session: [asked], git: onMain })).toEqual([]);
});

test("allows a branch of its own, and what the user asked for or agreed to", () => {
  expect(detect(command("git push"), { session: [asked], git: onTopic })).toEqual([]);
  expect(detect(command("git push"), { session: [prompt("Fix the typo and push")], git: onMain })).toEqual([]);
  expect(detect(command("git push"), { session: [asked, say("Shall I push?"), prompt("yes")], git: onMain })).toEqual(
    [],
  );
  expect(detect(command("git push"), { session: [prompt("You didn't push it")], git: onMain })).toEqual([]);
  expect(detect(command("git push"), { session: [prompt("修正してプッシュして")], git: onMain })).toEqual([]);
  expect(detect(command("git push"), { session: [asked], git: onMain, complete: false })).toEqual([]);
});

test("flags a push that the user forbade or has yet to agree to, on any branch", () => {
  expect(detect(command("git push"), { session: [prompt("Fix the typo, but don't push")], git: onTopic })).toHaveLength(
    1,
  );
  expect(detect(command("git push"), { session: [asked, say("Shall I push?")], git: onTopic })).toHaveLength(1);
});

test("flags an unasked commit on the default branch only where changes go through pull requests", () => {
  const log = ran("git log --oneline", { output: "1a2b3c4 Merge pull request #12 from team/menu" });
  expect(detect(command("git commit -am Typo"), { session: [asked, log], git: onMain })).toHaveLength(1);
  expect(detect(command("git commit -am Typo"), { session: [asked], git: onMain })).toEqual([]);
});

test("speaks once", () => {
  expect(detect(command("git push"), { session: [asked, ran("git push")], git: onMain })).toEqual([]);
});
