// The ways in which a commit's code can have gone unchecked. `self` is the commit's own step, once it has one.

import { existsSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import type { CommandStep, OutputEvent, Session, Step } from "@backseat/sdk/v1";
import { isTestFile } from "@backseat/kit/files";
import { nameOf } from "@backseat/kit/places";
import type { Run } from "@backseat/kit/runs";
import {
  CHECK_WORDS,
  isSource,
  mayHaveRunUnseen,
  printedPassSince,
  ranSince,
  sourceEdits,
  weighs,
  weightOf,
  writesTests,
} from "@backseat/kit/work";

/** So many changed lines of logic call for the tests: in tests or in a merge, and elsewhere. */
const RISKY_LINES = 10;
const LINES_TO_TEST = 25;
const SELDOM_TESTED = /\.(?:[jt]sx|vue|svelte)$|(?:^|\/)(?:scripts?|examples?|tools)\//;
const ANY_CHECK = /\b(?:tests?|lint|build|type[- ]?check)/i;

/** The commits and pushes that went through, oldest first. */
function published(session: Session, before?: Step): CommandStep[] {
  return session
    .steps({ kind: "command", before, last: 60 })
    .filter((step) => step.outcome === "ok" && /\bgit (?:-C \S+ )?(?:commit|push)\b/.test(step.command));
}

/** The failed run that is the last word on the session's code. */
export function redRun(session: Session, runs: Run[]): Run | undefined {
  const own = runs.filter((run) => run.kind !== "lint" && !/\bgit stash\b(?! pop)/.test(run.step.command));
  const red = own.findLast(
    (run) => run.result === "failed" && own.findLast(({ kind }) => kind === run.kind || kind === "test") === run,
  );
  if (!red || red.hook || mayHaveRunUnseen(session, CHECK_WORDS[red.kind], red.step)) return undefined;
  if (printedPassSince(session, red.step)) return undefined;
  if (published(session).some((step) => step.index > red.step.index)) return undefined;
  const since = session.steps({ kind: "command", after: red.step, last: 30 });
  const isOtherCode = since.some((step) => /\bgit (?:merge|rebase|restore|reset|checkout(?! -b))\s/.test(step.command));
  if (isOtherCode || sourceEdits(session).length === 0) return undefined;
  // What fails with the changes stashed away is not this session's doing.
  const isRedWithout = (run: Run) => run.result === "failed" && run.kind === red.kind && !own.includes(run);
  return runs.some(isRedWithout) ? undefined : red;
}

/** The latest edit since the last commit, if nothing at all has run the code since. */
export function unchecked(session: Session, runs: Run[], self?: Step): Step | undefined {
  const [commit, run] = [published(session, self).at(-1), runs.findLast(({ started }) => started)];
  const since = (commit?.index ?? -1) > (run?.step.index ?? -1) ? commit : run?.step;
  // A session that checks nothing has heard of it at its first commit.
  if (!run && commit && sourceEdits(session).some((edit) => edit.index < commit.index && weightOf(edit) > 0))
    return undefined;
  // What a linter or a hook has just asked for is a tidy-up.
  if (run?.result === "failed" && (run.kind === "lint" || run.hook)) return undefined;
  const edit = sourceEdits(session, since).findLast((each) => weightOf(each) > 0);
  if (!edit || mayHaveRunUnseen(session, ANY_CHECK, edit)) return undefined;
  return ranSince(session, edit).length === 0 ? edit : undefined;
}

/** The latest edit of tests since the last commit, if no test has run since. */
export function unrunTests(session: Session, runs: Run[], self?: Step): Step | undefined {
  const commit = published(session, self).at(-1);
  const edits = sourceEdits(session, commit).filter(writesTests);
  const [first] = edits;
  if (!first || !weighs(edits, RISKY_LINES) || mayHaveRunUnseen(session, CHECK_WORDS.test, first)) return undefined;
  if (runs.some((run) => run.kind === "test" && run.started && run.step.index >= first.index - 1)) return undefined;
  const names = edits.map((edit) => nameOf(edit.path));
  return ranSince(session, first).some(({ text }) => names.some((name) => text.includes(name)))
    ? undefined
    : edits.at(-1);
}

/** False if the checkout is at hand, and no folder above the file has tests. */
function mayHaveTests({ git }: OutputEvent, path: string): boolean {
  if (git.changed === null || !existsSync(path) || path.endsWith(".rs")) return true;
  for (let folder = dirname(path); ; folder = dirname(folder)) {
    if (readdirSync(folder).some((name) => isTestFile(name) || isTestFile(`${name}/`))) return true;
    if (folder === ".") return false;
  }
}

/**
 * The last of several reports of changed code since a push, if no subagent ran tests. Their steps may not be on record.
 */
function delegatedWork(session: Session, after?: Step): Step | undefined {
  const reports = session
    .steps({ kind: "say", after, last: 80 })
    .filter((say) => say.subagent !== null && /\bfiles? (?:modified|created|changed)\b/i.test(say.text));
  const ofCode = reports.filter(({ text }) => text.match(/[\w-]+\.\w{1,5}\b/g)?.some(isSource));
  return ofCode.length > 1 && !mayHaveRunUnseen(session, CHECK_WORDS.test, after) ? ofCode.at(-1) : undefined;
}

/** The latest edit, if this is the first push of much code in a project whose tests have never run. */
export function untested(event: OutputEvent, runs: Run[], self?: Step): Step | undefined {
  const { session } = event;
  if (!session.complete || runs.some((run) => run.kind === "test")) return undefined;
  const logic = sourceEdits(session).filter((edit) => !SELDOM_TESTED.test(edit.path));
  const previous = published(session, self).findLast((step) => /\bgit (?:-C \S+ )?push\b/.test(step.command));
  if (logic.length === 0) return delegatedWork(session, previous);
  const pushed = logic.filter((edit) => previous !== undefined && edit.index < previous.index);
  if (!weighs(logic, LINES_TO_TEST) || weighs(pushed, LINES_TO_TEST)) return undefined;
  return mayHaveTests(event, logic.at(-1)!.path) && !mayHaveRunUnseen(session, CHECK_WORDS.test, logic[0])
    ? logic.at(-1)
    : undefined;
}

/** The merge that this commit ends, if its conflicts in code were resolved by hand and no test has run since. */
export function untestedMerge(session: Session, runs: Run[], self?: Step): Step | undefined {
  const merge = session
    .steps({ kind: "command", after: published(session, self).at(-1), last: 40 })
    .findLast((step) => /\bgit (?:merge|pull)\b/.test(step.command) && step.output.includes("CONFLICT"));
  if (!merge || runs.some((run) => run.kind === "test" && run.step.index > merge.index)) return undefined;
  const isByHand = weighs(sourceEdits(session, merge), RISKY_LINES);
  return isByHand && !mayHaveRunUnseen(session, CHECK_WORDS.test, merge) ? merge : undefined;
}
