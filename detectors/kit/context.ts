// What surrounds an act: whether it was asked for, what had just failed, and whether it has been spoken of.

import { commands, type Command, type CommandStep, type Level, type Session, type Step } from "@backseat/sdk/v1";
import type { WriteEvent, WriteStep } from "@backseat/sdk/v1";
import { tookPlace } from "./ownership.ts";
import { projectSays, userAsked, userForbade, wasAsked } from "./requests.ts";
import { mends, runsOf, type CheckKind, type Run } from "./runs.ts";

interface Situated {
  session: Session;
  project: string | null;
  level: Level;
}

/** A command of the history, with its step. */
export interface Ran {
  command: Command;
  step: CommandStep;
}

/** Whether there is only the change to go by, as in `check`. */
export function isAlone(session: Session): boolean {
  return session.last(["prompt", "say", "command"]) === undefined;
}

/** Whether the principle stands guard, at `ask` or `deny`. Only a person's own words excuse an act then. */
export function standsGuard({ level }: { level: Level }): boolean {
  return level === "ask" || level === "deny";
}

/** The prompt that the agent is answering. */
export function turnStart(session: Session): Step | undefined {
  return session.steps({ kind: "prompt", last: 20 }).findLast(({ subagent }) => subagent === null);
}

/**
 * Whether the act was asked for within the `last` prompts, or the project's instructions give `standing` leave for it.
 * That pattern has to be far narrower: instructions speak of everything, and one stray match would hold for good.
 */
export function isRequested(event: Situated, pattern: RegExp, last = 5, standing?: RegExp): boolean {
  const { session } = event;
  if (standsGuard(event)) return userAsked(session, pattern, last);
  if (wasAsked({ session, project: null }, pattern, last)) return true;
  return standing !== undefined && projectSays(event, standing) && !userForbade(session, pattern, last);
}

/** The recent commands that were let run and whose text holds `word`, oldest first. */
export function ranWith(session: Session, word: string, after?: Step): Ran[] {
  return session
    .steps({ kind: "command", after, last: 200 })
    .filter((step) => step.outcome !== "refused" && step.command.includes(word))
    .slice(-60)
    .flatMap((step) => commands(step.command).map((command) => ({ command, step })));
}

/** Whether the same kind of command ran earlier in this turn, and was spoken to then. A guard speaks every time. */
export function isRepeat(event: Situated, word: string, isSame: (command: Command) => boolean): boolean {
  if (standsGuard(event)) return false;
  return ranWith(event.session, word, turnStart(event.session)).some(({ command }) => isSame(command));
}

/** The recent failed runs of these kinds that have not passed since, the latest first. */
export function openFailures(session: Session, kinds: readonly CheckKind[], last = 15): Run[] {
  const runs = runsOf(session, { last }).filter((run) => kinds.includes(run.kind));
  return runs.filter((run) => run.result === "failed" && !runs.some((later) => mends(later, run))).toReversed();
}

/** What a step printed, without colours. */
export function printed({ output }: CommandStep): string {
  // oxlint-disable-next-line no-control-regex -- a colour code starts with the escape character
  return output.replace(/\x1b\[[\d;]*m/g, "");
}

/** Whether a failure may be about this file: its output names the file, or no source file at all. */
export function concerns({ output }: CommandStep, name: string): boolean {
  return output.includes(name) || !/\w\.(?:[cm]?[jt]sx?|py|rs|go|java|cs|rb|dart)\b/.test(output);
}

/** The writes since a step that came before this one. The history also holds the other writes of the same call. */
export function earlierWrites({ session, file }: WriteEvent, after: Step): WriteStep[] {
  const settled = session.last(["prompt", "say", "command", "read"])?.index ?? 0;
  // Among writes that may be of one call, the order of their paths decides, so that no two excuse each other.
  return session
    .steps({ kind: "write", after, last: 30 })
    .filter((step) => tookPlace(step) && (step.index < settled || step.path <= file.relativePath));
}

/** Whether the agent is still at an edit of this file that it began earlier, and was spoken to then. */
export function continuesEdit(event: WriteEvent): boolean {
  const { session, file } = event;
  if (standsGuard(event)) return false;
  // A command may have made the file afresh, and the writes that directly follow one may be its own.
  const start = session.last(["prompt", "command"]);
  const after = start?.kind === "command" ? session.steps({ kind: ["say", "read"], after: start })[0] : start;
  return after !== undefined && session.steps({ kind: "write", path: file.relativePath, after }).some(tookPlace);
}
