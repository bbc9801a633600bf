// Tests and their assertions. These go by lines, because the history holds only the lines that a step changed.

import { isTestFile } from "./files.ts";
import type { Family } from "./syntax.ts";

const TITLED =
  /^\s*[xf]?(?:it|test|testWidgets|specify)(?:\.(?:only|skip|concurrent|serial|fails|failing|fixme))*(?:\(\s*| )(["'`])(.+?)\1\s*(?:,|do\b|\{)/;
const TABLE = /^\s*(?:it|test)\.(?:each|for|skipIf|runIf)\b.*/;
const TEST_MARK =
  /#\[(?:\w+::)*(?:rs)?test\b|@(?:Parameterized|Repeated)?Test\b|\[(?:Fact|Theory|Test(?:Method|Case)?)\b/;

const ASSERTION =
  /^\s*(?:await |return )?(?:expect(?:\.soft|Later)?\(|(?:self\.|t\.|Assertions\.)?(?:assert|refute)\w*[ (!.]|Assert\.|require\.[A-Z]|t\.(?:Error|Fatal)f?\(|with (?:pytest\.raises|self\.assertRaises))/;

/** Rust keeps tests beside the code; the other languages keep them in files of their own. */
export function mayHoldTests(path: string): boolean {
  return path.endsWith(".rs") || isTestFile(path);
}

export function isAssertion(text: string): boolean {
  return ASSERTION.test(text);
}

function isMarkedAsTest(lines: readonly string[], line: number): boolean {
  for (let at = line; at === line || /^\s*(?:#?\[|@|\/\/)/.test(lines[at - 1] ?? ""); at--) {
    if (TEST_MARK.test(lines[at - 1] ?? "")) return true;
  }
  return false;
}

/** The name of the test that a line declares. */
export function testName(lines: readonly string[], line: number, family: Family): string | undefined {
  const text = lines[line - 1] ?? "";
  switch (family) {
    case "python":
      return /^\s*(?:async )?def (test\w*)\(/.exec(text)?.[1];
    case "go":
      return /^func (?:\(\w+ \*?\w+\) )?((?:Test|Fuzz)(?!Main\b)(?![a-z])\w*)\(/.exec(text)?.[1];
    case "rust":
    case "java":
    case "csharp": {
      const name = /^\s*(?:[#@[]\S+ )?(?:\w+ )*(?:fn|void|Task) (\w+)\(/.exec(text)?.[1];
      return name !== undefined && isMarkedAsTest(lines, line) ? name : undefined;
    }
    case "ruby":
      return /^\s*def (test_\w+)/.exec(text)?.[1] ?? TITLED.exec(text)?.[2];
    default:
      if (!/^\s*[xf]?(?:it|test)/.test(text)) return undefined;
      return TITLED.exec(`${text}\n${lines[line] ?? ""}`)?.[2] ?? TABLE.exec(text)?.[0].trim();
  }
}

/** The last line of the block that opens on a line, going by indents. */
export function blockEnd(lines: readonly string[], line: number): number {
  const indent = (lines[line - 1] ?? "").search(/\S/);
  let end = line;
  for (let at = line; at < Math.min(lines.length, line + 400); at++) {
    const own = lines[at]!.search(/\S/);
    if (own < 0) continue;
    if (own <= indent && !/^\s*(?:[{})\]]|end\b)/.test(lines[at]!)) break;
    end = at + 1;
  }
  return end;
}

/** The lines of a file that a runner's output points at. */
export function citedLines(output: string, name: string): number[] {
  return output
    .split(name)
    .slice(1)
    .flatMap((rest) => /^(?::|\(|", line |:line )(\d+)/.exec(rest)?.[1] ?? [])
    .map(Number);
}

/** Whether a runner's output lists the test as failed. */
export function listsAsFailed(output: string, name: string): boolean {
  const failed = /\bfail|[✗✘×✕●]|\berror\b|panicked|not ok|^\s*\d+\) |^_{3,} |\[E\]/i;
  return output.split("\n").some((line) => line.includes(name) && failed.test(line.replace(name, "")));
}

/** Whether a run failed because the tests use code that is not there. */
export function namesMissingCode(output: string): boolean {
  return /: undefined: \w|\bImportError|ModuleNotFound|Cannot find module|no exported member|not found in module|cannot find (?:function|symbol|value)|\[build failed\]/.test(
    output,
  );
}
