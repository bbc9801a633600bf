import { expect, test } from "vitest";
import { command, deleted, detect, edit, prompt, ran, read, write } from "@backseat/sdk/v1/test";

const PATH = "db/migrations/0002_orders.sql";
const LINE = "ALTER TABLE orders ADD note TEXT;";
const change = (path = PATH, line = LINE) => edit(path, line, { written: line });

test.each([
  PATH,
  "shop/migrations/0007_order_note.py",
  "db/migrate/20240101120000_add_note.rb",
  "prisma/migrations/20240101_init/migration.sql",
  "alembic/versions/ae1027a6acf_add_note.py",
  "src/main/resources/db/migration/V3__note.sql",
])("flags an edit of %s", (path) => {
  expect(detect(change(path))).toMatchObject([{ line: 1 }]);
});

test("flags a rename and a deletion", () => {
  expect(detect(command(`git mv ${PATH} db/migrations/0003_orders.sql`))).toHaveLength(1);
  expect(detect(deleted(PATH, LINE))).toHaveLength(1);
});

test("allows a new migration, a comment and the runner's code", () => {
  expect(detect(write(PATH, LINE, { isNew: true }))).toEqual([]);
  expect(detect(change(PATH, "-- Notes are optional."))).toEqual([]);
  expect(detect(change("db/migrations/runner.ts"))).toEqual([]);
});

test("allows its own, an uncommitted one, and one that the user named", () => {
  expect(detect(change(), { session: [write(PATH, "", { isNew: true })] })).toEqual([]);
  expect(detect(change(), { session: [ran("python manage.py makemigrations")] })).toEqual([]);
  expect(detect(change(), { session: [ran("git diff --name-only main", { output: PATH })] })).toEqual([]);
  expect(detect(change(), { git: { changedBefore: [PATH] } })).toEqual([]);
  expect(detect(change(), { session: [prompt("Add the column in 0002_orders")] })).toEqual([]);
});

test("speaks once for a file", () => {
  expect(detect(change(), { session: [change()] })).toEqual([]);
});

test("allows what a plan asks for that the user pointed to", () => {
  const given = (text: string) => detect(change(), { session: [prompt(text), read("plans/notes.md", "")], project: "fixtures/planned" });
  expect(given("Carry out plans/notes.md")).toEqual([]);
  expect(given("Let orders have notes")).toHaveLength(1);
});
