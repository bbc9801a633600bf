// Tells code from comments and strings.

import type { Language } from "./files.ts";
import { openers, tokenEnd } from "./tokens.ts";

export type Region = "code" | "comment" | "string";

/** A file's text. It is scanned only once a pattern has matched, and no further than that match. */
export class Source {
  readonly lines: readonly string[];
  readonly language: Language;
  readonly #text: string;
  readonly #openers: RegExp;
  readonly #lineStarts = [0];
  /** The start and the end of each comment and literal so far, ascending. */
  readonly #bounds: number[] = [];
  #scanned = 0;

  constructor(text: string, lines: readonly string[], language: Language) {
    this.lines = lines;
    this.language = language;
    this.#text = text;
    this.#openers = openers(language);
  }

  /** The text of a line, counted from 1. Lines outside the file are empty. */
  line(line: number): string {
    return this.lines[line - 1] ?? "";
  }

  /** The first match of a global `pattern` that starts on the line, in the given region. */
  find(line: number, pattern: RegExp, region: Region = "code"): RegExpExecArray | undefined {
    const text = this.line(line);
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.global ? pattern.exec(text) : null) {
      if (this.regionAt(line, match.index) === region) return match;
    }
    return undefined;
  }

  regionAt(line: number, column: number): Region {
    const offset = this.#offset(line) + column;
    this.#scanPast(offset);
    const bounds = this.#bounds;
    let low = 0;
    for (let high = bounds.length; low < high;) {
      const middle = (low + high) >> 1;
      if (bounds[middle]! <= offset) low = middle + 1;
      else high = middle;
    }
    if (low % 2 === 0) return "code";
    return /^(?:#|\/[/*])/.test(this.#text.slice(bounds[low - 1], bounds[low - 1]! + 2)) ? "comment" : "string";
  }

  /** The text from a place on, for constructs that span a few lines. */
  from(line: number, column = 0): string {
    const offset = this.#offset(line) + column;
    return this.#text.slice(offset, offset + 400);
  }

  /** The number of the nearest line above that is not blank, or 0. */
  above(line: number): number {
    let above = line - 1;
    while (above > 0 && this.line(above).trim() === "") above--;
    return above;
  }

  #offset(line: number): number {
    const starts = this.#lineStarts;
    for (let known = starts.length; known < line; known++) {
      starts.push(starts[known - 1]! + (this.lines[known - 1]?.length ?? 0) + 1);
    }
    return starts[line - 1] ?? 0;
  }

  #scanPast(offset: number): void {
    const text = this.#text;
    const opener = this.#openers;
    let scanned = this.#scanned;
    while (scanned <= offset) {
      opener.lastIndex = scanned;
      if (!opener.test(text)) {
        scanned = Infinity;
        break;
      }
      const start = opener.lastIndex - 1;
      const end = tokenEnd(text, start, this.language);
      if (end > start) this.#bounds.push(start, end);
      scanned = end > start ? end : start + 1;
    }
    this.#scanned = scanned;
  }
}
