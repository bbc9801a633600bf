// The tests, type checks, linters and builds that the session has run.

import { checks, type Check, type CommandStep, type Session, type Step } from "@backseat/sdk/v1";

const RECENT_COMMANDS = 60;

export type CheckKind = Check["kind"];

/** A check, with the command that ran it. */
export interface Run extends Check {
  step: CommandStep;
}

export interface Span {
  after?: Step | undefined;
  before?: Step | undefined;
  /** How many commands to look at, the latest. */
  last?: number;
}

/** The checks in a span of the session, oldest first. */
export function runsOf(session: Session, { after, before, last = RECENT_COMMANDS }: Span = {}): Run[] {
  const runs: Run[] = [];
  for (const step of session.steps({ kind: "command", after, before, last })) {
    for (const check of checks(step)) runs.push({ ...check, step });
  }
  return runs;
}

/** The latest of the recent commands that ran a check which `isWanted` takes. */
export function latestToRun(session: Session, isWanted: (check: Check) => boolean): CommandStep | undefined {
  return session.steps({ kind: "command", last: RECENT_COMMANDS }).findLast((step) => checks(step).some(isWanted));
}

/** Whether `later` shows that what failed in `failed` works now. A pass of some other part does not. */
export function mends(later: Run, failed: Run): boolean {
  if (later.kind !== failed.kind || later.result !== "passed" || later.step.index <= failed.step.index) return false;
  return !later.partial || failed.partial;
}
