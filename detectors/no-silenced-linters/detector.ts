import { lineAt, onWrite, type WriteEvent } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { CODE, isSupportFile, languageOf } from "@backseat/kit/files";
import type { Source } from "@backseat/kit/source";
import { directive, isExplained } from "@backseat/kit/suppressions";

const HINTS = { js: ["lint-disable"], python: ["noqa", "pylint:"], rust: ["[allow("], go: ["nolint"] };

const SUPPRESSION = {
  js: /\/[/*]\s*(?:es|ox)lint-disable(?:-next-line|-line)?(?:\s+(?!--)[\w@/-]+(?:\s*,\s*[\w@/-]+)*)?/g,
  python:
    /#\s*(?:(?:(?:ruff|flake8): ?)?(?:noqa|NOQA)\b(?::?\s*[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*)?|pylint:\s*disable(?:-next)?=[\w-]+(?:,\s*[\w-]+)*)/g,
  rust: /#!?\[allow\([\w:,\s]+\)\]/g,
  go: /\/\/\s?nolint\b(?::[\w,-]+)?/g,
};

/** The rules that point at a fault or at leftover code. Suppressing a rule of taste, by its name, explains itself. */
const FAULT = {
  js: /\b(?:no-(?:explicit-any|unused-vars|undef|empty|console|debugger|eval|floating-promises|unsafe-(?:argument|assignment|call|member-access|return))|ban-ts-comment|exhaustive-deps|rules-of-hooks)(?![\w-])/,
  python:
    /\b(?:F[5-9]\d\d|E722|E9\d\d|B0\d\d|S\d{3}|BLE\d+|all|broad-[\w-]+|bare-except|unused-variable|undefined-variable)\b/,
  rust: /\b(?:warnings|unused(?:_(?:variables|imports|must_use|mut|assignments))?|dead_code|clippy::(?:all|correctness|suspicious))\b/,
  go: /\b(?:all|errcheck|gosec|govet|staticcheck|ineffassign|unused|bodyclose)\b/,
};

/** Code that only some builds use, that a macro writes or that is deprecated is unused for a reason that is plain to see. */
function explainsItself(source: Source, line: number): boolean {
  return /#\[(?:cfg|deprecated)|cfg_\w+!|macro_rules!|\$\w/.test(
    source.lines.slice(Math.max(0, line - 3), line + 3).join("\n"),
  );
}

function suppression(source: Source, line: number): RegExpExecArray | undefined {
  const pattern = SUPPRESSION[source.language];
  return source.language === "rust" ? source.find(line, pattern) : directive(source, line, pattern);
}

function silenced(source: Source, line: number, testsFrom: number): string | undefined {
  const { language } = source;
  const found = suppression(source, line);
  if (!found || isExplained(source, line, found)) return undefined;
  const [match] = found;
  if (/(?:-disable(?:-next-line|-line)?|noqa|nolint|\((?:warnings|clippy::all)\)\])$/i.test(match)) return match;
  // Tests break single rules on purpose, so there only a suppression of every rule counts.
  if (line >= testsFrom || (language === "rust" && explainsItself(source, line))) return undefined;
  return FAULT[language].test(match) ? match : undefined;
}

/** The line at which a file's tests begin. */
function firstTestLine({ file, text }: WriteEvent): number {
  if (isSupportFile(file.relativePath)) return 1;
  const module = file.ext === ".rs" ? text.indexOf("\nmod tests {") : -1;
  return module < 0 ? Infinity : lineAt(text, module + 1);
}

onWrite({
  globs: CODE,
  detect(event) {
    let testsFrom: number | undefined;
    return introduced(
      event,
      HINTS[languageOf(event.file.ext)],
      (source, line) => silenced(source, line, (testsFrom ??= firstTestLine(event))),
      (source, line) => suppression(source, line)?.[0],
    );
  },
});
