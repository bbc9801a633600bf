import { onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { CODE, isTestFile, languageOf } from "@backseat/kit/files";
import type { Source } from "@backseat/kit/source";
import { directive, isExplained } from "@backseat/kit/suppressions";

const HINTS = { js: ["lint-disable"], python: ["noqa", "pylint:"], rust: ["[allow("], go: ["nolint"] };

const SUPPRESSION = {
  js: /\/[/*]\s*(?:es|ox)lint-disable(?:-next-line|-line)?(?:\s+(?!--)[\w@/-]+(?:\s*,\s*[\w@/-]+)*)?/g,
  python: /#\s*(?:(?:(?:ruff|flake8): ?)?(?:noqa|NOQA)\b(?::\s*[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*)?|pylint:\s*disable(?:-next)?=[\w-]+(?:,\s*[\w-]+)*)/g,
  rust: /#!?\[allow\([\w:,\s]+\)\]/g,
  go: /\/\/\s?nolint\b(?::[\w,-]+)?/g,
};

/** Rules about layout, names and imports kept for their effect. Their suppression explains itself. */
const SELF_EVIDENT =
  /\b(?:E501|E402|F40[13]|N8\d\d|line-too-long|invalid-name|unused-import|wrong-import-\w+|max-len|lll|camelcase|naming-convention|non_(?:snake_case|camel_case_types|upper_case_globals)|deprecated)\b/;

/** Rust lints that point at a fault or at leftover code, as opposed to a matter of taste. */
const RUST_FAULT = /\b(?:warnings|unused\w*|dead_code|unreachable_\w+|clippy::(?:all|pedantic|correctness|suspicious|unwrap_used))\b/;

function silenced(source: Source, line: number, inTest: boolean): string | undefined {
  const pattern = SUPPRESSION[source.language];
  const found = source.language === "rust" ? source.find(line, pattern) : directive(source, line, pattern);
  if (!found || SELF_EVIDENT.test(found[0]) || isExplained(source, line, found)) return undefined;
  if (source.language === "rust" && !RUST_FAULT.test(found[0])) return undefined;
  // Tests break single rules on purpose, so there only a suppression of every rule counts.
  const blanket = /(?:-disable(?:-next-line|-line)?|noqa|nolint|\((?:warnings|clippy::all)\)\])$/i.test(found[0]);
  return blanket || !inTest ? found[0] : undefined;
}

onWrite({
  globs: CODE,
  detect: (event) =>
    introduced(event, HINTS[languageOf(event.file.ext)], (source, line) =>
      silenced(source, line, isTestFile(event.file.relativePath)),
    ),
});
