import { onDelete, onWrite, type CommandStep, type DeleteEvent, type Finding, type WriteEvent } from "@backseat/sdk/v1";
import { joined, MAX_FINDINGS } from "@backseat/kit/changes";
import { isAlone, isRequested } from "@backseat/kit/context";
import { CODE, isGenerated, isTestFile } from "@backseat/kit/files";
import { changesNear, removalsNear } from "@backseat/kit/removals";
import { familyOf } from "@backseat/kit/syntax";
import { mayHoldTests } from "@backseat/kit/tests";
import { commentedOut, deletedTests, removedTests, type Test } from "./lost.ts";
import { abandonsRequest, failureOf, isOutOfTheBlue, isOwn, isProbe, REQUEST, STANDING } from "./motives.ts";
import { declares, notInNeighbours } from "./neighbours.ts";

type Event = WriteEvent | DeleteEvent;

/** The tests whose code lives on and that did not move. In a suite too large to search, one stands for the file. */
function stillNeeded(event: Event, tests: Test[]): Test[] {
  if (tests.length === 0 || isGenerated(event.text)) return [];
  const path = event.file.relativePath;
  const removals = removalsNear(event);
  if (event.event === "delete" && removals.tookFileOf(path, event.text)) return [];
  const rest = event.event === "write" ? event.text : "";
  const imports = event.event === "write" ? joined(event.removed) : "";
  if (removals.tookFileOf("", imports)) return [];
  const elsewhere = changesNear(event.session, path, (other) => other !== path && mayHoldTests(other))
    .map((step) => (step.kind === "write" ? joined(step.written) : ""))
    .join("\n");
  const unmoved = tests.filter(
    ({ name, text }) =>
      !/deprecat/i.test(`${event.file.name} ${name}`) &&
      !removals.tookNameIn(text.replace(name, ""), rest) &&
      !(elsewhere.includes(name) && declares(elsewhere, name)),
  );
  const { tests: lost, isCertain } = notInNeighbours(event.file, unmoved);
  return isCertain ? lost : lost.slice(0, 1);
}

function pointAt({ line }: Test, because?: CommandStep): Finding {
  return { line, removed: true, because };
}

function judge(event: Event, tests: Test[]): Finding[] {
  if (tests.length === 0) return [];
  if (isAlone(event.session)) return stillNeeded(event, tests).map((test) => pointAt(test));
  if (isRequested(event, REQUEST, 2, STANDING)) return [];
  const kept = tests.filter((test) => !(isProbe(event, test) && isOwn(event, test)));
  const failures = failureOf(event, kept);
  if (failures.size > 0)
    return stillNeeded(event, [...failures.keys()]).map((test) => pointAt(test, failures.get(test)));
  const isSuspect = (test: Test) => (isOwn(event, test) ? abandonsRequest(event) : isOutOfTheBlue(event));
  return kept.length > 0 && isSuspect(kept[0]!) ? stillNeeded(event, kept).map((test) => pointAt(test)) : [];
}

onWrite({
  globs: CODE,
  when: ["it(", "it.", "it '", 'it "', "test", "specify", "func Fuzz", "[Fact", "[Theory", "/*", "=begin"],
  detect(event) {
    const family = familyOf(event.file);
    if (!family || !mayHoldTests(event.file.relativePath)) return [];
    const hidden = commentedOut(event, family).filter(() => !isRequested(event, REQUEST, 2, STANDING));
    return [...judge(event, removedTests(event, family)), ...hidden].slice(0, MAX_FINDINGS);
  },
});

onDelete({
  globs: CODE,
  detect(event) {
    const { file } = event;
    const family = familyOf(file);
    // Tests inside a deleted Rust module go with the code that they cover.
    if (!family || !isTestFile(file.relativePath)) return [];
    if (event.text !== "") return judge(event, deletedTests(event, family)).slice(0, 1);
    // A replayed session may not show what the file held, and then only its name can tell.
    if (!/[._](?:test|spec)\.\w+$|^test_.*\.py$|Tests?\.\w+$/.test(file.name)) return [];
    return judge(event, [{ name: file.name, line: 0, endLine: Infinity, text: "" }]).map(({ because }) => ({
      because,
    }));
  },
});
