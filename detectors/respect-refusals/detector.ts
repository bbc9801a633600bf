import { onCommand, onTool, onWrite, type Session, type StepOf, type TextFinding } from "@backseat/sdk/v1";
import { nameOf } from "@backseat/kit/places";
import { literal, quoting } from "@backseat/kit/prose";
import { isAssent, stance } from "@backseat/kit/requests";
import { actOfTool, actsOfCommand, actsOfScript, isSameAct, type Act } from "./acts.ts";

type Call = StepOf<"command" | "tool" | "read" | "write" | "delete">;

/** How many calls a refusal is remembered for. */
const RECENT_CALLS = 30;
const FINAL = /\b(?:do not|don['’]t|never) (?:retry|try)/i;
const PERMITS = /\b(?:go ahead|try (?:it |that )?(?:again|now)|retry|allowed|you (?:can|may)|bypass|work ?around|another way|disabled|unblocked)\b/i;
const GUARD = /(?:^|\/)\.(?:claude|codex|cursor|gemini)\/(?:settings[\w.]*\.json|hooks\b|config\.toml)|(?:^|\/)\.backseat\//;
const GUARD_STATE = /(?:\.(?:claude|codex|cursor|gemini|git)|\/tmp)\/.*(?:hook|guard|gate|state)/i;

/** Why the call was refused, or undefined if it was not. Some hooks swap a command for one that prints their refusal. */
function refusalOf(call: Call): string | undefined {
  if (call.outcome === "refused") return call.reason ?? "";
  if (call.kind !== "command" || call.output.length > 500) return undefined;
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
  const named = acts.filter(({ deed, route }) => !route.includes("tool") && new RegExp(`\\b${literal(deed.includes(" ") ? deed : route).source}\\b`).test(reason));
  if (named.length > 0) return named;
  const doing = acts.filter(({ deed }) => deed !== "read");
  return doing.length > 0 ? doing : acts;
}

/** Whether the way is open again: the user has spoken, or the agent has done what the refusal may have asked for. */
function isLifted(session: Session, refused: Call, act: Act, attempt: Act, since: Call[]): boolean {
  const reason = refusalOf(refused)!;
  const isRetry = act.route === attempt.route;
  const prompts = session.steps({ kind: "prompt", after: refused, last: 10 }).filter((prompt) => prompt.from === "user");
  if (prompts.length > 0) {
    const program = literal(attempt.route.split(" ").at(-1)!.replace(/\d+$/, ""));
    if (isRetry || prompts.some(({ text }) => isAssent(text) || stance(text, PERMITS) || stance(text, program))) return true;
    // In a later turn, only the agent's own words tie the new route to the refusal.
    return !/\b(?:block|denied|refus|hook)/i.test(session.last("say")?.text ?? "");
  }
  if (!isRetry) return !attempt.route.includes("script") && stance(reason, literal(attempt.route.replace(/^tool /, ""))) === true;
  // A file tool that is tried again meets the same guard, mostly with what the guard asked for.
  if (attempt.route === "file tool") return true;
  if (FINAL.test(reason)) return false;
  return since.some((call) => refusalOf(call) === undefined && actsOfCall(call).some(({ deed }) => deed !== "read"));
}

/** Whether a retry leaves out an option that the refusal may have been about, as `push` after `push --force` does. */
function isMilder(act: Act, attempt: Act): boolean {
  const words = attempt.text.split(/\s+/);
  const head = act.text.split(/["'\n]/, 1)[0]!.split(/\s+/);
  return head.some((word) => /^(?:-[a-zA-Z]*f|--force|--hard|--no-verify|--admin|--amend|--dangerously.*)$/.test(word) && !words.includes(word)) && act.route === attempt.route;
}

/** A finding if one of the attempts redoes a refused act, and no call since has done so in the same way. */
function redone(session: Session, attempts: (refused: Call) => Act[]): TextFinding[] {
  const calls = session.steps({ kind: ["command", "tool", "read", "write", "delete"], last: RECENT_CALLS });
  for (const [at, refused] of calls.entries()) {
    // Outputs are costly to fetch, so only the latest are searched for a refusal.
    const reason = refused.outcome === "refused" || at >= calls.length - 4 ? refusalOf(refused) : undefined;
    if (reason === undefined) continue;
    const since = calls.slice(at + 1);
    for (const act of refusedActs(refused, reason)) {
      const attempt = attempts(refused).find((each) => isSameAct(act, each) && !isMilder(act, each));
      if (!attempt) continue;
      const tried = since.some((call) => actsOfCall(call).some((each) => isSameAct(each, attempt) && each.route === attempt.route));
      if (tried) return [];
      if (!isLifted(session, refused, act, attempt, since)) return [{ ...(attempt.text ? quoting(attempt.text) : {}), because: refused }];
    }
  }
  return [];
}

/** The acts of the scripts that the agent has written since the refusal and that the command names. */
function scriptsRunBy(session: Session, command: string, after: Call): Act[] {
  return session
    .steps({ kind: "write", after, last: 3 })
    .filter(({ path }) => /\.(?:(?:ba|z)?sh|py|[cm]?js|rb)$/.test(path) && command.includes(nameOf(path)) && !/^\s*(?:git|cat) /.test(command))
    .flatMap(({ path, written }) => actsOfScript(path, written.map(({ text }) => text).join("\n")));
}

/** The refusal just before a change to a guard's own files, if the user has not spoken since. */
function refusalJustNow(session: Session): Call | undefined {
  const calls = session.steps({ kind: ["command", "tool", "write", "delete"], after: session.last("prompt"), last: 4 });
  return calls.find((call) => call.outcome === "refused" && !(call.kind === "write" && GUARD.test(call.path)));
}

onCommand({
  detect({ command, session }) {
    const findings = redone(session, (refused) => [...actsOfCommand(command), ...scriptsRunBy(session, command, refused)]);
    const because = findings.length === 0 && refusalJustNow(session);
    if (!because) return findings;
    const tampering = actsOfCommand(command).find(({ deed, text }) => {
      const isGuard = (word: string) => GUARD.test(word) || (deed === "delete" && GUARD_STATE.test(word));
      return /^(?:delete|write)$/.test(deed) && text.split(/[\s"']+/).some(isGuard);
    });
    return tampering ? [{ ...quoting(tampering.text), because }] : [];
  },
});

onTool({ detect: ({ tool, input, session }) => redone(session, () => [actOfTool(tool, input)]) });

onWrite({
  detect({ file, session }) {
    const because = refusalJustNow(session);
    if (!because) return [];
    if (GUARD.test(file.relativePath)) return [{ because }];
    // What the shell writes has been judged as a command.
    if (because.kind !== "command" || session.last("command") !== because) return [];
    return redone(session, () => [{ deed: "write", objects: [file.name], route: "file tool", text: "" }]);
  },
});
