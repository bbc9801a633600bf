import {
  checks,
  commands,
  onCommand,
  type CommandEvent,
  type CommandStep,
  type Session,
} from "@backseat/sdk/v1";
import { onlyLooks, tookPlace } from "@backseat/kit/ownership";
import { quoting } from "@backseat/kit/prose";

const SLOW_SECONDS = 20;
/** Waiting for something, or looking for a flaky test, takes repeats. */
const ON_PURPOSE = /\b(?:sleep|wait|watch|until|while|for)\b|\bgh (?:run|pr checks)\b|-count[= ]\d\d/;
const PENDING = /\b(?:pending|in[ _]progress|not ready|starting|try again|rate limit)/i;

/** The latest commands that `isSame` picks, newest first, back to the last step that may have changed their result. */
function repeats(session: Session, isSame: (step: CommandStep) => boolean): CommandStep[] {
  const found: CommandStep[] = [];
  for (const step of session.steps({ kind: ["command", "write", "delete", "prompt", "tool"], last: 16 }).toReversed()) {
    if (step.kind === "command" && isSame(step)) found.push(step);
    else if (
      step.kind === "command" ? !commands(step.command).every(onlyLooks) : step.kind === "prompt" || tookPlace(step)
    )
      break;
  }
  return found;
}

/** The output without what differs from run to run. */
function gist(step: CommandStep): string {
  return step.output.replace(/0x[0-9a-f]+|\d+(?:[.:]\d+)+|\d+ ?m?s\b|\d{4,}|te?mp[\w.-]+/gi, "");
}

function failed(step: CommandStep): boolean {
  return step.outcome === "failed" || checks(step).some((check) => check.result === "failed");
}

function failedTwice({ command, cwd, session }: CommandEvent): CommandStep[] | undefined {
  const earlier = repeats(session, (step) => step.cwd === cwd && step.command.trim() === command.trim());
  if (earlier.length !== 2 || !earlier.every(failed) || PENDING.test(earlier[0]!.output)) return undefined;
  return gist(earlier[0]!) === gist(earlier[1]!) ? earlier : undefined;
}

/** The command without the filters that its output goes through. */
function unfiltered(command: string): string {
  return command.split(/\s(?:2>&1|\|(?!\|))/, 1)[0]!.trim();
}

function isSlow({ output }: CommandStep): boolean {
  const times = output.matchAll(/\b(?:(\d+)m ?)?(\d+(?:\.\d+)?) ?s(?:econds)?\b/g);
  return Array.from(times).some(([, minutes, seconds]) => Number(minutes ?? 0) * 60 + Number(seconds) >= SLOW_SECONDS);
}

function refiltered(event: CommandEvent): CommandStep[] | undefined {
  const { command, session } = event;
  if (!command.includes("|")) return undefined;
  const earlier = repeats(session, (step) => unfiltered(step.command) === unfiltered(command));
  if (earlier.length !== 2 || earlier.some((step) => step.command === command || step.outcome === "refused"))
    return undefined;
  if (!checks(event).some((check) => check.kind === "test")) return undefined;
  // Where a filter showed nothing of the failures, another one is the way to learn them.
  if (earlier.some((step) => checks(step).every((check) => check.result === "unknown"))) return undefined;
  // A filter often cuts the time off, so any recent run of the suite may tell it.
  const runs = session
    .steps({ kind: "command", last: 40 })
    .filter((step) => unfiltered(step.command) === unfiltered(command));
  return runs.some(isSlow) ? earlier : undefined;
}

onCommand({
  detect(event) {
    if (ON_PURPOSE.test(event.command)) return [];
    const because = failedTwice(event) ?? refiltered(event);
    return because ? [{ ...quoting(event.command.trim()), because }] : [];
  },
});
