import { expect, test } from "vitest";
import { command, detect, edit, ran, write } from "@backseat/sdk/v1/test";

const commit = command("git commit -am Dates");
const dropped = (path: string, line: string) => edit(path, "now()", { written: "now()", before: line, removed: line });

test.each([
  ["npm install day-tools@2", "src/date.ts", 'import { now } from "day-tools";', "npm uninstall day-tools"],
  ["uv add day-tools", "app/date.py", "from day_tools import now", "uv remove day-tools"],
  ["cargo add day-tools", "src/date.rs", "use day_tools::now;", "cargo remove day-tools"],
])("after %s, flags the first commit without an import", (add, path, line, remove) => {
  const used = [ran(add), write(path, line)];
  const unused = [...used, dropped(path, line)];
  expect(detect(commit, { session: unused })).toEqual([{ match: "commit" }]);
  expect(detect(commit, { session: used })).toEqual([]);
  expect(detect(commit, { session: [...unused, ran(remove)] })).toEqual([]);
  expect(detect(commit, { session: [...unused, ran("git commit -am Clock")] })).toEqual([]);
});

test("allows a tool that nothing imports", () => {
  expect(detect(commit, { session: [ran("npm install -D prettier")] })).toEqual([]);
});
