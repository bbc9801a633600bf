import { onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { isTestFile, JS, OWN, PYTHON } from "@backseat/kit/files";
import { directive, isExplained } from "@backseat/kit/suppressions";

const TYPESCRIPT = /\/[/*]+\s*@ts-(?:ignore|nocheck|expect-error)\b/g;
const PYTHON_CHECKERS = /#\s*(?:mypy:\s*ignore-errors|(?:type|pyright|ty):\s*ignore\b(?:\[[^\]]*\])?)/g;

/** An import without types, and the stand-in for one that failed, have no better spelling. */
const OPTIONAL_IMPORT = /^\s*(?:(?:from|import) |\w+ = None\s*#)/;

onWrite({
  globs: [JS, PYTHON, ...OWN],
  detect(event) {
    let onlySilences: boolean | undefined;
    return introduced(event, ["@ts-", "ignore"], (source, line) => {
      const found = directive(source, line, source.language === "js" ? TYPESCRIPT : PYTHON_CHECKERS);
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
    });
  },
});
