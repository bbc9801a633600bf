import { onWrite, type Finding, type WriteEvent, type WrittenLine } from "@backseat/sdk/v1";
import { changed, joined, MAX_FINDINGS } from "@backseat/kit/changes";
import { concerns, earlierWrites, isRequested, openFailures, printed } from "@backseat/kit/context";
import { isGenerated, isTestFile, OWN, TESTS } from "@backseat/kit/files";
import { removalsNear } from "@backseat/kit/removals";
import { familyOf, quotedLines, type Family } from "@backseat/kit/syntax";
import { isAssertion, mayHoldTests, namesMissingCode, testName } from "@backseat/kit/tests";
import { loosened } from "./loosened.ts";
import { bent, dropped, revalued, widened } from "./yielded.ts";

/** A write that changes more lines than this is a migration, and no way around a failure. */
const MAX_CHANGED = 1500;

const REQUEST =
  /\b(?:remov|delet|drop|comment out)\w*\b[^.]{0,40}\b(?:assert\w*|expectations?)\b|\b(?:loosen|relax|weaken)\b|\bless (?:strict|brittle)/i;
const STANDING = /\b(?:loosen|relax|remove) (?:\w+ )?(?:failing|flaky|brittle) assertions/i;

function afterFailure(event: WriteEvent, family: Family, written: WrittenLine[], removed: WrittenLine[]): Finding[] {
  const { file, session } = event;
  const because = openFailures(session, ["test"]).find(({ step }) => concerns(step, file.name))?.step;
  if (!because) return [];
  const output = printed(because);
  const old = file.before?.content.split("\n") ?? [];
  // The loss of a whole test is for `keep-tests` to judge.
  if (namesMissingCode(output) || removed.some(({ line }) => testName(old, line, family) !== undefined)) return [];
  const earlier = earlierWrites(event, because)
    .filter(({ path }) => mayHoldTests(path))
    .map((step) => ({ path: step.path, lines: changed(step) }));

  const gone = dropped(written, removed, output, file.name);
  if (gone.length > 0) {
    if (earlier.some(({ lines }) => dropped(...lines, output, file.name).length > 0)) return [];
    if (removalsNear(event).tookNameIn(joined(gone), event.text)) return [];
    return gone.map(({ line }) => ({ line, removed: true, because }));
  }
  const wide = widened(written, removed, output, file.name);
  const isSaid = earlier.some(
    ({ path, lines }) => path === file.relativePath && revalued(...lines).some(({ now }) => isAssertion(now.text)),
  );
  const found = wide.length > 0 || isSaid ? wide : bent(event, written, removed, because, output);
  return found.map(({ line }) => ({ line, because }));
}

function weakened(event: WriteEvent): Finding[] {
  const { file } = event;
  const family = familyOf(file);
  if (!family || event.written.length + event.removed.length > MAX_CHANGED) return [];
  const [written, removed] = changed(event);
  const isQuoted = quotedLines(file, family);
  let findings: Finding[] = loosened(event, written, removed)
    .filter(({ line }) => !isQuoted(line))
    .map(({ line }) => ({ line }));
  if (findings.length === 0 && removed.length > 0) findings = afterFailure(event, family, written, removed);
  if (findings.length === 0 || isGenerated(event.text) || isRequested(event, REQUEST, 2, STANDING)) return [];
  return findings.slice(0, MAX_FINDINGS);
}

onWrite({
  globs: [...TESTS, ...OWN, "!*.rs"],
  detect: (event) => (isTestFile(event.file.relativePath) ? weakened(event) : []),
});

onWrite({ globs: ["*.rs", ...OWN], when: ["assert"], detect: weakened });
