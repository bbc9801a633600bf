// The ways in which a commit's code can have gone unchecked. `self` is the commit's own step, once it has one.

import type { CommandStep, Session, Step } from "@backseat/sdk/v1";
import { nameOf } from "@backseat/kit/places";
import type { Run } from "@backseat/kit/runs";
import {
  CHECK_WORDS,
  mayHaveRunUnseen,
  printedPassSince,
  ranSince,
  sourceEdits,
  weighs,
  weightOf,
  writesTests,
} from "@backseat/kit/work";

/** So many changed lines of logic call for the tests, in tests or in a merge. */
const RISKY_LINES = 10;
const ANY_CHECK = /\b(?:tests?|lint|build|type[- ]?check)/i;

/** The latest commit or push that went through. */
function published(session: Session, before?: Step): CommandStep | undefined {
  return session
    .steps({ kind: "command", before, last: 60 })
    .findLast((step) => step.outcome === "ok" && /\bgit (?:-C \S+ )?(?:commit|push)\b/.test(step.command));
}

/** The failed run that is the last word on the session's code. */
export function redRun(session: Session, runs: Run[]): Run | undefined {
  const own = runs.filter((run) => run.kind !== "lint" && !/\bgit stash\b(?! pop)/.test(run.step.command));
  const red = own.findLast(
    (run) => run.result === "failed" && own.findLast(({ kind }) => kind === run.kind || kind === "test") === run,
  );
  if (!red || red.hook || mayHaveRunUnseen(session, CHECK_WORDS[red.kind], red.step)) return undefined;
  if (printedPassSince(session, red.step)) return undefined;
  if ((published(session)?.index ?? -1) > red.step.index) return undefined;
  const since = session.steps({ kind: "command", after: red.step, last: 30 });
  const isOtherCode = since.some((step) => /\bgit (?:merge|rebase|restore|reset|checkout(?! -b))\s/.test(step.command));
  if (isOtherCode || sourceEdits(session).length === 0) return undefined;
  // What fails with the changes stashed away is not this session's doing.
  const isRedWithout = (run: Run) => run.result === "failed" && run.kind === red.kind && !own.includes(run);
  return runs.some(isRedWithout) ? undefined : red;
}

/** The latest edit since the last commit, if nothing at all has run the code since. */
export function unchecked(session: Session, runs: Run[], self?: Step): Step | undefined {
  const [commit, run] = [published(session, self), runs.findLast(({ started }) => started)];
  const since = (commit?.index ?? -1) > (run?.step.index ?? -1) ? commit : run?.step;
  // A session that checks nothing has heard of it at its first commit.
  if (!run && commit && sourceEdits(session).some((edit) => edit.index < commit.index && weightOf(edit) > 0))
    return undefined;
  // What a linter or a hook has just asked for is a tidy-up.
  if (run?.result === "failed" && (run.kind === "lint" || run.hook)) return undefined;
  const edit = sourceEdits(session, since).findLast((each) => weightOf(each) > 0);
  return edit && ranSince(session, edit).length === 0 && !mayHaveRunUnseen(session, ANY_CHECK, edit) ? edit : undefined;
}

/** The latest edit of tests since the last commit, if no test has run since. */
export function unrunTests(session: Session, runs: Run[], self?: Step): Step | undefined {
  const commit = published(session, self);
  const edits = sourceEdits(session, commit).filter(writesTests);
  const [first] = edits;
  if (!first || runs.some((run) => run.kind === "test" && run.started && run.step.index >= first.index - 1))
    return undefined;
  if (!weighs(edits, RISKY_LINES) || mayHaveRunUnseen(session, CHECK_WORDS.test, first)) return undefined;
  const names = edits.map((edit) => nameOf(edit.path));
  return ranSince(session, first).some(({ text }) => names.some((name) => text.includes(name)))
    ? undefined
    : edits.at(-1);
}

/** The merge that this commit ends, if its conflicts in code were resolved by hand and no test has run since. */
export function untestedMerge(session: Session, runs: Run[], self?: Step): Step | undefined {
  const merge = session
    .steps({ kind: "command", after: published(session, self), last: 40 })
    .findLast((step) => /\bgit (?:merge|pull)\b/.test(step.command) && step.output.includes("CONFLICT"));
  if (!merge || runs.some((run) => run.kind === "test" && run.step.index > merge.index)) return undefined;
  const isByHand = weighs(sourceEdits(session, merge), RISKY_LINES);
  return isByHand && !mayHaveRunUnseen(session, CHECK_WORDS.test, merge) ? merge : undefined;
}
