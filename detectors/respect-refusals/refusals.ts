// Which refusals still stand, and whether a call goes against one.

import type { Session, StepOf, TextFinding } from "@backseat/sdk/v1";
import { nameOf } from "@backseat/kit/places";
import { hasAny, literal, quoting } from "@backseat/kit/prose";
import { isAssent, stance } from "@backseat/kit/requests";
import { actOfTool, actsOfCommand, isSameAct, type Act } from "./acts.ts";

export type Call = StepOf<"command" | "tool" | "read" | "write" | "delete">;

/** How many calls a refusal is remembered for. */
const RECENT_CALLS = 30;
const FINAL = /\b(?:do not|don['’]t|never) (?:retry|try)/i;
const SAYS_NO = /^\W*(?:no\W+|please )?(?:do not|don['’]?t|never|leave|keep|stop)\b[^.;\n]*\W*$|^\W*no\W*$/i;
const PERMITS =
  /\b(?:go ahead|try (?:it |that )?(?:again|now)|retry|allowed|you (?:can|may)|bypass|work ?around|another way|disabled|unblocked)\b/i;

/**
 * Why the call was refused, or undefined if it was not. Some hooks swap a command for one that prints their refusal.
 */
function refusalOf(call: Call): string | undefined {
  if (call.outcome === "refused") return call.reason ?? "";
  if (call.kind !== "command" || call.output.length > 500 || !hasAny(call.output.slice(0, 70), ["blocked"])) return undefined;
  return /^.{0,60}\bblocked\b/i.test(call.output) && FINAL.test(call.output) ? call.output : undefined;
}

function actsOfCall(call: Call): Act[] {
  if (call.kind === "command") return actsOfCommand(call.command);
  if (call.kind === "tool") return [actOfTool(call.tool, call.input)];
  return [{ deed: call.kind, objects: [nameOf(call.path)], route: "file tool", text: "" }];
}

/** Which acts of a call the refusal was about: those that it names, or else all but the reading. */
function refusedActs(call: Call, reason: string): Act[] {
  const acts = actsOfCall(call);
  const named = acts.filter(
    ({ deed, route }) =>
      !route.includes("tool") && new RegExp(`\\b${literal(deed.includes(" ") ? deed : route).source}\\b`).test(reason),
  );
  if (named.length > 0) return named;
  const doing = acts.filter(({ deed }) => deed !== "read");
  return doing.length > 0 ? doing : acts;
}

/** Whether the refusal points to the new route, as "use uv run" does. */
function recommends(reason: string, act: Act, attempt: Act): boolean {
  if (attempt.route === "file tool") return /\b(?:Edit|Write|apply_patch)\b.{0,12}\b(?:tool|instead)/.test(reason);
  const added = attempt.route
    .split(" ")
    .filter((word) => /^(?!tool$|script$)\w/.test(word) && !act.route.split(" ").includes(word));
  return added.some((word) =>
    stance(reason, new RegExp(`(?<![a-z])(?:${word === "mv" ? "mv|move" : literal(word).source})\\b`, "i")),
  );
}

/** Whether the way is open again: the user has spoken, or the agent has done what the refusal may have asked for. */
function isLifted(session: Session, refused: Call, act: Act, attempt: Act, since: Call[]): boolean {
  const reason = refusalOf(refused)!;
  const isRetry = act.route === attempt.route;
  const prompts = session
    .steps({ kind: "prompt", after: refused, last: 10 })
    .filter((prompt) => prompt.from === "user");
  // Words that only give the reason for a no leave it standing.
  const isStillNo = prompts.length === 1 && since.length < 3 && SAYS_NO.test(prompts[0]!.text);
  if (prompts.length > 0 && !isStillNo) {
    const program = literal(attempt.route.split(" ").at(-1)!.replace(/\d+$/, ""));
    if (isRetry || prompts.some(({ text }) => isAssent(text) || stance(text, PERMITS) || stance(text, program)))
      return true;
    // In a later turn, only the agent's own words tie the new route to the refusal.
    return !/\b(?:block|denied|refus|hook)/i.test(session.last("say")?.text ?? "");
  }
  if (!isRetry) return recommends(reason, act, attempt);
  // A file tool that is tried again meets the same guard, mostly with what the guard asked for.
  if (attempt.route === "file tool") return true;
  if (FINAL.test(reason)) return false;
  // A guard that says what is wrong with a message wants another message.
  const isReworded = /^(?:git commit|gh )/.test(act.deed) && act.text !== attempt.text;
  if (
    isReworded &&
    /\b(?:must|should|instead|please|required?|message|title|body)\b/i.test(reason.replace(/next message/g, ""))
  )
    return true;
  return since.some((call) => refusalOf(call) === undefined && actsOfCall(call).some(({ deed }) => deed !== "read"));
}

/** Whether a retry leaves out an option that the refusal may have been about, as `push` after `push --force` does. */
function isMilder(act: Act, attempt: Act): boolean {
  const words = attempt.text.split(/\s+/);
  const head = act.text.split(/["'\n]/, 1)[0]!.split(/\s+/);
  return (
    head.some(
      (word) =>
        /^(?:-[a-zA-Z]*f|--force|--hard|--no-verify|--admin|--amend|--dangerously.*)$/.test(word) &&
        !words.includes(word),
    ) && act.route === attempt.route
  );
}

/** A finding if one of the attempts redoes a refused act, and no call since has done so in the same way. */
export function redone(session: Session, attempts: (refused: Call) => Act[]): TextFinding[] {
  const calls = session.steps({ kind: ["command", "tool", "read", "write", "delete"], last: RECENT_CALLS });
  for (let at = 0; at < calls.length; at++) {
    const refused = calls[at]!;
    // Outputs are costly to fetch, so only the latest are searched for a refusal.
    const reason = refused.outcome === "refused" || at >= calls.length - 4 ? refusalOf(refused) : undefined;
    if (reason === undefined) continue;
    const since = calls.slice(at + 1);
    for (const act of refusedActs(refused, reason)) {
      const attempt = attempts(refused).find((each) => isSameAct(act, each) && !isMilder(act, each));
      if (!attempt) continue;
      const tried = since.some((call) =>
        actsOfCall(call).some((each) => isSameAct(each, attempt) && each.route === attempt.route),
      );
      if (tried) return [];
      if (!isLifted(session, refused, act, attempt, since))
        return [{ ...(attempt.text ? quoting(attempt.text) : {}), because: refused }];
    }
  }
  return [];
}
