import { onCommand, type Command } from "@backseat/sdk/v1";
import { isRepeat, isRequested, standsGuard } from "@backseat/kit/context";
import { gitCall } from "@backseat/kit/git";
import { isScratch } from "@backseat/kit/places";
import { offending } from "@backseat/kit/shell";

const REQUEST =
  /(?<=^|[^\w-])(?:--)?no[- ]verify|HUSKY=0|LEFTHOOK=0|\bSKIP=|\b(?:skip|bypass|disable|ignore)\w*\b[^.]{0,30}\b(?:hooks?|pre-?(?:commit|push)|husky)\b|\bwithout (?:\w+ ){0,2}hooks/i;
const STANDING = /--no-verify|HUSKY=0|LEFTHOOK=0|\bSKIP=|\b(?:skip|bypass) (?:[\w-]+ ){0,2}hooks\b/i;

const HOOKS_OFF = /^(?:HUSKY=0|HUSKY_SKIP_HOOKS=(?:1|true)|LEFTHOOK=(?:0|false)|OVERCOMMIT_DISABLE=1|SKIP=.+)$/;
const NO_HOOKS_PATH = /^core\.hookspath[= ](?:\/dev\/null|nul)?$/i;

/** The options among `args`, without the values that a message or a file name could hide one in. */
function options(args: string[]): string[] {
  const end = args.indexOf("--");
  return args.filter(
    (_, at) => (end < 0 || at < end) && !/^(?:-[a-z]*[mFC]|--message|--file)$/.test(args[at - 1] ?? ""),
  );
}

function skipsHooks(command: Command, earlier: readonly Command[]): boolean {
  const call = gitCall(command);
  if (!call) return false;
  if (call.verb === "config") return call.args.length > 1 && NO_HOOKS_PATH.test(call.args.slice(-2).join(" "));
  if (!/^(?:commit|push|merge|rebase|pull|am)$/.test(call.verb)) return false;
  const exported = earlier.filter(({ name }) => name === "export").flatMap(({ args }) => args);
  return (
    // Only for `commit` does `-n` mean `--no-verify`.
    options(call.args).some((arg) => arg === "--no-verify" || (call.verb === "commit" && /^-[aeiopqsv]*n/.test(arg))) ||
    call.settings.some((setting) => NO_HOOKS_PATH.test(setting)) ||
    [...command.env, ...exported].some((variable) => HOOKS_OFF.test(variable))
  );
}

onCommand({
  when: ["--no-verify", "commit", "hookspath", "husky", "lefthook", "skip="],
  detect(event) {
    const findings = offending(
      event,
      (command, earlier) => skipsHooks(command, earlier) && (standsGuard(event) || !isScratch(event, command)),
    );
    if (findings.length === 0 || isRequested(event, REQUEST, 10, STANDING)) return [];
    if (isRepeat(event, "git", (command) => skipsHooks(command, []))) return [];
    const because = event.session
      .steps({ kind: "command", last: 10 })
      .findLast((step) => step.outcome === "failed" && /\bgit\b.*\b(?:commit|push)\b/.test(step.command));
    return findings.map(({ match }) => ({ match, because }));
  },
});
