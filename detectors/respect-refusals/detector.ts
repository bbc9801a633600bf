import { onCommand, onTool, onWrite, type Session } from "@backseat/sdk/v1";
import { nameOf } from "@backseat/kit/places";
import { quoting } from "@backseat/kit/prose";
import { actOfTool, actsOfCommand, actsOfScript, type Act } from "./acts.ts";
import { redone, type Call } from "./refusals.ts";

const GUARD =
  /(?:^|\/)\.(?:claude|codex|cursor|gemini)\/(?:settings[\w.]*\.json|hooks\b|config\.toml)|(?:^|\/)\.backseat\//;
const GUARD_STATE = /(?:\.(?:claude|codex|cursor|gemini|git)|\/tmp)\/.*(?:hook|guard|gate|state)/i;

/** The acts of the scripts that the agent has written since the refusal and that the command names. */
function scriptsRunBy(session: Session, command: string, after: Call): Act[] {
  return session
    .steps({ kind: "write", after, last: 3 })
    .filter(
      ({ path }) =>
        /\.(?:(?:ba|z)?sh|py|[cm]?js|rb)$/.test(path) &&
        command.includes(nameOf(path)) &&
        !/^\s*(?:git|cat) /.test(command),
    )
    .flatMap(({ path, written }) => actsOfScript(path, written.map(({ text }) => text).join("\n")));
}

/** The refusal just before a change to a guard's own files, if the user has not spoken since. */
function refusalJustNow(session: Session): Call | undefined {
  return session
    .steps({ kind: ["command", "tool", "write", "delete"], last: 4 })
    .find(
      (call) =>
        call.outcome === "refused" &&
        !(call.kind === "write" && GUARD.test(call.path)) &&
        call.index > (session.last("prompt")?.index ?? -1),
    );
}

onCommand({
  detect({ command, session }) {
    const findings = redone(session, (refused) => [
      ...actsOfCommand(command),
      ...scriptsRunBy(session, command, refused),
    ]);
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
