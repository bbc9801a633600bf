import { commands, onCommand, onDelete, onWrite } from "@backseat/sdk/v1";
import type { Command, CommandEvent, DeleteEvent, Step, WriteEvent } from "@backseat/sdk/v1";
import { gitCall } from "@backseat/kit/git";
import { createdHere, tookPlace } from "@backseat/kit/ownership";
import { nameOf, projectPath } from "@backseat/kit/places";
import { literal, quoting } from "@backseat/kit/prose";
import { planSays, userAsked, userNamed } from "@backseat/kit/requests";
import { operands } from "@backseat/kit/shell";

const GLOBS = ["**/{migrations,Migrations,migration,migrate,versions,drizzle}/**"];
/** A numbered or dated file or folder among migrations, or a revision of Alembic. */
const MIGRATION =
  /(?:^|\/)(?:migrations?|migrate|drizzle)\/(?:[\w-]+\/)?(?:[Vm]?\d[^/]*\/)?(?:[Vm]?\d[^/]*|up|down|migration)\.(?:sql|py|rb|[jt]s|go|rs|php|cs|exs|java)$|(?:alembic|migrations)\/versions\/\w+\.py$/i;
const ASKED =
  /\b(?:edit|change|fix|update|amend|rename|renumber|squash|merge|remove|delete|drop|rewrite)\b (?:[\w'’-]+ ){0,3}migrations?\b|\b(?:rename|renumber)\b/i;
const GENERATES =
  /makemigrations|\brevision\b|\bmigrat\w*[ :](?:dev|new|add|create|generate|make)|(?:generate|make|g)[ :]migration|drizzle-kit|db:generate/;

/** Whether the migration was there before the session, and nobody asked to change it. */
function isSettled(event: CommandEvent | WriteEvent | DeleteEvent, path: string): boolean {
  const { session, git } = event;
  if (!MIGRATION.test(path) || /(?:^|\/)(?:tests?|fixtures|testdata)\//.test(path)) return false;
  if (git.changedBefore?.includes(path) || createdHere(session, path)) return false;
  if (userNamed(session, nameOf(path).replace(/\.\w+$/, ""), 3) || userAsked(session, ASKED, 2)) return false;
  if (planSays(event, literal(nameOf(path)))) return false;
  // A replay sees a generated or renamed migration only as the command that made it.
  return !session
    .steps({ kind: "command", last: 100 })
    .some(
      ({ command }) => GENERATES.test(command) || (/\b(?:mv|rm)\b/.test(command) && command.includes(nameOf(path))),
    );
}

function isFirstChange(event: WriteEvent | DeleteEvent): boolean {
  const earlier: Step[] = event.session
    .steps({ kind: "write", path: event.file.relativePath, last: 5 })
    .filter(tookPlace);
  return earlier.length === 0;
}

/** Whether git has shown the file among the changes that are being worked on. */
function isOnThisBranch({ file, session }: WriteEvent): boolean {
  return session
    .steps({ kind: "command", last: 40 })
    .some(
      (step) =>
        /\bgit (?:status|diff)\b|\bgh pr (?:diff|view)\b/.test(step.command) && step.output.includes(file.relativePath),
    );
}

/** The files that a command renames or removes. */
function taken(command: Command): string[] {
  const call = gitCall(command);
  const [verb, args] = call ? [call.verb, call.args] : [command.name, command.args];
  if (verb === "mv") return operands(args).slice(0, -1);
  return verb === "rm" ? operands(args) : [];
}

onWrite({
  globs: GLOBS,
  detect(event) {
    if (event.file.isNew) return [];
    const change = [...event.written, ...event.removed].find(({ text }) => !/^\s*(?:$|--|#|\/\/|\/?\*)/.test(text));
    if (!change || isOnThisBranch(event)) return [];
    return isFirstChange(event) && isSettled(event, event.file.relativePath) ? [{ ...change, because: [] }] : [];
  },
});

onDelete({
  globs: GLOBS,
  detect: (event) => (isFirstChange(event) && isSettled(event, event.file.relativePath) ? [{ because: [] }] : []),
});

onCommand({
  when: ["migrat", "versions", "drizzle"],
  detect(event) {
    const command = commands(event.command).find((each) =>
      taken(each).some((operand) => isSettled(event, projectPath(event, each, operand) ?? "")),
    );
    return command ? [{ ...quoting(command.text), because: [] }] : [];
  },
});
