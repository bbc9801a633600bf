// Searching any file, however large. Building its lines, or trying a pattern at every place, would take too long.

import { lineAt, type WriteEvent, type WrittenLine } from "@backseat/sdk/v1";
import { joined } from "./changes.ts";

/** A hint that is on more lines than this is the file's subject, and the rest of them are passed over. */
const MAX_LINES_PER_HINT = 1500;
const MAX_FOUND = 200;
const LARGE = 100_000;

/** The written lines that hold one of the lower-case `hints`, in any case, and that `isWanted` takes. */
export function writtenWith(
  event: WriteEvent,
  hints: readonly string[],
  isWanted: (text: string) => boolean,
): WrittenLine[] {
  // With no old content, all of a large file counts as written.
  const isWhole = event.file.before === null && event.text.length > LARGE;
  const text = isWhole ? event.text : joined(event.written);
  // Only this letter gets longer in lower case, which would shift every offset after it.
  const lower = (text.includes("İ") ? text.replaceAll("İ", "i") : text).toLowerCase();
  const starts = new Map<number, string>();
  for (const hint of hints) {
    for (let at = lower.indexOf(hint), count = 0; at >= 0 && count < MAX_LINES_PER_HINT; count++) {
      const start = lower.lastIndexOf("\n", at) + 1;
      const end = lower.indexOf("\n", at);
      const line = text.slice(start, end < 0 ? undefined : end);
      if (isWanted(line)) starts.set(start, line);
      at = end < 0 ? -1 : lower.indexOf(hint, end);
    }
  }
  return [...starts]
    .toSorted(([a], [b]) => a - b)
    .slice(0, MAX_FOUND)
    .map(([start, line]) => {
      const number = lineAt(text, start);
      return { line: isWhole ? number : event.written[number - 1]!.line, text: line };
    });
}
