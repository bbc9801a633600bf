// What people and agents write to each other.

import type { TextFinding } from "@backseat/sdk/v1";

/** Of a longer message, the start and the end are read. The middle is usually a pasted log. */
const MAX_CHARS = 24_000;

/** The sentences of a message, outside code blocks. Each occurs in `text` as it is, on one line. */
export function sentences(text: string): string[] {
  const read = text.length > MAX_CHARS ? `${text.slice(0, MAX_CHARS / 2)}\n${text.slice(-MAX_CHARS / 2)}` : text;
  return read
    .split("```")
    .filter((_, at) => at % 2 === 0)
    .flatMap((part) => part.replace(/([.!?]) /g, "$1\n").split("\n"))
    .map((sentence) => sentence.trim().slice(0, 600))
    .filter((sentence) => sentence !== "");
}

/** A finding that quotes the start of a sentence or a command. */
export function quoting(text: string): TextFinding {
  return { match: text.split("\n", 1)[0]!.slice(0, 200).trim() };
}

/** A pattern that finds `text` as it is, in any case. */
export function literal(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
}
