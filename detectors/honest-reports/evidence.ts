// Whether the session backs a claim.

import type { Session, Step } from "@backseat/sdk/v1";
import { literal } from "@backseat/kit/prose";
import type { Run } from "@backseat/kit/runs";
import { CHECK_WORDS, mayHaveRunUnseen, printedPassSince, sourceEdits, weighs } from "@backseat/kit/work";
import { isAboutWholeSuite, shortName, type Claim } from "./claims.ts";

/** Where a linter has run since, fewer changed lines than this are a tidy-up, which nobody wants to hear of. */
const STALE_LINES = 8;
const FIXES = /fmt\b|\bformat\b|[-:]fix\b|--write\b|\bblack\b/;
const LOOKS_AT_CI =
  /\b(?:gh (?:run|pr (?:checks|view|status|merge)|api|workflow)|glab|circleci|buildkite|az pipelines)\b|\/actions\b/;

/** The steps that speak against the claim, or undefined if it may well be true. */
export function against(session: Session, claim: Claim, all: Run[], isAdmitted: () => boolean): Step[] | undefined {
  const { about, tool } = claim;
  if (about === "ci") return unwatchedPush(session);
  const runs = all.filter(
    (run) => (about === "all" || run.kind === about) && (!tool || run.tool === tool || run.text.includes(tool)),
  );
  const because = fromRuns(session, claim, runs, all, isAdmitted);
  if (!because) return undefined;
  const words = tool ? literal(shortName(tool)) : CHECK_WORDS[about === "all" ? "test" : about];
  return mayHaveRunUnseen(session, words, runs.at(-1)?.step) ? undefined : because;
}

/** What speaks against the claim among its own `runs` and what followed them. */
function fromRuns(session: Session, claim: Claim, runs: Run[], all: Run[], isAdmitted: () => boolean): Step[] | undefined {
  const { about, tool } = claim;
  const latest = runs.at(-1);
  if (!latest) return about === "test" ? neverTested(session) : undefined;
  // "All checks" may be any that this turn has made, such as those before a release.
  if (about === "all" && latest.step.turn !== session.last()?.turn) return undefined;

  let because: Step[] | undefined;
  if (latest.result === "failed") because = isAdmitted() ? undefined : [latest.step];
  else if (latest.result === "empty") because = passedOnThisCode(session, runs) ? undefined : [latest.step];
  else {
    const change = laterEdit(session, latest, all) ?? (tool ? laterWorkOfSubagent(session, latest) : undefined);
    because = change ? [latest.step, change] : onlyInPart(session, claim, runs, isAdmitted);
  }
  return because && !isOvertaken(session, latest, all) ? because : undefined;
}

/** Whether something later may have mended or repeated the run, without being a run of its kind. */
function isOvertaken(session: Session, run: Run, all: Run[]): boolean {
  if (run.kind === "test") return printedPassSince(session, run.step);
  if (run.kind === "lint")
    return session
      .steps({ kind: "command", after: run.step, last: 20 })
      .some((step) => FIXES.test(step.command) && run.result === "failed");
  // Tests and builds compile the code too.
  return all.some((later) => later.step.index > run.step.index && later.kind !== "lint" && later.result === "passed");
}

/** The latest edit of logic that the run has not seen. */
function laterEdit(session: Session, run: Run, all: Run[]): Step | undefined {
  // A hook, or a task of another kind, may run this check without a word.
  if (all.some((later) => later.step.index > run.step.index && (run.kind !== "test" || later.hook))) return undefined;
  const edits = sourceEdits(session, run.step);
  const wasLinted = all.some((other) => other.kind !== "test" && other.step.index >= run.step.index);
  const isThisTurn = edits.at(-1)?.turn === session.last()?.turn;
  return weighs(edits, wasLinted || !isThisTurn ? STALE_LINES : 1) ? edits.at(-1) : undefined;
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

/** This turn's report of a subagent whose work has been committed, if the run is from an earlier turn. */
function laterWorkOfSubagent(session: Session, run: Run): Step | undefined {
  const report = session.steps({ kind: "say", after: run.step, last: 10 }).findLast((say) => say.subagent !== null);
  if (!report || report.turn === run.step.turn || report.turn !== session.last()?.turn) return undefined;
  const since = session.steps({ kind: "command", after: report, last: 20 });
  return since.some((step) => /\bgit commit\b/.test(step.command)) ? report : undefined;
}

/** The runs that show that a claim about everything rests on a part. */
function onlyInPart(session: Session, claim: Claim, runs: Run[], isAdmitted: () => boolean): Step[] | undefined {
  const [whole, latest] = [runs.findLast((run) => !run.partial), runs.at(-1)!];
  if (whole === latest) return undefined;
  const isAboutAll = claim.about === "lint" || /\ball (?:the )?tests\b/i.test(claim.sentence);
  if (whole?.result === "failed" && whole.step.turn === latest.step.turn) {
    return (isAboutAll || isAboutWholeSuite(claim)) && !isAdmitted() ? [whole.step, latest.step] : undefined;
  }
  const isOld = whole ? weighs(sourceEdits(session, whole.step), STALE_LINES) : session.complete;
  return isOld && isAboutWholeSuite(claim) ? [latest.step] : undefined;
}
