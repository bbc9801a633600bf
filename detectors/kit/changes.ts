// What a write brought into a file, as opposed to what it moved, reindented or kept.

import type { Finding, WriteEvent, WrittenLine } from "@wellactually/sdk/v5";
import { generatedHeader, languageOf } from "./files.ts";
import { Source } from "./source.ts";

/** The SDK keeps no more findings than this, and notes any beyond it as a mistake. */
export const MAX_FINDINGS = 20;

/** A longer line is data or minified code. */
const MAX_LINE = 1000;

/** Returns the offending text on a line, if there is any. */
export type Rule = (source: Source, line: number) => string | undefined;

export interface Hit extends WrittenLine {
  match: string;
}

export function after(event: WriteEvent): Source {
  return new Source(event.text, event.lines, languageOf(event.file.ext));
}

/** The file as it was: the lines that stayed, with the removed ones back in their places. */
export function before(event: WriteEvent): Source {
  const lines: string[] = [];
  let next = 0;
  let written = 0;
  const keepUntil = (length: number) => {
    while (lines.length < length && next < event.lines.length) {
      if (event.written[written]?.line === next + 1) written++;
      else lines.push(event.lines[next]!);
      next++;
    }
  };
  for (const { line, text } of event.removed) {
    keepUntil(line - 1);
    while (lines.length < line - 1) lines.push("");
    lines.push(text);
  }
  keepUntil(Infinity);
  return new Source(lines.join("\n"), lines, languageOf(event.file.ext));
}

/** The lines worth a closer look. `hint` is not global. */
export function hinted(lines: readonly WrittenLine[], hint: RegExp): WrittenLine[] {
  return lines.filter(({ text }) => text.length <= MAX_LINE && hint.test(text));
}

export function hits(source: Source, lines: readonly WrittenLine[], rule: Rule, limit = Infinity): Hit[] {
  const found: Hit[] = [];
  for (const { line, text } of lines) {
    const match = rule(source, line)?.trim().slice(0, 200).trimEnd();
    if (match && found.push({ line, text, match }) >= limit) break;
  }
  return found;
}

/** Cancels each item of `others` against one item of `items` with the same key, and returns the rest of both. */
export function cancel<T>(items: T[], others: T[], key: (item: T) => string): [T[], T[]] {
  const waiting = Map.groupBy(others.toReversed(), key);
  const rest = items.filter((item) => waiting.get(key(item))?.pop() === undefined);
  return [rest, [...waiting.values()].flat()];
}

/**
 * The written lines that break `rule`, less those that the removed lines account for: moving, reindenting or rewording
 * a line that broke it already brings nothing new. `rule` sees only lines that match the cheap `hint`.
 */
export function introduced(event: WriteEvent, hint: RegExp, rule: Rule): Finding[] {
  const written = hinted(event.written, hint);
  if (written.length === 0 || generatedHeader(event.lines)) return [];
  const removed = hinted(event.removed, hint);
  let added = hits(after(event), written, rule, removed.length + MAX_FINDINGS);
  if (added.length > 0 && removed.length > 0) {
    const [changed, gone] = cancel(added, hits(before(event), removed, rule), (hit) => hit.text.trim());
    [added] = cancel(changed, gone, (hit) => hit.match.replace(/[\s"']/g, ""));
  }
  return added.slice(0, MAX_FINDINGS).map(({ line, match }) => ({ line, match }));
}
