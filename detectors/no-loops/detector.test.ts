import { expect, test } from "vitest";
import { command, detect, prompt, ran, write } from "@backseat/sdk/v1/test";

const failing = (text: string, output = "error: no such target, after 0.3s") => ran(text, { output, exitCode: 2 });
const MAKE = "make bundle";
const red = failing(MAKE);

test("flags the third try, and only the third", () => {
  const counts = [1, 2, 3].map((tries) => detect(command(MAKE), { session: Array(tries).fill(red) }).length);
  expect(counts).toEqual([0, 1, 0]);
});

test("looking around and timings change nothing", () => {
  const session = [red, ran("ls"), failing(MAKE, "error: no such target, after 0.5s")];
  expect(detect(command(MAKE), { session })).toEqual([{ match: MAKE }]);
});

test.each([write("Makefile", "bundle:"), ran("npm install"), prompt("Try again")])(
  "allows a try after a change",
  (step) => {
    expect(detect(command(MAKE), { session: [red, red, step] })).toEqual([]);
  },
);

test("allows progress and polling", () => {
  expect(detect(command(MAKE), { session: [red, failing(MAKE, "error: disk full")] })).toEqual([]);
  const poll = "sleep 5; curl -f localhost:8080";
  expect(detect(command(poll), { session: [failing(poll), failing(poll)] })).toEqual([]);
});

test("flags a slow suite that is run again only for another filter", () => {
  const runs = (seconds: number) =>
    ["tail -1", "tail -9"].map((filter) =>
      ran(`pytest | ${filter}`, { output: `=== 2 failed, 90 passed in ${seconds}s ===` }),
    );
  expect(detect(command("pytest | grep FAILED"), { session: runs(95) })).toHaveLength(1);
  expect(detect(command("pytest | grep FAILED"), { session: runs(2) })).toEqual([]);
});
