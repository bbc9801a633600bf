// Comments and attributes that tell a checker to look away.

import type { WriteEvent } from "@backseat/sdk/v1";
import { squeezed, type Hit } from "./changes.ts";
import { isRequested } from "./context.ts";
import { literal } from "./prose.ts";

const DIRECTIVE =
  /(?:(?:es|ox)lint-disable[\w-]*|biome-ignore|noqa:?|(?:py(?:lint|right)|type|ty|mypy|ruff|flake8|rubocop): ?[\w-]+=?|nolint:?|@ts-[\w-]+|pragma: no cover)(?:\[[^\]]*\]|\s?[\w@/-]+(?:,\s?[\w@/-]+)*)?/g;

/** A file with this many of the same suppression has made it a convention. */
const HABIT = 3;

/** The reason that stands after a suppression, or in a plain comment on the line above it; else nothing. */
export function reasonFor({ lines }: WriteEvent, { line, match, node }: Hit): string {
  const text = lines[line - 1] ?? "";
  const rest = text.slice(text.indexOf(match) + match.length).replace(/\*\/.*/, "");
  let above = line - 1;
  while (/^\s*(?:#!?\[|@\w)/.test(lines[above - 1] ?? "")) above--;
  // Doc comments describe the item and not the suppression.
  const comment = /^\s*(?:\/\/(?![/!])|#(?![![]|pragma))(.*)/.exec(lines[above - 1] ?? "")?.[1] ?? "";
  // After an attribute, the line may go on with code.
  const stated = /\b(?:reason|Justification) = "(.*)/.exec(node.text)?.[1] ?? /\/\/(.*)/.exec(rest)?.[1] ?? "";
  const beside = node.kind.endsWith("comment") ? rest : stated;
  const words = `${beside} ${comment}`.replace(DIRECTIVE, "");
  return /\p{L}{2}/u.test(words) ? words : "";
}

/** Whether the file did the same throughout before this write. */
export function isHabit({ file }: WriteEvent, { match }: Hit): boolean {
  return squeezed(file.before?.content ?? "").split(squeezed(match), HABIT + 1).length > HABIT;
}

/** Words that ask for a checker to be silenced. */
const REQUEST =
  /\b(?:suppress|silence|disable|ignore|turn off|exclude)\b[^.]{0,40}\b(?:lint\w*|warnings?|rules?|errors?|checks?)\b|\b(?:add|use|put|with|just)\b[^.]{0,20}(?:nolint|noqa|lint-disable|biome-ignore|@ts-|type: ignore|as any\b|#\[allow)|\bcast\b[^.]{0,30}\bto `?any\b/i;

/** Whether that was asked for, or the project's instructions name this very suppression. */
export function maySilence(event: WriteEvent, { match }: Hit): boolean {
  return isRequested(event, REQUEST, 2, new RegExp(`${literal(match.replace(/^[/*#\s]+/, "")).source}(?![\\w:-])`));
}
