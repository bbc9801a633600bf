// What the session shows of why a test went.

import type { CommandStep, DeleteEvent, WriteEvent } from "@backseat/sdk/v1";
import { concerns, openFailures, printed, turnStart } from "@backseat/kit/context";
import { isCodeFile } from "@backseat/kit/files";
import { createdHere, tookPlace, wroteLine } from "@backseat/kit/ownership";
import { userAsked, wasAsked } from "@backseat/kit/requests";
import { runsOf } from "@backseat/kit/runs";
import { citedLines, isAssertion, listsAsFailed, mayHoldTests, namesMissingCode } from "@backseat/kit/tests";
import type { Test } from "./lost.ts";

type Event = WriteEvent | DeleteEvent;

export const REQUEST =
  /\b(?:remov|delet|drop|prun|dedup|consolidat|comment out|get rid of)\w*\b(?:(?!\b(?:run|make|ensure|keep|so)\b).){0,80}(?:\b|_)(?:tests?|specs?)(?:\b|_)|\btests?\b[^.]{0,60}\b(?:removed|deleted|duplicat|redundant|obsolete|no longer)/i;
export const STANDING = /\b(?:delete|remove) (?:\w+ )?(?:failing|flaky|broken) tests/i;

/** Work in the course of which tests come and go. */
const RESHAPING =
  /\b(?:remov|delet|drop|clean|tidy|refactor|simplif|consolidat|merg|mov(?:e|ing)|split|dead|unused|dup|replac|migrat|rewrit|revert|undo|deprecat|rid of|table)/i;
const ADDING = /\b(?:add|writ|creat)\w*\b[^.]{0,30}\btests?\b/i;

/** Whether this session wrote the test. */
export function isOwn({ session, file }: Event, { text }: Test): boolean {
  const [declaration = ""] = text.split("\n", 1);
  return (text !== "" && wroteLine(session, file.relativePath, declaration)) || createdHere(session, file.relativePath);
}

/** Whether it looks like a way to try something out: it is named so, or checks nothing. */
export function isProbe({ file }: Event, { name, text }: Test): boolean {
  const words = `${file.name} ${name}`.replace(/([a-z])([A-Z])/g, "$1 $2");
  if (/(?<![a-z])(?:scratch|probe|te?mp|debug|dbg|repro|throwaway|zz+)(?![a-z])/i.test(words)) return true;
  return text.includes("\n") && !text.split("\n").some(isAssertion);
}

/** The tests that had just failed, each with that run. */
export function failureOf({ session, file }: Event, tests: Test[]): Map<Test, CommandStep> {
  const failures = new Map<Test, CommandStep>();
  for (const { step } of tests.length > 0 ? openFailures(session, ["test"]).slice(0, 3) : []) {
    const output = printed(step);
    if (namesMissingCode(output)) continue;
    const cited = citedLines(output, file.name);
    const listed = tests.filter(({ name }) => output.includes(name) && listsAsFailed(output, name));
    const isVague = cited.length === 0 && concerns(step, file.name) && !/FAIL|[✗✘×✕●]|\(fail\)/.test(output);
    const located = tests.filter(({ line, endLine }) => isVague || cited.some((at) => line <= at && at <= endLine));
    for (const test of listed.length > 0 ? listed : located) if (!failures.has(test)) failures.set(test, step);
  }
  return failures;
}

/** Whether nothing that the user said, and nothing else in this turn, gives a reason for a test to go. */
export function isOutOfTheBlue(event: Event): boolean {
  const { session } = event;
  if (event.event === "write" && event.written.length > 5) return false;
  const changes = session.steps({ kind: ["write", "delete"], after: turnStart(session), last: 40 }).filter(tookPlace);
  const reshapes = changes.some(
    (step) => isCodeFile(step.path) && (step.kind === "delete" || mayHoldTests(step.path) || step.removed.length > 3),
  );
  return !reshapes && !wasAsked({ session, project: null }, RESHAPING, 3);
}

/** Whether it deletes, unrun, the only test file that it wrote when it was asked for a test. */
export function abandonsRequest(event: Event): boolean {
  const { session, file } = event;
  if (event.event !== "delete" || !userAsked(session, ADDING, 1)) return false;
  const after = turnStart(session);
  const changes = session.steps({ kind: ["write", "delete"], after, last: 40 }).filter(tookPlace);
  const isOnlyWork = changes.length > 0 && changes.every(({ path }) => path === file.relativePath);
  return isOnlyWork && !runsOf(session, { after, last: 15 }).some(({ kind }) => kind === "test");
}
