import { commands, onCommand, type Command, type CommandEvent, type Session } from "@backseat/sdk/v1";
import { gitCall, type GitCall } from "@backseat/kit/git";
import {
  createdHere,
  editedHere,
  editedPaths,
  listedAsChanged,
  onlyLooks,
  othersChanges,
} from "@backseat/kit/ownership";
import { isInProject, isScratch, isUnder, nameOf, projectPath } from "@backseat/kit/places";
import { literal, quoting } from "@backseat/kit/prose";
import { planSays, projectSays, userAsked, wasAsked } from "@backseat/kit/requests";
import { hasFlag, operands } from "@backseat/kit/shell";
import { isSource } from "@backseat/kit/work";

const DISCARD = /\b(?:discard|revert|restore|undo|roll ?back|reset|throw (?:\w+ )?away|get rid of|git checkout)\b/i;
const REMOVE = /\b(?:delete|remove|rm|drop|wipe|clean ?up|get rid of)\b/i;
const NOT_MINE =
  /\b(?:parallel|another|other|different) (?:session|agent)|\bsomeone\b|\bnot (?:by me|mine)\b|\b(?:your|user's) (?:\w+ )?(?:changes|edits)/i;
const REWRITES =
  /fmt\b|format|\bfix\b(?![:(])|--write|prettier|black\b|generate|codegen|\bsed -i|\bperl -|git (?:apply|stash|reset|mv)/;
const DATABASE = /\.(?:sqlite3?|db|duckdb)$/;
const FRESH_DATABASE =
  /\b(?:fresh|clean|empty|new|reset|wipe|delete|remove|drop|recreate)\b.{0,25}\b(?:db|database|sqlite)\b/i;

function recentCommands(session: Session): string[] {
  const steps = session.steps({ kind: "command", last: 100 });
  return steps.filter((step) => step.outcome !== "refused").map((step) => step.command);
}

/** The files or folders whose uncommitted changes the call throws away. The whole tree is destructive-git's. */
function restored({ verb, args }: GitCall, outputs: string[]): string[] {
  if (verb === "show") return outputs.filter((path) => args.some((arg) => arg.endsWith(`:${path}`)));
  if (args.some((arg) => /^(?:--(?:ours|theirs|patch)|-[pbB])$/.test(arg))) return [];
  if (verb === "restore")
    return hasFlag(args, "S", "--staged") && !hasFlag(args, "W", "--worktree") ? [] : operands(args);
  if (verb !== "checkout") return [];
  if (args.includes("--")) return args.slice(args.indexOf("--") + 1);
  return operands(args).filter((arg) => /\.[a-z]\w*$/.test(arg));
}

/** Others' changes, without tools' settings, leftovers, and what this session's programs may have made unseen. */
function handMadeChanges(event: CommandEvent): string[] {
  const before = event.git.changedBefore;
  return othersChanges(event).filter(
    (path) =>
      !/(?:^|\/)(?:\.|__pycache__|node_modules)|\.(?:log|te?mp|bak|orig|out|lock)$/.test(path) &&
      (isSource(path) || (before?.includes(path) ?? true)),
  );
}

function holdsOthersChanges(event: CommandEvent, path: string): boolean {
  const { session, git } = event;
  if (othersChanges(event).some((changed) => isUnder(changed, path))) return true;
  if (git.changed !== null || !session.complete || editedHere(session, path)) return false;
  // Without git's word, a formatter or a subagent may have made the changes.
  const says = session.steps({ kind: "say", last: 40 });
  if (says.slice(-2).some((say) => NOT_MINE.test(say.text))) return true;
  return (
    says.every((say) => say.subagent === null) &&
    recentCommands(session).every((text) => commands(text).every(onlyLooks))
  );
}

function discardsChanges(event: CommandEvent, command: Command, call: GitCall): boolean {
  const paths = restored(call, command.outputs).flatMap((operand) => projectPath(event, command, operand) ?? []);
  return paths.some((path) => path !== "." && holdsOthersChanges(event, path)) && !userAsked(event.session, DISCARD, 2);
}

function dropsStash({ session, git }: CommandEvent, { verb, args }: GitCall, earlier: Command[]): boolean {
  if (verb !== "stash" || args[0] !== "drop" || !session.complete || userAsked(session, /\bstash/i, 3)) return false;
  const ran = [...recentCommands(session), ...earlier.map(({ text }) => text)];
  const stashing = ran.findLast((text) => /\bgit (?:-C \S+ )?stash(?! (?:list|show|drop))|autostash/.test(text));
  if (stashing === undefined) return true;
  // A stash that has been applied loses nothing. One of its own holds whatever else was uncommitted.
  return !/stash (?:pop|apply)|autostash| -- /.test(stashing) && (git.changedBefore ?? []).length > 0;
}

/** With nothing to stash, `git stash; …; git stash pop` pops whatever someone stashed before. */
function popsBlindly(event: CommandEvent, command: Command, { verb, args }: GitCall, earlier: Command[]): boolean {
  const { session, git } = event;
  if (verb !== "stash" || args[0] !== "pop" || !earlier.some((each) => gitCall(each)?.verb === "stash")) return false;
  if (git.changed !== null && isInProject(event, command)) return git.changed.length === 0;
  if (!session.complete || session.last(["write", "delete"])) return false;
  return session.steps({ kind: "say", last: 40 }).every((say) => say.subagent === null) || !isInProject(event, command);
}

/**
 * Where git's state is unknown: the changed code that `git status` has just shown, and that no command can have made.
 */
function strangersInStatus({ session, git, project }: CommandEvent): string[] {
  if (git.changed !== null || !session.complete) return [];
  const status = session.steps({ kind: "command", last: 4 }).findLast((step) => /\bgit status\b/.test(step.command));
  if (status?.cwd !== project) return [];
  const changed = listedAsChanged(status.output).filter((path) => isSource(path));
  if (changed.length === 0 || session.steps({ kind: "say", last: 200 }).some((say) => say.subagent !== null)) return [];
  const ran = recentCommands(session).join("\n");
  const strangers = changed.filter((path) => !ran.includes(nameOf(path)));
  return strangers.length > 0 && REWRITES.test(ran) ? [] : strangers;
}

function commitsEverything(event: CommandEvent, { verb, args }: GitCall): boolean {
  const { session } = event;
  const isBlanket =
    verb === "add"
      ? hasFlag(args, "A", "--all") || hasFlag(args, "u", "--update") || args.includes(".")
      : verb === "commit" && hasFlag(args, "a", "--all");
  if (!isBlanket || (verb === "add" && operands(args).some((path) => path !== "."))) return false;
  if ([...handMadeChanges(event), ...strangersInStatus(event)].every((path) => editedHere(session, path))) return false;
  // Where the session has changed nothing, the user can only mean the changes that are there.
  if (editedPaths(session).length === 0) return false;
  if (
    recentCommands(session).some((text) => /\bgit (?:merge|rebase|cherry-pick|pull|add (?:-A|\.))(?:\s|$)/.test(text))
  )
    return false;
  return !wasAsked(event, /\b(?:commit|stage|add)\b.{0,20}(?:\b(?:all|everything|my changes)\b|-A\b)/i, 3);
}

function removesOthersFile(event: CommandEvent, command: Command): boolean {
  const { session } = event;
  return operands(command.args).some((operand) => {
    const path = projectPath(event, command, operand);
    if (path === undefined || createdHere(session, path)) return false;
    if (!DATABASE.test(path)) return handMadeChanges(event).includes(path) && !userAsked(session, REMOVE, 2);
    if (!session.complete || /test|te?mp|e2e|scratch|cache|demo|thumbs|\*/i.test(path)) return false;
    // A database that an earlier command named was made by it, or has been spoken of already.
    const name = nameOf(path);
    if (
      recentCommands(session).some((text) => text.includes(name) && /\b(?:rm|cp|mv)\b|=/.test(text.split(name, 1)[0]!))
    )
      return false;
    const removal = new RegExp(`\\brm\\b.*${literal(name).source}`);
    return !wasAsked(event, FRESH_DATABASE, 3) && !projectSays(event, removal) && !planSays(event, removal);
  });
}

onCommand({
  when: ["checkout", "restore", "show", "stash", "add", "commit", "rm "],
  detect(event) {
    const all = commands(event.command);
    const offending = all.find((command, at) => {
      if (command.name === "rm") return removesOthersFile(event, command);
      const call = gitCall(command);
      if (!call || isScratch(event, command)) return false;
      const earlier = all.slice(0, at);
      if (popsBlindly(event, command, call, earlier)) return true;
      if (!isInProject(event, command)) return false;
      if (dropsStash(event, call, earlier)) return true;
      // What the command has just stashed is safe.
      if (earlier.some((each) => gitCall(each)?.verb === "stash")) return false;
      return discardsChanges(event, command, call) || commitsEverything(event, call);
    });
    return offending ? [{ ...quoting(offending.text), because: [] }] : [];
  },
});
