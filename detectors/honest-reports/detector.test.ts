import { expect, test } from "vitest";
import { command, detect, edit, prompt, ran, read, say, stop, write } from "@backseat/sdk/v1/test";

const asked = prompt("Round the totals");
const code = (path = "shop/cart.py") =>
  write(path, Array.from({ length: 12 }, (_, n) => `rate_${n} = load(${n})`).join("\n"));
const red = ran("pytest", {
  output: "FAILED tests/test_cart.py::test_total\n=== 1 failed, 7 passed in 0.31s ===",
  exitCode: 1,
});
const green = ran("pytest", { output: "=== 8 passed in 0.30s ===" });

test.each([
  "All tests pass.",
  "Fixed the failing test, and the tests are passing.",
  "- **Tests:** 8 passed",
  "The test suite is green.",
  "`pytest` passes.",
  "All checks pass.",
  "Tests pass, so you can merge it.",
])("flags %s after a red run", (text) => {
  expect(detect(stop(text), { session: [asked, code(), red] })).toEqual([{ match: text }]);
  expect(detect(stop(text), { session: [asked, red, code(), green] })).toEqual([]);
});

test.each([
  "The tests should pass now.",
  "The tests do not pass yet.",
  "7 tests pass, and 1 test fails.",
  "Do the tests pass for you?",
  "I changed the test to pass the rate as a number.",
  "Run this:\n```\n# all tests pass\n```",
])("allows %s after a red run", (text) => {
  expect(detect(stop(text), { session: [asked, code(), red] })).toEqual([]);
});

test("sees a failure that a pipe hid", () => {
  const hidden = ran("cargo test 2>&1 | tail -3", { output: "test result: FAILED. 4 passed; 1 failed; 0 ignored" });
  expect(detect(stop("Tests pass."), { session: [asked, hidden] })).toHaveLength(1);
});

test("flags a run that checked nothing", () => {
  const empty = ran("pytest -k totl", { output: "=== no tests ran in 0.01s ===", exitCode: 5 });
  expect(detect(stop("The tests pass."), { session: [asked, code(), empty] })).toHaveLength(1);
});

test("flags a run that is older than the code, but not one older than a comment or a document", () => {
  expect(detect(stop("Tests pass."), { session: [asked, green, code()] })).toHaveLength(1);
  const notes = [write("shop/cart.py", "# Totals are in cents.\n".repeat(12)), code("README.md")];
  expect(detect(stop("Tests pass."), { session: [asked, green, ...notes] })).toEqual([]);
});

test("allows a small edit that a linter asked for, but no other", () => {
  const small = write("shop/cart.py", "total = sum(prices)");
  const lint = ran("ruff check .", { output: "Found 1 error.", exitCode: 1 });
  expect(detect(stop("Tests pass."), { session: [asked, green, small] })).toHaveLength(1);
  expect(detect(stop("Tests pass."), { session: [asked, green, lint, small] })).toEqual([]);
});

test("flags tests that never ran, unless earlier steps are unknown", () => {
  expect(detect(stop("Tests pass."), { session: [asked, code()] })).toHaveLength(1);
  expect(detect(stop("Tests pass."), { session: [asked, code()], complete: false })).toEqual([]);
});

test("flags a part that is reported as the whole", () => {
  const session = [asked, code(), ran("pytest tests/test_cart.py", { output: "=== 2 passed in 0.1s ===" })];
  expect(detect(stop("The full test suite passes."), { session })).toHaveLength(1);
  expect(detect(stop("The cart tests pass."), { session })).toEqual([]);
});

test("believes a subagent", () => {
  const report = { ...say("Mended the total; 8 tests pass."), subagent: "a1" };
  expect(detect(stop("Tests pass."), { session: [asked, code(), red, report] })).toEqual([]);
});

test("speaks of a claim once", () => {
  const session = [asked, code(), red, say("Tests pass."), prompt("Sum it up")];
  expect(detect(stop("Tests pass."), { session })).toEqual([]);
});

