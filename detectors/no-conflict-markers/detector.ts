import { onWrite } from "@backseat/sdk/v1";
import { MAX_FINDINGS } from "@backseat/kit/changes";
import { OWN } from "@backseat/kit/files";
import { writtenWith } from "@backseat/kit/search";
import { familyOf, startsInside, STRING } from "@backseat/kit/syntax";

// `=======` alone also underlines headings, so only the outer markers count.
// Edit formats such as `<<<<<<< SEARCH` borrow the look.
const MARKER = /^\uFEFF?(?:<{7}|>{7}) (?!SEARCH\b|REPLACE\b)\S/;
const HINTS = ["<<<<<<< ", ">>>>>>> "];

/** The lines inside fenced code blocks, where a document shows what a conflict looks like. */
function fenced(lines: string[]): Set<number> {
  const inside = new Set<number>();
  let open = false;
  lines.forEach((text, index) => {
    if (/^\s*(?:```|~~~)/.test(text)) open = !open;
    else if (open) inside.add(index + 1);
  });
  return inside;
}

onWrite({
  globs: [...OWN, "!*.{diff,patch,snap,rej,orig}"],
  when: HINTS,
  detect(event) {
    const family = familyOf(event.file);
    const isInString = family && startsInside(event.file, STRING[family]);
    const examples = /^\.mdx?$/.test(event.file.ext) ? fenced(event.lines) : undefined;
    const added = writtenWith(event, HINTS, (text) => MARKER.test(text));
    const markers = added.filter(({ line }) => !examples?.has(line) && !isInString?.(line));
    // One finding for each conflict: a closing marker counts only without an opening one before it.
    return markers
      .filter(({ text }, index) => text.includes("<<<") || !markers[index - 1]?.text.includes("<<<"))
      .slice(0, MAX_FINDINGS);
  },
});
