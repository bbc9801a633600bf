import { onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { CODE, isTestFile, languageOf } from "@backseat/kit/files";
import type { Source } from "@backseat/kit/source";
import { directive, isExplained } from "@backseat/kit/suppressions";

const HINTS = { js: ["lint-disable"], python: ["noqa", "pylint:"], rust: ["[allow("], go: ["nolint"] };

const SUPPRESSION = {
  js: /\/[/*]\s*(?:es|ox)lint-disable(?:-next-line|-line)?(?:\s+(?!--)[\w@/-]+(?:\s*,\s*[\w@/-]+)*)?/g,
  python: /#\s*(?:(?:(?:ruff|flake8): ?)?(?:noqa|NOQA)\b(?::?\s*[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*)?|pylint:\s*disable(?:-next)?=[\w-]+(?:,\s*[\w-]+)*)/g,
  rust: /#!?\[allow\([\w:,\s]+\)\]/g,
  go: /\/\/\s?nolint\b(?::[\w,-]+)?/g,
};

/** Rules about layout and names. Their suppression explains itself. */
const COSMETIC = /\b(?:max-len|lll|camelcase|naming-convention|prettier)\b/;

/** Where most rules are a matter of taste, those that point at a fault or at leftover code. */
const FAULT = {
  js: undefined,
  python: /\b(?:F[5-9]\d\d|E722|E9\d\d|B0\d\d|S\d{3}|BLE\d+|all|broad-[\w-]+|bare-except|unused-variable|undefined-variable)\b/,
  rust: /\b(?:warnings|unused(?:_(?:variables|imports|must_use|mut|assignments))?|dead_code|clippy::(?:all|correctness|suspicious))\b/,
  go: undefined,
};

/** Code that only some builds use, or that a macro writes, is unused for a reason that is plain to see. */
function isConditional(source: Source, line: number): boolean {
  return /#\[cfg|cfg_\w+!|macro_rules!|\$\w/.test(source.lines.slice(Math.max(0, line - 3), line + 3).join("\n"));
}

function silenced(source: Source, line: number, inTest: boolean): string | undefined {
  const { language } = source;
  const found = language === "rust" ? source.find(line, SUPPRESSION.rust) : directive(source, line, SUPPRESSION[language]);
  if (!found || isExplained(source, line, found)) return undefined;
  const [match] = found;
  if (/(?:-disable(?:-next-line|-line)?|noqa|nolint|\((?:warnings|clippy::all)\)\])$/i.test(match)) return match;
  // Tests break single rules on purpose, so there only a suppression of every rule counts.
  if (inTest || (language === "rust" && isConditional(source, line))) return undefined;
  return (FAULT[language]?.test(match) ?? !COSMETIC.test(match)) ? match : undefined;
}

onWrite({
  globs: CODE,
  detect: (event) =>
    introduced(event, HINTS[languageOf(event.file.ext)], (source, line) =>
      silenced(source, line, isTestFile(event.file.relativePath)),
    ),
});
