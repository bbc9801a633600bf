import { matchesGlobs, onWrite } from "@wellactually/sdk/v5";
import { after, MAX_FINDINGS } from "@backseat/kit/changes";
import { CODE, OWN } from "@backseat/kit/files";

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
  detect(event) {
    if (!event.text.includes("<<<<<<< ") && !event.text.includes(">>>>>>> ")) return [];
    const source = matchesGlobs(event.file.name, CODE) ? after(event) : undefined;
    const examples = /^\.mdx?$/.test(event.file.ext) ? fenced(event.lines) : undefined;
    // Edit formats such as `<<<<<<< SEARCH` borrow the look.
    const markers = event.written.filter(
      ({ line, text }) =>
        MARKER.test(text) &&
        !/^.{8}(?:SEARCH|REPLACE)\b/.test(text) &&
        !examples?.has(line) &&
        source?.regionAt(line, 0) !== "string",
    );
    // One finding for each conflict: a closing marker counts only without an opening one before it.
    return markers
      .filter(({ text }, index) => text.includes("<<<") || !markers[index - 1]?.text.includes("<<<"))
      .slice(0, MAX_FINDINGS);
  },
});
