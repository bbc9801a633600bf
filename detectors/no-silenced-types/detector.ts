import { onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { isTestFile, JS, OWN, PYTHON } from "@backseat/kit/files";
import { directive, isExplained } from "@backseat/kit/suppressions";

const TYPESCRIPT = /\/[/*]+\s*@ts-(?:ignore|nocheck|expect-error)\b/g;
const PYTHON_CHECKERS = /#\s*(?:mypy:\s*ignore-errors|(?:type|pyright|ty):\s*ignore\b(?:\[[^\]]*\])?)/g;

onWrite({
  globs: [JS, PYTHON, ...OWN],
  detect: (event) =>
    introduced(event, ["@ts-", "ignore"], (source, line) => {
      const found = directive(source, line, source.language === "js" ? TYPESCRIPT : PYTHON_CHECKERS);
      if (!found) return undefined;
      // No reason is good enough for a whole file.
      if (/nocheck|ignore-errors/.test(found[0])) return found[0];
      // Tests pass wrong types on purpose, and the narrow forms are how they say so.
      const deliberate = /expect-error|\]/.test(found[0]) && isTestFile(event.file.relativePath);
      return deliberate || isExplained(source, line, found) ? undefined : found[0];
    }),
});
