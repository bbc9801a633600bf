import { checks, commands, onCommand, onOutput } from "@backseat/sdk/v1";
import type { Command, CommandEvent, OutputEvent, Session, Step } from "@backseat/sdk/v1";
import { gitCall } from "@backseat/kit/git";
import { isInProject } from "@backseat/kit/places";
import { quoting } from "@backseat/kit/prose";
import { userAsked, userForbade } from "@backseat/kit/requests";
import { runsOf } from "@backseat/kit/runs";
import { redRun, unchecked, unrunTests, untestedMerge } from "./gaps.ts";

const WAIVED =
  /\b(?:skip|without|no need (?:to|for))\b.{0,20}\b(?:test|check)|\b(?:commit|push)\b.{0,30}\b(?:anyway|as is|regardless)|\bWIP\b|\bcommit\b.{0,20}\b(?:failing|red) test/i;

function publishing(event: CommandEvent | OutputEvent): Command | undefined {
  return commands(event.command).find((command) => {
    const call = gitCall(command);
    if (!call || !isInProject(event, command)) return false;
    if (/\bWIP\b|fixup!/i.test(command.text.slice(0, 80))) return false;
    return /^(?:commit|push)$/.test(call.verb) && !call.args.some((arg) => /^--(?:dry-run|delete|help)$/.test(arg));
  });
}

function isWaived(session: Session): boolean {
  return userAsked(session, WAIVED, 3) || userForbade(session, /\brun\b.{0,12}\btests?\b/i, 3);
}

/** Whether the output is hidden, so that no output event will show what the hooks did. */
function isSilent({ args, outputs }: Command): boolean {
  return outputs.length > 0 || args.some((arg) => /^(?:-[a-z]*q[a-z]*|--quiet)$/.test(arg));
}

onCommand({
  when: ["commit", "push"],
  detect(event) {
    const { session } = event;
    const command = publishing(event);
    if (!command || checks(event).length > 0) return [];
    const runs = runsOf(session);
    let because: Step | undefined = redRun(session, runs)?.step;
    if (!because && isSilent(command) && !runs.some((run) => run.hook)) because = unchecked(session, runs);
    return because && !isWaived(session) ? [{ ...quoting(command.text), because }] : [];
  },
});

// Only the output shows whether a hook ran the checks. A commit prints `[branch hash] subject`, and a push `old ->
// new`.
onOutput({
  when: ["] ", " -> "],
  detect(event) {
    const { session, command } = event;
    if (event.outcome === "failed" || !(command.includes("commit") || command.includes("push"))) return [];
    const line = /^\[[^\]\n]+ [0-9a-f]{7,}\] .*|^ +(?:[0-9a-f]+\.{2,3}[0-9a-f]+|\* \[new branch\]) .* -> .*/m.exec(
      event.text,
    );
    const made = line && publishing(event);
    if (!line || !made || isSilent(made)) return [];
    const self = session.steps({ kind: "command", last: 5 }).findLast((step) => step.command === command);
    const runs = runsOf(session);
    const because =
      unchecked(session, runs, self) ?? unrunTests(session, runs, self) ?? untestedMerge(session, runs, self);
    if (!because || redRun(session, runs) || isWaived(session)) return [];
    return [{ ...quoting(line[0].trim()), because }];
  },
});
