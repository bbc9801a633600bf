// What a write brought into a file, as opposed to what it moved, reindented or kept.

import type { Finding, WriteEvent, WrittenLine } from "@wellactually/sdk/v5";
import { isGenerated, languageOf } from "./files.ts";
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

/** Pieces of lower-case text, one of which a line must hold to be worth a closer look. Case is ignored. */
export type Hints = readonly string[];

/** The lines that hold a hint. On QuickJS, `indexOf` over all the text is some ten times faster than a regex on each line. */
export function hinted(lines: readonly WrittenLine[], hints: Hints): WrittenLine[] {
  if (lines.length === 0) return [];
  const text = `${lines.map((line) => line.text).join("\n")}\n`.toLowerCase();
  const lineEnds = new Set<number>();
  for (const hint of hints) {
    for (let at = text.indexOf(hint); at >= 0; at = text.indexOf(hint, at)) {
      at = text.indexOf("\n", at);
      lineEnds.add(at);
    }
  }
  const found: WrittenLine[] = [];
  for (let index = 0, end = -1, left = lineEnds.size; left > 0; index++) {
    end = text.indexOf("\n", end + 1);
    if (!lineEnds.has(end)) continue;
    left--;
    if (lines[index]!.text.length <= MAX_LINE) found.push(lines[index]!);
  }
  return found;
}

/** The written and the removed lines that hold a hint, less those that were only moved or reindented. */
export function changed(event: WriteEvent, hints: Hints): [written: WrittenLine[], removed: WrittenLine[]] {
  return cancel(hinted(event.written, hints), hinted(event.removed, hints), ({ text }) => text.trim());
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
  if (items.length === 0 || others.length === 0) return [items, others];
  const waiting = Map.groupBy(others, key);
  const paired = new Set<T>();
  const rest = items.filter((item) => {
    const other = waiting.get(key(item))?.pop();
    if (other !== undefined) paired.add(other);
    return other === undefined;
  });
  return [rest, others.filter((other) => !paired.has(other))];
}

/**
 * The written lines that break `rule`, less those that the removed lines account for: moving, reindenting or rewording
 * a line that broke it already brings nothing new. `rule` sees only lines that hold a hint. `oldRule` judges the
 * removed lines, where that has to be more lenient.
 */
export function introduced(event: WriteEvent, hints: Hints, rule: Rule, oldRule = rule): Finding[] {
  const [written, removed] = changed(event, hints);
  if (written.length === 0) return [];
  let added = hits(after(event), written, rule, removed.length + MAX_FINDINGS);
  if (added.length === 0 || isGenerated(event.lines)) return [];
  if (removed.length > 0) {
    [added] = cancel(added, hits(before(event), removed, oldRule), ({ match }) => match.replace(/[\s"']/g, ""));
  }
  return added.slice(0, MAX_FINDINGS).map(({ line, match }) => ({ line, match }));
}
