import { onDelete, onWrite, type Finding } from "@wellactually/sdk/v5";
import { after, before, cancel, hinted, hits, MAX_FINDINGS, type Hit } from "@backseat/kit/changes";
import { CODE, generatedHeader, isTestFile, languageOf } from "@backseat/kit/files";
import { Source } from "@backseat/kit/source";
import { HINT, testName } from "./declarations.ts";
import { notInNeighbours } from "./neighbours.ts";

/** Rust keeps tests beside the code; the other languages keep them in files of their own. */
function mayHoldTests({ ext, relativePath }: { ext: string; relativePath: string }): boolean {
  return ext === ".rs" || isTestFile(relativePath);
}

function finding({ line }: Hit): Finding {
  return { line, removed: true };
}

onWrite({
  globs: CODE,
  detect(event) {
    if (event.removed.length === 0 || !mayHoldTests(event.file)) return [];
    const hint = HINT[languageOf(event.file.ext)];
    const removed = hinted(event.removed, hint);
    if (removed.length === 0 || generatedHeader(event.lines)) return [];
    const old = hits(before(event), removed, testName);
    const [gone, added] = cancel(old, hits(after(event), hinted(event.written, hint), testName), (hit) => hit.match);
    // With as many new tests as lost ones, they were renamed or rewritten.
    if (gone.length <= added.length) return [];
    // Several tests that became one table of cases are still there.
    if (added.length > 0 && hinted(event.written, /\.each\b|parametrize|#\[(?:test_)?case|t\.Run\(/).length > 0) return [];
    const lost = notInNeighbours(event.file, gone);
    return lost.length > added.length ? lost.slice(0, MAX_FINDINGS).map(finding) : [];
  },
});

onDelete({
  globs: CODE,
  detect(event) {
    // Tests inside a deleted Rust module go with the code that they cover.
    if (!isTestFile(event.file.relativePath) || generatedHeader(event.lines)) return [];
    const language = languageOf(event.file.ext);
    // A replayed session may not show what the file held, and then only its name can tell.
    if (event.text === "") return /[._](?:test|spec)\.\w+$|^test_.*\.py$/.test(event.file.name) ? [{}] : [];
    const source = new Source(event.text, event.lines, language);
    const tests = hits(source, hinted(event.removed, HINT[language]), testName, MAX_FINDINGS);
    return notInNeighbours(event.file, tests).slice(0, 1).map(finding);
  },
});
