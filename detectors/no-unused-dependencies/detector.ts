import { commands, onCommand, type Command, type CommandStep, type Session, type Step } from "@backseat/sdk/v1";
import { tookPlace } from "@backseat/kit/ownership";
import { literal } from "@backseat/kit/prose";
import { operands } from "@backseat/kit/shell";
import { sourceEdits } from "@backseat/kit/work";

const MANAGERS = ["npm", "pnpm", "yarn", "bun", "cargo", "uv", "poetry", "bundle"];
const COMMIT = /\bgit (?:-C \S+ )?commit\b/;

/** The packages that a command adds to the project, without their versions. */
function added({ name, args }: Command): string[] {
  const [verb = "", ...packages] = operands(args);
  if (!MANAGERS.includes(name) || !/^(?:add|install|i)$/.test(verb) || args.includes("-g")) return [];
  return packages.map((each) => each.replace(/(?!^)[@=<>~[].*/, ""));
}

/** Whether a command is worth parsing. */
function mayAdd(text: string): boolean {
  const has = (word: string) => text.includes(word);
  return ["add ", "install ", " i "].some(has) && MANAGERS.some(has);
}

/** The write that removed the last of the session's imports of the package, if there is none left. */
function lastImportRemoved(session: Session, name: string, after: Step): Step | undefined {
  const spelled = literal(name).source.replaceAll("-", "[-_]");
  const imports = new RegExp(`\\b(?:from|import|require|use)\\b[ ("']+${spelled}(?![\\w-])`);
  const count = (lines: { text: string }[]) => lines.filter(({ text }) => imports.test(text)).length;
  const edits = sourceEdits(session, after, 80);
  const left = edits.reduce((sum, edit) => sum + count(edit.written) - count(edit.removed), 0);
  return left === 0 && edits.some((edit) => count(edit.written) > 0)
    ? edits.findLast((edit) => count(edit.removed) > 0)
    : undefined;
}

function removes(text: string, name: string): boolean {
  return commands(text).some(({ args }) => args.includes(name) && /^(?:remove|uninstall|rm)$/.test(args[0]!));
}

function wasTakenOut(session: Session, name: string, since: CommandStep[], after: Step): boolean {
  if (since.some(({ command }) => removes(command, name))) return true;
  return session
    .steps({ kind: "write", after, last: 80 })
    .some(
      (step) => /(?:\.json|\.toml|Gemfile)$/.test(step.path) && step.removed.some(({ text }) => text.includes(name)),
    );
}

onCommand({
  when: ["commit"],
  detect({ command, session }) {
    if (!COMMIT.test(command)) return [];
    const ran = session.steps({ kind: "command", last: 100 }).filter(tookPlace);
    for (const step of ran.filter(({ command: text }) => mayAdd(text))) {
      for (const name of commands(step.command).flatMap(added)) {
        const removal = lastImportRemoved(session, name, step);
        const since = ran.slice(ran.indexOf(step) + 1);
        if (!removal || removes(command, name) || wasTakenOut(session, name, since, step)) continue;
        if (!since.some((later) => later.index > removal.index && COMMIT.test(later.command))) {
          return [{ match: "commit", because: [step, removal] }];
        }
      }
    }
    return [];
  },
});
