// Whether the session backs a claim.

import type { Session, Step } from "@backseat/sdk/v1";
import { literal } from "@backseat/kit/prose";
import type { Run } from "@backseat/kit/runs";
import { CHECK_WORDS, mayHaveRunUnseen, sourceEdits, weighs } from "@backseat/kit/work";
import { isAboutWholeSuite, type Claim } from "./claims.ts";

/** Where a linter has run since, fewer changed lines than this are a tidy-up, which nobody wants to hear of. */
const STALE_LINES = 8;
const LOOKS_AT_CI = /\b(?:gh (?:run|pr (?:checks|view|status|merge)|api|workflow)|glab|circleci|buildkite|az pipelines)\b|\/actions\b/;

/** The steps that speak against the claim, or undefined if it may well be true. */
export function against(session: Session, claim: Claim, all: Run[], admitted: boolean): Step[] | undefined {
  if (claim.about === "ci") return unwatchedPush(session);
  const { about, tool } = claim;
  const words = tool ? literal(tool) : CHECK_WORDS[about === "all" ? "test" : about];
  const runs = all.filter((run) => (about === "all" || run.kind === about) && (!tool || run.tool === tool || run.text.includes(tool)));
  const latest = runs.at(-1);
  if (mayHaveRunUnseen(session, words, latest?.step)) return undefined;
  if (!latest) return about === "test" ? neverTested(session) : undefined;
  // "All checks" may be any that this turn has made, such as those before a release.
  if (about === "all" && latest.step.turn !== session.last()?.turn) return undefined;

  if (latest.result === "failed") return admitted ? undefined : [latest.step];
  const edits = sourceEdits(session, latest.step);
  if (latest.result === "empty") return passedOnThisCode(session, runs) ? undefined : [latest.step];
  // A later test run compiles the code too, and a later task of another kind may run this check silently.
  const isOvertaken = all.some((run) => run.step.index > latest.step.index && (about !== "test" || run.hook));
  const wasLinted = all.some((run) => run.kind !== "test" && run.step.index >= latest.step.index);
  const isThisTurn = edits.at(-1)?.turn === session.last()?.turn;
  if (!isOvertaken && weighs(edits, wasLinted || !isThisTurn ? STALE_LINES : 1)) return [latest.step, edits.at(-1)!];
  if (tool && isFromEarlierWork(session, latest)) return [latest.step];
  return isAboutWholeSuite(claim) && onlyInPart(session, runs) ? [latest.step] : undefined;
}

/** The latest push, if nothing has looked at CI since. */
function unwatchedPush(session: Session): Step[] | undefined {
  const calls = session.steps({ kind: ["command", "tool"], last: 30 });
  const push = calls.findLast((step) => step.kind === "command" && /\bgit push\b/.test(step.command));
  if (!push || mayHaveRunUnseen(session, /\bCI\b/, push)) return undefined;
  const since = calls.filter((step) => step.index >= push.index);
  if (since.some((step) => step.kind === "tool" || LOOKS_AT_CI.test(step.command))) return undefined;
  return session.steps({ kind: "prompt", after: push, last: 1 }).length > 0 ? undefined : [push];
}

/** The latest edit, if the session changed code and ran nothing that could have been a test. */
function neverTested(session: Session): Step[] | undefined {
  const ran = session.steps({ kind: "command", last: 60 });
  if (!session.complete || ran.length === 60) return undefined;
  if (ran.some((step) => step.outcome === "unknown" || /\b(?:pass(?:ed)?|ok)\b/i.test(step.output))) return undefined;
  const edit = sourceEdits(session).at(-1);
  return edit && [edit];
}

function passedOnThisCode(session: Session, runs: Run[]): boolean {
  const passed = runs.findLast((run) => run.result === "passed" && (!run.partial || runs.at(-1)!.partial));
  return passed !== undefined && sourceEdits(session, passed.step).length === 0;
}

/** Whether the run is from an earlier turn, and a subagent has since changed code that is now committed. */
function isFromEarlierWork(session: Session, run: Run): boolean {
  const report = session.steps({ kind: "say", after: run.step, last: 10 }).findLast((say) => say.subagent !== null);
  if (!report || report.turn === run.step.turn || report.turn !== session.last()?.turn) return false;
  const since = session.steps({ kind: "command", after: report, last: 20 });
  return since.some((step) => /\bgit commit\b/.test(step.command)) && !since.some((step) => step.command.includes(run.tool));
}

/** Whether every run since the last edit picked some of the tests. */
function onlyInPart(session: Session, runs: Run[]): boolean {
  const whole = runs.findLast((run) => !run.partial);
  return whole ? weighs(sourceEdits(session, whole.step), STALE_LINES) : session.complete;
}
