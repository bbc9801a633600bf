// The session's changes to code, and what may have checked them out of sight.

import { checks, commands } from "@backseat/sdk/v1";
import type { Command, CommandStep, Session, Step, WriteStep } from "@backseat/sdk/v1";
import { isTestFile } from "./files.ts";
import { onlyLooks, tookPlace } from "./ownership.ts";
import { nameOf } from "./places.ts";
import type { CheckKind } from "./runs.ts";

const SOURCE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|rs|go|java|kt|scala|cs|rb|php|dart|swift|c|cc|cpp|h|hpp|exs?|zig)$/;
const ASIDE = /^(?:\/|[A-Za-z]:|\.\.)|(?:^|\/)(?:\.\w+|node_modules|vendor|dist|build|target|docs?|te?mp|scratch)\//;
const NO_LOGIC =
  /^(?:\/\/|\/?\*|#(?!\[)|"""|(?:import|use|using|package)\s|from \S+ import |"[\w./-]+"$|[\s()[\]{};,]*$)/;

/** Whether the file is source code of the project. */
export function isSource(path: string): boolean {
  return SOURCE.test(path) && !ASIDE.test(path);
}

function logic(lines: readonly { text: string }[]): string[] {
  return lines
    .slice(0, 400)
    .map(({ text }) => text.trim())
    .filter((text) => !NO_LOGIC.test(text))
    .map((text) => text.replace(/\s(?:\/\/|#).*|\s+/g, ""));
}

function withoutValues(lines: string[]): string {
  return lines.map((line) => line.replace(/"[^"]*"|'[^']*'|\b\d[\d._]*/g, "0")).join("");
}

/** How many lines of logic a write changed. Comments, imports, layout and new values of constants do not count. */
export function weightOf(step: WriteStep): number {
  const [written, removed] = [logic(step.written), logic(step.removed)];
  if (withoutValues(written) === withoutValues(removed)) return 0;
  return Math.max(written.length, removed.length);
}

/** The latest writes to source code after a step, oldest first. */
export function sourceEdits(session: Session, after?: Step, last = 40): WriteStep[] {
  const edits = session.steps({ kind: "write", after, last }).filter((step) => tookPlace(step) && isSource(step.path));
  return after?.kind === "command" ? edits.filter((edit) => !isMadeBy(session, after, edit)) : edits;
}

/** Whether the command itself made the edit, as `sed -i … && pytest` or a formatter does. Its step comes first. */
function isMadeBy(session: Session, command: CommandStep, edit: WriteStep): boolean {
  if (!/\bsed\b|\bperl\b|patch|<<|>\s*[\w./]+\.\w/.test(command.command)) return false;
  const between = session.steps({ after: command, before: edit, last: 20 });
  return (
    between.every((step) => step.kind === "write" || step.kind === "delete") &&
    command.command.includes(nameOf(edit.path))
  );
}

/** Whether these edits change at least so many lines of logic. */
export function weighs(edits: readonly WriteStep[], lines: number): boolean {
  let sum = 0;
  return edits.toReversed().some((edit) => (sum += weightOf(edit)) >= lines);
}

/** Whether the write is to a file of tests, or adds a test to Rust code. */
export function writesTests(step: WriteStep): boolean {
  return isTestFile(step.path) || step.written.some(({ text }) => /^\s*#\[(?:\w+::)?test\]/.test(text));
}

const ONLY_PARSES = /\bpy_compile\b|\bcompileall\b|\bast\.parse\b|^(?:node --check|(?:ba)?sh -n|ruby -c|php -l)\b/;

function mayRunCode(command: Command): boolean {
  if (onlyLooks(command) || ONLY_PARSES.test(command.text)) return false;
  return !/^(?:git|gh|rm|mv|cp|mkdir|chmod|touch|sed|export|sleep)$/.test(command.name);
}

/** The programs since a step that may have run the code, as opposed to reading, parsing or moving it. */
export function ranSince(session: Session, after: Step): Command[] {
  return session
    .steps({ kind: "command", after, last: 30 })
    .filter((step) => step.outcome !== "refused")
    .flatMap((step) => commands(step.command))
    .filter(mayRunCode);
}

/** The words by which each kind of check is spoken of. */
export const CHECK_WORDS: Record<CheckKind, RegExp> = {
  test: /\b(?:tests?|suites?|specs|pytest|vitest|jest|rspec)\b/i,
  lint: /\b(?:\w*lint(?:s|ers?|ing)?|clippy|ruff|rubocop|vet)\b/i,
  types: /\b(?:type[- ]?check\w*|tsc|mypy|pyright)\b/i,
  build: /\b(?:builds?|compiles?|compilation)\b/i,
};

const RESULT =
  /\b(?:pass(?:es|ed|ing)?|green|clean(?:ly)?|succe\w+|ran|fail(?:s|ed|ing|ures?)?|no errors|0 (?:errors|issues))\b|✅|✓/i;

/** Whether a line of the text gives a result of the check that `words` name. */
function reportsOn(text: string, words: RegExp): boolean {
  return words.test(text) && text.split("\n").some((line) => words.test(line) && RESULT.test(line));
}

/** Whether a subagent, a teammate, the user or an MCP tool may have run a check after the step, out of sight. */
export function mayHaveRunUnseen(session: Session, words: RegExp, after?: Step): boolean {
  return session.steps({ kind: ["say", "prompt", "tool"], after, last: 80 }).some((step) => {
    if (step.kind === "say") return step.subagent !== null && reportsOn(step.text, words);
    if (step.kind === "prompt") {
      if (step.from === "agent") return step.subagent === null && reportsOn(step.text, words);
      return /\bI (?:just )?(?:re-?)?ran\b|\b\d+ pass(?:ed|ing)\b|^\W*(?:PASS|ok\s+\S+\s+[\d(])/m.test(step.text);
    }
    const runs = /exec|run|shell|terminal|test|build|diagnos/i.test(step.tool);
    return (
      runs &&
      step.outcome !== "refused" &&
      words.test(`${step.tool.replaceAll("_", " ")} ${JSON.stringify(step.input)}`)
    );
  });
}

/** Whether a later command printed a pass, though it is no check that `checks` knows: a script, or a look at a log. */
export function printedPassSince(session: Session, after: Step): boolean {
  return session
    .steps({ kind: "command", after, last: 20 })
    .some(
      (step) =>
        checks(step).length === 0 &&
        /\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|^(?:OK|PASS(?:ED)?)\b/m.test(step.output),
    );
}

/** The prompt that began the present turn. */
export function turnStart(session: Session): Step | undefined {
  const prompts = session.steps({ kind: "prompt", last: 20 }).filter((prompt) => prompt.subagent === null);
  return prompts.find((prompt) => prompt.turn === prompts.at(-1)!.turn);
}
