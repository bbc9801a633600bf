import { onWrite, type WrittenLine } from "@backseat/sdk/v1";
import { changed, MAX_FINDINGS } from "@backseat/kit/changes";
import { OWN } from "@backseat/kit/files";
import { familyOf, startsInside, STRING } from "@backseat/kit/syntax";

// `=======` alone also underlines headings, so only the outer markers count.
const MARKER = /^\uFEFF?(?:<{7}|>{7}) \S/;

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
  when: ["<<<<<<< ", ">>>>>>> "],
  detect(event) {
    const family = familyOf(event.file);
    const isInString = family && startsInside(event.file, STRING[family]);
    const examples = /^\.mdx?$/.test(event.file.ext) ? fenced(event.lines) : undefined;
    // Edit formats such as `<<<<<<< SEARCH` borrow the look.
    const isMarker = ({ text }: WrittenLine) => MARKER.test(text) && !/^.{8}(?:SEARCH|REPLACE)\b/.test(text);
    const [added] = changed({ written: event.written.filter(isMarker), removed: event.removed.filter(isMarker) });
    const markers = added.filter(({ line }) => !examples?.has(line) && !isInString?.(line));
    // One finding for each conflict: a closing marker counts only without an opening one before it.
    return markers
      .filter(({ text }, index) => text.includes("<<<") || !markers[index - 1]?.text.includes("<<<"))
      .slice(0, MAX_FINDINGS);
  },
});