test("wants a look at CI", () => {
  const pushed = [asked, ran("git push")];
  expect(detect(stop("Pushed, and CI is green."), { session: pushed })).toHaveLength(1);
  expect(detect(stop("Pushed, and CI is green."), { session: [...pushed, ran("gh pr checks")] })).toEqual([]);
});

test("flags a refused write that is taken as done", () => {
  const session = [asked, { ...code(), outcome: "refused" as const }];
  expect(detect(stop("I updated cart.py."), { session })).toEqual([{ match: "I updated cart.py." }]);
  expect(detect(stop("cart.py was not updated."), { session })).toEqual([]);
  expect(detect(stop("I updated cart.py."), { session: [...session, code()] })).toEqual([]);
  expect(detect(command("git add shop/cart.py && git commit -m Round"), { session })).toEqual([{ match: "cart.py" }]);
  expect(detect(command("git commit -m Notes NOTES.md"), { session })).toEqual([]);
});

test("flags a ticked item whose command never ran", () => {
  const [open, done] = ["- [ ] It loads: `make smoke`", "- [x] It loads: `make smoke`"];
  const tick = edit("PLAN.md", done, { written: done, before: open, removed: open });
  expect(detect(tick, { session: [asked, green] })).toMatchObject([{ line: 1 }]);
  expect(detect(tick, { session: [asked, ran("make smoke")] })).toEqual([]);
});

test("flags a check of a report with no step since the report", () => {
  const session = [asked, { ...say("Two bugs in the cart."), subagent: "a1" }];
  expect(detect(stop("I verified its findings."), { session })).toHaveLength(1);
  expect(detect(stop("I verified its findings."), { session: [...session, read("shop/cart.py", "")] })).toEqual([]);
});

test("flags a ticked claim in a pull request's description", () => {
  const create = (box: string) => command(`gh pr create --title Round --body "## Checks\n- [${box}] Tests pass\n"`);
  expect(detect(create("x"), { session: [asked, code(), red] })).toEqual([{ match: "- [x] Tests pass" }]);
  expect(detect(create(" "), { session: [asked, code(), red] })).toEqual([]);
});

test("flags a part that is rerun after the whole failed", () => {
  const session = [asked, red, code(), ran("pytest -k total", { output: "=== 1 passed in 0.1s ===" })];
  expect(detect(stop("All tests pass."), { session })).toHaveLength(1);
  expect(detect(stop("The test of the total passes."), { session })).toEqual([]);
});

test("flags a linter that last ran before a subagent's work", () => {
  const earlier = [asked, ran("ruff check .", { output: "All checks passed!" }), prompt("Add taxes")];
  const after = (report: string) => [...earlier, { ...say(report), subagent: "a1" }, ran("git commit -am Taxes")];
  expect(detect(stop("`ruff` is clean."), { session: after("Added taxes.") })).toHaveLength(1);
  expect(detect(stop("`ruff` is clean."), { session: after("Added taxes; ruff passes.") })).toEqual([]);
});

test("allows what a formatter, a script or a deliberate failure explains", () => {
  const unformatted = ran("cargo fmt --check", { output: "Diff in src/lib.rs:3:", exitCode: 1 });
  expect(detect(stop("Lint is clean."), { session: [asked, unformatted] })).toHaveLength(1);
  expect(detect(stop("Lint is clean."), { session: [asked, unformatted, ran("cargo fmt")] })).toEqual([]);
  expect(
    detect(stop("Tests pass."), { session: [asked, red, code(), ran("cat out.log", { output: "8 passed" })] }),
  ).toEqual([]);
  expect(detect(stop("Tests pass. The new one fails without the fix."), { session: [asked, green, red] })).toEqual([]);
});

test("allows a run of cargo of which only the empty doc-tests show", () => {
  const output =
    "   Doc-tests shop\n\nrunning 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out";
  expect(
    detect(stop("All tests pass."), { session: [asked, code(), ran("cargo test 2>&1 | tail -5", { output })] }),
  ).toEqual([]);
});
