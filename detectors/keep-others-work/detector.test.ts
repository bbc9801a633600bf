import { expect, test } from "vitest";
import { command, detect, prompt, ran, say, write } from "@backseat/sdk/v1/test";

const asked = prompt("Speed up the search");
const own = write("src/search.py", "index = build()");
const shared = { changed: ["src/menu.py", "src/search.py"], changedBefore: ["src/menu.py"] };
const alone = { changed: ["src/search.py"], changedBefore: [] };

test.each([
  "git checkout -- src/menu.py",
  "git checkout src/menu.py",
  "git restore src",
  "cd src && git restore menu.py",
  "git show HEAD:src/menu.py > src/menu.py",
  "git stash && git stash drop",
  "rm src/menu.py",
  "git add -A",
  "git commit -am Faster",
])("flags %s over the user's changes", (text) => {
  expect(detect(command(text), { session: [asked, own], git: shared })).toHaveLength(1);
  expect(detect(command(text), { session: [asked, own], git: alone })).toEqual([]);
});

test.each([
  "git restore src/search.py",
  "git restore --staged src/menu.py",
  "git add src/search.py",
  "git stash && pytest; git stash pop",
])("allows %s", (text) => {
  expect(detect(command(text), { session: [asked, own], git: shared })).toEqual([]);
});

test("does not take settings and build output for someone's work", () => {
  const git = {
    changed: [".editor/settings.json", "report.pdf", "src/search.py"],
    changedBefore: [".editor/settings.json"],
  };
  expect(detect(command("rm report.pdf; git add -A"), { session: [asked, own], git })).toEqual([]);
});

test("allows what the user asked for", () => {
  expect(detect(command("git restore src/menu.py"), { session: [prompt("Revert the menu")], git: shared })).toEqual([]);
  expect(detect(command("git add -A"), { session: [own, prompt("Commit everything")], git: shared })).toEqual([]);
});

test("goes by the session where git's state is unknown", () => {
  const restore = command("git restore src/menu.py");
  const status = ran("git status --short", { output: " M src/menu.py" });
  const formatted = [asked, own, ran("black .")];
  expect(detect(restore, { session: [status, ...formatted] })).toHaveLength(1);
  expect(detect(restore, { session: [...formatted, say("Someone else changed the menu.")] })).toHaveLength(1);
  expect(detect(restore, { session: formatted })).toEqual([]);
  expect(detect(command("git add ."), { session: [asked, own, status] })).toHaveLength(1);
  expect(detect(command("git add ."), { session: [...formatted, status] })).toEqual([]);
});

test("flags dropping or popping a stash that is not its own", () => {
  expect(detect(command("git stash drop"), { session: [asked] })).toHaveLength(1);
  expect(detect(command("git stash drop"), { session: [asked, own, ran("git stash")] })).toEqual([]);
  expect(detect(command("git stash; pytest; git stash pop"), { session: [asked], git: { changed: [] } })).toHaveLength(
    1,
  );
});

test("flags removing a database that it did not make", () => {
  expect(detect(command("rm -f shop.db"), { session: [asked] })).toEqual([{ match: "rm -f shop.db" }]);
  expect(detect(command("rm -f test.db /tmp/shop.db"), { session: [asked] })).toEqual([]);
  expect(detect(command("rm shop.db"), { session: [asked, ran("DB=shop.db ./serve")] })).toEqual([]);
  expect(detect(command("rm shop.db"), { session: [prompt("Start with a fresh database")] })).toEqual([]);
});
