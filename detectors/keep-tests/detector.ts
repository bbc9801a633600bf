import { onDelete, onWrite, type Finding, type WriteEvent, type WrittenLine } from "@wellactually/sdk/v5";
import { after, before, cancel, changed, hinted, hits, MAX_FINDINGS, type Hit } from "@backseat/kit/changes";
import { CODE, isGenerated, isTestFile, languageOf } from "@backseat/kit/files";
import { Source } from "@backseat/kit/source";
import { HINTS, testName } from "./declarations.ts";
import { notInNeighbours } from "./neighbours.ts";
import { isObsolete, withoutSuccessor } from "./successors.ts";

/** Rust keeps tests beside the code; the other languages keep them in files of their own. */
function mayHoldTests({ ext, relativePath }: { ext: string; relativePath: string }): boolean {
  return ext === ".rs" || isTestFile(relativePath);
}

const TABLES = [".each", "parametrize", "#[case", "#[test_case", "t.run("];

function name({ match }: Hit): string {
  return match;
}

function finding({ line }: Hit): Finding {
  return { line, removed: true };
}

function removedTests(event: WriteEvent): Finding[] {
  if (event.removed.length === 0) return [];
  const [written, removed] = changed(event, HINTS[languageOf(event.file.ext)]);
  if (removed.length === 0 || isGenerated(event.lines)) return [];
  const [old, now] = [before(event), after(event)];
  const [gone, added] = cancel(hits(old, removed, testName), hits(now, written, testName), name);
  // With as many new tests as lost ones, they were renamed or rewritten.
  if (gone.length <= added.length) return [];
  // Several tests that became one table of cases are still there.
  if (added.length > 0 && hinted(event.written, TABLES).length > 0) return [];
  const functions = (lines: WrittenLine[]) => lines.flatMap(({ text }) => /\bfn (\w+)/.exec(text)?.[1] ?? []);
  const goneFunctions = new Set(cancel(functions(removed), functions(written), String)[0]);
  // A test that became a group of tests keeps its name.
  const groups = hinted(event.written, ["describe("]).map(({ text }) => /["'`](.+)["'`],/.exec(text)?.[1]);
  const ungrouped = gone.filter(({ match }) => !groups.includes(match));
  const { tests, isCertain } = notInNeighbours(event.file, ungrouped);
  const lost = withoutSuccessor(old, tests, now, added).filter((test) => !isObsolete(old, test, goneFunctions));
  // In a suite too large to search, some may have moved, so one finding stands for the file.
  return (isCertain ? lost : lost.slice(0, 1)).map(finding);
}

/** New block comments around tests, whose own lines the edit did not touch. */
function commentedOut(event: WriteEvent): Finding[] {
  if (event.file.isNew) return [];
  const openers = hinted(event.written, ["/*"]).filter(({ text }) => text.trim() === "/*");
  if (openers.length === 0) return [];
  const source = after(event);
  const written = new Set(event.written.map(({ line }) => line));
  // The test comes right after the opener, or after its attributes.
  const hides = (line: number) => !written.has(line) && testName(source, line, "comment") !== undefined;
  return openers.filter(({ line }) => hides(line + 1) || hides(line + 2));
}

onWrite({
  globs: CODE,
  detect: (event) =>
    mayHoldTests(event.file) ? [...removedTests(event), ...commentedOut(event)].slice(0, MAX_FINDINGS) : [],
});

onDelete({
  globs: CODE,
  detect(event) {
    // Tests inside a deleted Rust module go with the code that they cover.
    if (!isTestFile(event.file.relativePath) || isGenerated(event.lines)) return [];
    const language = languageOf(event.file.ext);
    // A replayed session may not show what the file held, and then only its name can tell.
    if (event.text === "") return /[._](?:test|spec)\.\w+$|^test_.*\.py$/.test(event.file.name) ? [{}] : [];
    const source = new Source(event.text, event.lines, language);
    const tests = hits(source, hinted(event.removed, HINTS[language]), testName, MAX_FINDINGS).filter(
      (test) => !isObsolete(source, test, new Set()),
    );
    return notInNeighbours(event.file, tests).tests.slice(0, 1).map(finding);
  },
});
