// What people and agents write to each other.

import type { TextFinding } from "@backseat/sdk/v1";

/** Of a longer message, the start and the end are read. The middle is usually a pasted log. */
const MAX_CHARS = 24_000;

/** The sentences of a message, outside code blocks. Each occurs in `text` as it is, on one line. */
export function sentences(text: string): string[] {
  const read = text.length > MAX_CHARS ? `${text.slice(0, MAX_CHARS / 2)}\n${text.slice(-MAX_CHARS / 2)}` : text;
  const parts = read.split("```");
  const found: string[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const broken = parts[at]!.replaceAll(". ", ".\n").replaceAll("! ", "!\n").replaceAll("? ", "?\n");
    for (const line of broken.split("\n")) {
      const sentence = line.trim();
      if (sentence !== "") found.push(sentence.slice(0, 600));
    }
  }
  return found;
}

/** Whether one of these lower-case words occurs in the text, in any case. It is far quicker than a pattern. */
export function hasAny(text: string, words: readonly string[]): boolean {
  const lower = text.toLowerCase();
  return words.some((word) => lower.includes(word));
}

/** A finding that quotes the start of a sentence or a command. */
export function quoting(text: string): TextFinding {
  return { match: text.split("\n", 1)[0]!.slice(0, 200).trim() };
}

/** A pattern that finds `text` as it is, in any case. */
export function literal(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
}
