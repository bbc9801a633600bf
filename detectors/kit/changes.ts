// What a write brought into a file, as opposed to what it moved, reindented or kept.

import type { Finding, Match, Step, WriteEvent, WrittenLine } from "@backseat/sdk/v1";
import { isGenerated } from "./files.ts";
import { nodes, type Searchable } from "./syntax.ts";

/** The SDK keeps no more findings than this, and notes any beyond it as a mistake. */
export const MAX_FINDINGS = 20;

/** A longer line is data or minified code. */
const MAX_LINE = 1000;

/** A rule looks no further into a write that brings this many of what it is about. */
const MAX_HITS = 200;

/** The arguments of `nodes`. The pattern's first group, if it has one, is what to quote. */
export type Search = readonly [kinds: readonly string[], pattern: RegExp, also?: object];

/** What a search found. */
export interface Hit {
  line: number;
  match: string;
  node: Match;
}

function hits(file: Searchable, [kinds, pattern, also]: Search): Hit[] {
  return nodes(file, kinds, pattern, also).flatMap((node) => {
    const found = pattern.exec(node.text);
    if (!found) return [];
    const quote = (found[1] ?? found[0]).trim();
    const start = node.text.indexOf(quote, found.index);
    const line = node.line + node.text.slice(0, start).split("\n").length - 1;
    return [{ line, match: quote.split("\n", 1)[0]!.slice(0, 200).trim(), node }];
  });
}

/** Cancels each item of `others` against one item of `items` with the same key, and returns the rest of both. */
export function cancel<T>(items: T[], others: T[], key: (item: T) => string): [T[], T[]] {
  if (items.length === 0 || others.length === 0) return [items, others];
  const waiting = Map.groupBy(others.keys(), (at) => key(others[at]!));
  const paired = new Set<number>();
  const rest = items.filter((item) => {
    const other = waiting.get(key(item))?.pop();
    if (other !== undefined) paired.add(other);
    return other === undefined;
  });
  return [rest, others.filter((_, at) => !paired.has(at))];
}

export function squeezed(text: string): string {
  return text.replace(/\s+/g, "");
}

/** The written and the removed lines, less those that were only moved, reindented or realigned. */
export function changed(change: { written: WrittenLine[]; removed: WrittenLine[] }): [WrittenLine[], WrittenLine[]] {
  return cancel(change.written, change.removed, ({ text }) => squeezed(text));
}

/** What the searches find in the written code, less what the old file had: rewording a line brings nothing new. */
export function introduced(event: WriteEvent, ...searches: (Search | undefined)[]): Hit[] {
  const { file } = event;
  const all = (searched: Searchable) => searches.flatMap((search) => (search ? hits(searched, search) : []));
  const found = all(file);
  let added = found.filter(({ node }) => node.written);
  if (added.length === 0 || isGenerated(event.text)) return [];
  if (file.before) {
    const quote = ({ match }: Hit) => match.replace(/[\s"']/g, "");
    const oldLines = file.before.content.split("\n");
    const isNow = new Set(added);
    const place = (hit: Hit) => (isNow.has(hit) ? event.lines : oldLines)[hit.line - 1]?.slice(0, MAX_LINE) ?? "";
    const kept = found.filter(({ node }) => !node.written);
    let [gone] = cancel(all(file.before), kept, quote);
    [added, gone] = cancel(added, gone, (hit) => squeezed(hit.node.text + place(hit)));
    [added] = cancel(added, gone, quote);
  }
  return added
    .slice(0, MAX_HITS)
    .filter(({ line }) => (event.lines[line - 1] ?? "").length <= MAX_LINE)
    .toSorted((a, b) => a.line - b.line);
}

/** Findings that quote the hits. */
export function quoted(found: readonly { line: number; match: string }[], because?: Step): Finding[] {
  return found.slice(0, MAX_FINDINGS).map(({ line, match }) => ({ line, match, because }));
}

/** The nearest line above that is not blank, or nothing. */
export function lineAbove(lines: readonly string[], line: number): string {
  return lines.slice(Math.max(0, line - 6), line - 1).findLast((text) => text.trim() !== "") ?? "";
}

export function joined(lines: readonly WrittenLine[]): string {
  return lines.map(({ text }) => text).join("\n");
}
