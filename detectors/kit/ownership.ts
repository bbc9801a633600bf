// Whose work a file is. Paths are relative to the project.

import { commands, type Command, type Git, type Session, type Step } from "@backseat/sdk/v1";
import { isUnder, nameOf } from "./places.ts";

const RECENT_WRITES = 300;
const RECENT_COMMANDS = 150;

/** Whether a write or a delete took place, or may have. */
export function tookPlace({ outcome }: { outcome: string }): boolean {
  return outcome === "ok" || outcome === "unknown";
}

/** The files that a command fills from scratch, as typed. */
function filled({ name, args, outputs, text }: Command): string[] {
  if (name === "touch" || (name === "tee" && !args.includes("-a"))) return args;
  if (name === "cp") return args.slice(-1);
  return text.includes(">>") ? [] : outputs;
}

/** The recent commands whose text has the file's name. A replay sees many of the shell's writes only as these. */
function commandsNaming(session: Session, path: string): { step: Step; command: Command }[] {
  const name = nameOf(path);
  return session
    .steps({ kind: "command", last: RECENT_COMMANDS })
    .filter((step) => step.outcome !== "refused" && step.command.includes(name))
    .flatMap((step) => commands(step.command).map((command) => ({ step, command })));
}

function isSameFile(typed: string, path: string): boolean {
  const spelled = typed.replaceAll("\\", "/").replace(/^\.\//, "");
  return `/${path}`.endsWith(`/${spelled}`) || spelled.endsWith(`/${path}`);
}

/** Whether this session made the file. */
export function createdHere(session: Session, path: string): boolean {
  const first = session.steps({ kind: ["read", "write", "delete"], path, last: RECENT_WRITES }).find(tookPlace);
  if (first?.kind === "write" && first.isNew) return true;
  return commandsNaming(session, path).some(
    ({ step, command }) =>
      (first === undefined || step.index < first.index) && filled(command).some((typed) => isSameFile(typed, path)),
  );
}

/** The files that this session has lately written or deleted. */
export function editedPaths(session: Session): string[] {
  const steps = session.steps({ kind: ["write", "delete"], last: RECENT_WRITES });
  return [...new Set(steps.filter(tookPlace).map((step) => step.path))];
}

/** Whether this session wrote or deleted the file, or anything in the folder. */
export function editedHere(session: Session, path: string): boolean {
  if (session.steps({ kind: ["write", "delete"], path, last: 20 }).some(tookPlace)) return true;
  if (editedPaths(session).some((edited) => isUnder(edited, path))) return true;
  return commandsNaming(session, path).some(({ command }) => {
    const inPlace = /^(?:sed|perl)$/.test(command.name) && command.args.some((arg) => /^-\w*i/.test(arg));
    const targets = inPlace ? command.args : [...filled(command), ...command.outputs];
    return targets.some((typed) => isSameFile(typed, path));
  });
}

/** Whether this session wrote that line into the file, before the step if one is given. Indents do not count. */
export function wroteLine(session: Session, path: string, text: string, before?: Step): boolean {
  const wanted = text.trim();
  return session
    .steps({ kind: "write", path, before, last: 50 })
    .some((step) => tookPlace(step) && step.written.some((line) => line.text.trim() === wanted));
}

/** The changed files that `git status` lists, in its long or its short form. Untracked files are left out. */
export function listedAsChanged(output: string): string[] {
  const rows = output.matchAll(/^(?:\s+(?:modified|new file|deleted): +| ?[MAD][MD ]? )(\S+)\s*$/gm);
  return Array.from(rows, (row) => row[1]!);
}

/** What a `git status` showed before the session had changed anything. */
function changedAtFirstLook(session: Session, project: string | null): string[] {
  if (!session.complete) return [];
  const steps = session.steps({ kind: ["command", "write", "delete", "say"], last: 400 });
  for (const step of steps.length < 400 ? steps : []) {
    if (step.kind === "write" || step.kind === "delete" || step.subagent !== null) break;
    if (step.kind !== "command") continue;
    if (step.cwd === project && /\bgit status\b/.test(step.command) && !/\bcd /.test(step.command)) {
      return listedAsChanged(step.output);
    }
    if (!commands(step.command).every(onlyLooks)) break;
  }
  return [];
}

/** Whether the command changes nothing. */
export function onlyLooks({ name, args, outputs }: Command): boolean {
  if (outputs.some((path) => path !== "/dev/null")) return false;
  if (name === "git")
    return args.some((arg) => /^(?:status|log|diff|show|blame|grep|ls-files|rev-parse|--show-current)$/.test(arg));
  if (name === "gh") return /^(?:view|list|diff|checks|status)$/.test(args[1] ?? "");
  if (name === "sed") return args[0] === "-n";
  if (name === "find") return !args.includes("-delete");
  return /^(?:|cd|ls|pwd|cat|head|tail|wc|echo|printf|grep|rg|which|sort|uniq|cut|jq|tree|stat|file|nl|true|test|\[)$/.test(
    name,
  );
}

/** The files known to hold uncommitted changes that this session did not make. It may have added its own to them. */
export function othersChanges(event: { session: Session; git: Git; project: string | null }): string[] {
  const { session, git } = event;
  const before = git.changedBefore ?? changedAtFirstLook(session, event.project);
  const now = git.changed;
  if (now === null) {
    const commits = session.steps({ kind: "command", last: RECENT_COMMANDS });
    return before.length > 0 && commits.some((step) => /\bgit (?:commit|stash)\b/.test(step.command)) ? [] : before;
  }
  const earlier = new Set(before);
  const writes = session.steps({ kind: ["write", "delete"], last: RECENT_WRITES });
  const edited = new Set(writes.filter(tookPlace).map((step) => step.path));
  const knowsEveryEdit = session.complete && writes.length < RECENT_WRITES;
  return now.filter((path) => earlier.has(path) || (knowsEveryEdit && !edited.has(path)));
}
