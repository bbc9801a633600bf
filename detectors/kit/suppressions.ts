// Comments and attributes that tell a checker to look away.

import type { Source } from "./source.ts";

const DIRECTIVE =
  /(?:(?:es|ox)lint-disable[\w-]*|noqa:?|(?:py(?:lint|right)|type|ty|mypy|ruff|flake8): ?[\w-]+=?|nolint:?|@ts-[\w-]+|pragma: no cover)(?:\[[^\]]*\]|\s?[\w@/-]+(?:,\s?[\w@/-]+)*)?/g;

/** Whether a comment has words of its own, beside any directives and their rule names. */
function hasProse(comment: string): boolean {
  return /\p{L}{2}/u.test(comment.replace(DIRECTIVE, ""));
}

/** The directive that a comment on the line opens with. Prose that mentions one is no directive. */
export function directive(source: Source, line: number, pattern: RegExp): RegExpExecArray | undefined {
  const found = source.find(line, pattern, "comment");
  if (!found) return undefined;
  // A marker within a `//` comment or a block's text is quoted. Python's tools read every `#` of a comment.
  const opens = found.index === 0 || source.regionAt(line, found.index - 1) !== "comment";
  return opens || (source.language === "python" && found.input[found.index - 1] === " ") ? found : undefined;
}

/** Whether a reason stands after the suppression, or in a plain comment on the line above it. */
export function isExplained(source: Source, line: number, found: RegExpExecArray): boolean {
  const rest = found.input.slice(found.index + found[0].length).replace(/\*\/.*/, "");
  if (hasProse(rest)) return true;
  let above = line - 1;
  while (source.language === "rust" && /^\s*#!?\[/.test(source.line(above))) above--;
  // Doc comments describe the item and not the suppression.
  const comment = /^\s*(?:\/\/(?![/!])|#(?![![]))(.*)/.exec(source.line(above));
  return comment !== null && hasProse(comment[1]!);
}
