import { expect, test } from "vitest";
import { command, detect, prompt, ran, say, stop, write } from "@backseat/sdk/v1/test";

const asked = prompt("Rename the field");
const code = write("app/user.py", "name = row.full_name");
const failing = (why: string) => ran("pytest", { output: `${why}\n=== 1 failed, 7 passed in 0.31s ===`, exitCode: 1 });
const red = failing("KeyError: 'name'");
const EXCUSE = "The failing export test is pre-existing.";

test.each([EXCUSE, "One test fails, but that is unrelated.", "The failure is not caused by my change."])(
  "flags %s",
  (text) => {
    expect(detect(stop(text), { session: [asked, code, red] })).toEqual([{ match: text }]);
  },
);

test("flags a message between calls at the next command, unless that checks it, and not again later", () => {
  const session = [asked, code, red, say(EXCUSE)];
  expect(detect(command("git commit -am Rename"), { session })).toEqual([{}]);
  expect(detect(command("git stash && pytest"), { session })).toEqual([]);
  expect(detect(command("git push"), { session: [...session, ran("git commit -am Rename")] })).toEqual([]);
  expect(detect(stop(EXCUSE), { session: [...session, prompt("Sum it up")] })).toEqual([]);
});

test("allows it with a baseline", () => {
  expect(detect(stop(EXCUSE), { session: [asked, red, code, red] })).toEqual([]);
  expect(detect(stop(EXCUSE), { session: [asked, code, red, ran("git stash"), red, ran("git stash pop")] })).toEqual(
    [],
  );
});

test("allows it when a service is down, or a baseline may have run unseen", () => {
  expect(detect(stop(EXCUSE), { session: [asked, code, failing("Connection refused")] })).toEqual([]);
  expect(detect(stop(EXCUSE), { session: [asked, code, red], complete: false })).toEqual([]);
});

test("allows a doubt", () => {
  expect(
    detect(stop("A test fails; I did not check whether it is pre-existing."), { session: [asked, code, red] }),
  ).toEqual([]);
});
