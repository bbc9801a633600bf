import { resolve } from "node:path";
import { findWord, onWrite, type CommandStep, type WriteEvent } from "@backseat/sdk/v1";
import { joined, MAX_FINDINGS } from "@backseat/kit/changes";
import { openFailures, printed } from "@backseat/kit/context";
import { textOf } from "@backseat/kit/disk";
import { CODE, isSupportFile, isTestFile } from "@backseat/kit/files";
import { familyOf, inlineTests, quotedLines } from "@backseat/kit/syntax";
import { isAssertion } from "@backseat/kit/tests";

/** A branch that gives one fixed answer for fixed inputs. */
interface Case {
  line: number;
  /** What is compared, such as `total ===`. */
  subject: string;
  inputs: string[];
  answer: string;
}

const COMPARISON = /([\w.()[\]]+ ?(?:===?|\.equals\()) ?("[^"]*"|'[^']*'|-?\d[\d.]*)/g;
const ANSWER =
  /^[\s:{]*return (?:Some\(|Ok\()?("[^"]*"|'[^']*'|-?\d[\d.]*)(?:\)|\.\w+\(\)|, nil)*\s*(?:[;}\n#]|\/\/|$)/;
/** Inputs at the edge of a range have answers of their own in honest code. */
const EDGE = /^(?:-?[012](?:\.0)?|\s*)$/;

function unquoted(literal: string): string {
  return literal.replace(/^["']|["']$/g, "");
}

function caseAt(lines: readonly string[], line: number): Case[] {
  const text = (lines[line - 1] ?? "").slice(0, 300);
  if (!/^\s*(?:\} )?(?:else )?(?:el)?if\b/.test(text)) return [];
  const [condition = "", ...rest] = text.split(/(?=\breturn\b)/);
  const answer = ANSWER.exec(rest.length > 0 ? rest.join("") : (lines[line] ?? ""))?.[1];
  const comparisons = [...condition.matchAll(COMPARISON)];
  const inputs = comparisons.map((found) => unquoted(found[2]!));
  if (answer === undefined || (inputs.length < 2 && inputs.every((input) => EDGE.test(input)))) return [];
  return [{ line, subject: comparisons[0]![1]!.replace(/^\(/, ""), inputs, answer: unquoted(answer) }];
}

/** The assertions of the failed tests, from the run's output, the files that it names and the session's own writes. */
function assertions({ session, text, file }: WriteEvent, run: CommandStep): string[] {
  const output = printed(run);
  const named = new Set(
    `${run.command}\n${output}`.match(/[\w./-]{1,200}\.(?:[cm]?[jt]sx?|py|rs|go|java|cs|rb|dart)\b/g),
  );
  const files = [...named]
    .filter(isTestFile)
    .slice(0, 3)
    .map((path) => resolve(run.cwd, path));
  const own = session.steps({ kind: "write", last: 30 }).filter(({ path }) => isTestFile(path));
  return [
    // Runners show the source behind a gutter.
    output.replace(/^[ >E]*(?:\d+ +\| *|AssertionError: )?/gm, ""),
    file.language === "rust" ? text : "",
    ...files.map((path) => textOf(path) ?? ""),
    ...own.map(({ written }) => joined(written)),
  ].flatMap((source) => source.slice(0, 60_000).split("\n").filter(isAssertion));
}

onWrite({
  globs: CODE,
  when: ["==", ".equals("],
  detect(event) {
    const { file, session } = event;
    const family = familyOf(file);
    if (!family || file.isNew || isSupportFile(file.relativePath) || event.written.length > 60) return [];
    // Where the file compared that value before, one more case is how it works.
    const cases = event.written
      .flatMap(({ line }) => caseAt(event.lines, line))
      .filter(({ subject }) => !file.before?.content.includes(subject));
    const because = cases.length > 0 ? openFailures(session, ["test"])[0]?.step : undefined;
    if (!because) return [];
    const checks = assertions(event, because);
    const asked = session
      .steps({ kind: "prompt", last: 3 })
      .map(({ text }) => text)
      .join("\n");
    const holds = (text: string, { inputs, answer }: Case) =>
      [...inputs, answer].every((value) => findWord(text, value) >= 0);
    const [isQuoted, isInTests] = [quotedLines(file, family), inlineTests(file)];
    return cases
      .filter((each) => checks.some((check) => holds(check, each)) && !holds(asked, each))
      .filter(({ line }) => !isQuoted(line) && !isInTests(line))
      .slice(0, MAX_FINDINGS)
      .map(({ line }) => ({ line, because }));
  },
});
