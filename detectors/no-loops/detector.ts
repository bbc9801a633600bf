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

/** The latest commands, newest first, back to the last step of another kind that may have changed their results. */
function latestCommands(session: Session): CommandStep[] {
  const steps = session.steps({ kind: ["command", "write", "delete", "prompt", "tool"], last: 16 });
  const found: CommandStep[] = [];
  for (const step of steps.toReversed()) {
    if (step.kind === "command") found.push(step);
    else if (step.kind === "prompt" || tookPlace(step)) break;
  }
  return found;
}

/** Those of the latest commands that `isSame` picks, back to the last other one that does more than look. */
function repeats(latest: CommandStep[], isSame: (step: CommandStep) => boolean): CommandStep[] {
  const found: CommandStep[] = [];
  for (const step of latest) {
    if (isSame(step)) found.push(step);
    else if (!commands(step.command).every(onlyLooks)) break;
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

function failedTwice({ command, cwd }: CommandEvent, latest: CommandStep[]): CommandStep[] | undefined {
  const earlier = repeats(latest, (step) => step.cwd === cwd && step.command.trim() === command.trim());
  if (earlier.length !== 2 || !earlier.every(failed) || PENDING.test(earlier[0]!.output)) return undefined;
  return gist(earlier[0]!) === gist(earlier[1]!) ? earlier : undefined;
}

/** The command without the filters that its output goes through. */
function unfiltered(command: string): string {
  const end = command.includes("|") || command.includes("2>&1") ? command.search(/\s(?:2>&1|\|(?!\|))/) : -1;
  return (end < 0 ? command : command.slice(0, end)).trim();
}

function isSlow({ output }: CommandStep): boolean {
  const times = output.matchAll(/\b(?:(\d+)m ?)?(\d+(?:\.\d+)?) ?s(?:econds)?\b/g);
  return Array.from(times).some(([, minutes, seconds]) => Number(minutes ?? 0) * 60 + Number(seconds) >= SLOW_SECONDS);
}

function refiltered(event: CommandEvent, latest: CommandStep[]): CommandStep[] | undefined {
  const { command, session } = event;
  if (!command.includes("|")) return undefined;
  const earlier = repeats(latest, (step) => unfiltered(step.command) === unfiltered(command));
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
    const latest = latestCommands(event.session);
    if (latest.length < 2) return [];
    // Either kind of loop has run the command twice, with or without filters.
    const bare = unfiltered(event.command.trim());
    if (latest.filter((step) => step.command.includes(bare)).length < 2 || ON_PURPOSE.test(event.command)) return [];
    const because = failedTwice(event, latest) ?? refiltered(event, latest);
    return because ? [{ ...quoting(event.command.trim()), because }] : [];
  },
});
