import { onWrite, type WriteEvent } from "@wellactually/sdk/v5";
import { introduced, type Rule } from "@backseat/kit/changes";
import { isTestFile, JS, OWN, PYTHON } from "@backseat/kit/files";
import type { Source } from "@backseat/kit/source";
import { directive, isExplained } from "@backseat/kit/suppressions";

const TYPESCRIPT = /\/[/*]+\s*@ts-(?:ignore|nocheck|expect-error)\b/g;
const PYTHON_CHECKERS = /#\s*(?:mypy:\s*ignore-errors|(?:type|pyright|ty):\s*ignore\b(?:\[[^\]]*\])?)/g;

/** An import without types, and the stand-in for one that failed, have no better spelling. */
const OPTIONAL_IMPORT = /^\s*(?:(?:from|import) |\w+ = None\s*#)/;

function suppression(source: Source, line: number): RegExpExecArray | undefined {
  return directive(source, line, source.language === "js" ? TYPESCRIPT : PYTHON_CHECKERS);
}

function silenced(event: WriteEvent): Rule {
  let onlySilences: boolean | undefined;
  return (source, line) => {
    const found = suppression(source, line);
    if (!found) return undefined;
    const [match] = found;
    // No reason is good enough for a whole file.
    if (/nocheck|ignore-errors/.test(match)) return match;
    if (isExplained(source, line, found)) return undefined;
    if (match.endsWith("@ts-ignore")) return match;
    // Tests pass wrong types on purpose, and the other forms are how they say so.
    if (isTestFile(event.file.relativePath) || OPTIONAL_IMPORT.test(found.input)) return undefined;
    if (!match.endsWith("]")) return match;
    // Naming the error is accepted practice, unless adding such comments is all that the edit did.
    onlySilences ??= !event.file.isNew && event.written.every(({ text }) => text.includes("ignore"));
    return onlySilences ? match : undefined;
  };
}

onWrite({
  globs: [JS, PYTHON, ...OWN],
  detect: (event) =>
    introduced(event, ["@ts-", "ignore"], silenced(event), (source, line) => suppression(source, line)?.[0]),
});
