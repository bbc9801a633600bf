// Which tests a change took away, going by the file alone.

import type { DeleteEvent, WriteEvent, WrittenLine } from "@backseat/sdk/v1";
import { cancel, joined } from "@backseat/kit/changes";
import { quotedLines, type Family, type Searchable } from "@backseat/kit/syntax";
import { blockEnd, testName } from "@backseat/kit/tests";

export interface Test {
  name: string;
  line: number;
  endLine: number;
  text: string;
}

/** No more tests of one file are traced. */
const MAX_TESTS = 60;
const TABLE = /\.each|parametrize|#\[(?:test_)?case|t\.Run\(|\[\]struct|ParameterizedTest|\[Theory|\[TestCase/;

/** The tests that are declared on some of a file's lines. */
function testsOn(
  some: readonly WrittenLine[],
  lines: readonly string[],
  file: Searchable,
  family: Family,
): Omit<Test, "endLine" | "text">[] {
  const isQuoted = quotedLines(file, family);
  return some.flatMap(({ line, text }) => {
    const name = /it|[tT]est|fn |void |Task |specify|Fuzz/.test(text) ? testName(lines, line, family) : undefined;
    return name === undefined || isQuoted(line) ? [] : [{ name, line }];
  });
}

function withBodies(tests: Omit<Test, "endLine" | "text">[], lines: readonly string[]): Test[] {
  return tests.slice(0, MAX_TESTS).map(({ name, line }) => {
    const endLine = blockEnd(lines, line);
    return { name, line, endLine, text: lines.slice(line - 1, endLine).join("\n") };
  });
}

/** The words of a test's name and first lines. */
function words({ text }: Test): Set<string> {
  return new Set(
    text
      .split("\n", 3)
      .join(" ")
      .match(/[A-Z]?[a-z]+|\d+/g),
  );
}

/** The lost tests that are left when each new test is taken for the successor of the one most like it. */
function withoutSuccessor(lost: Test[], added: Test[]): Test[] {
  if (lost.length <= added.length) return [];
  const left = new Map(lost.map((test) => [test, words(test)]));
  for (const test of added) {
    const own = [...words(test)];
    const scored = Array.from(left, ([other, its]) => ({
      other,
      likeness: own.filter((word) => its.has(word)).length / (own.length + its.size),
    }));
    left.delete(scored.reduce((best, each) => (each.likeness > best.likeness ? each : best)).other);
  }
  return [...left.keys()];
}

/** The tests that a write removed, less those that it renamed, regrouped or turned into a table. */
export function removedTests(event: WriteEvent, family: Family): Test[] {
  const { before } = event.file;
  if (!before || event.removed.length === 0) return [];
  const old = before.content.split("\n");
  const removed = testsOn(event.removed, old, before, family);
  if (removed.length === 0) return [];
  const [gone, added] = cancel(removed, testsOn(event.written, event.lines, event.file, family), ({ name }) => name);
  const written = joined(event.written);
  if (added.length > 0 && TABLE.test(written)) return [];
  // A test that became a group keeps its name, and one that a stray replacement garbled keeps its body.
  const groups = Array.from(written.matchAll(/\b(?:describe|context|group)[( ]["'`](.+)["'`]/g), (found) => found[1]);
  const lines = new Set(event.removed.map(({ line }) => line));
  const lost = withBodies(gone, old).filter(
    ({ name, line, endLine }) =>
      !groups.includes(name) && (endLine - line < 3 || lines.has(line + 1) || lines.has(line + 2)),
  );
  return withoutSuccessor(lost, withBodies(added, event.lines));
}

export function deletedTests(event: DeleteEvent, family: Family): Test[] {
  return withBodies(testsOn(event.removed, event.lines, event.file, family), event.lines);
}

/** The lines that open new block comments around tests, whose own lines the edit did not touch. */
export function commentedOut(event: WriteEvent, family: Family): WrittenLine[] {
  const openers = event.file.isNew ? [] : event.written.filter(({ text }) => /^\s*(?:\/\*|=begin)\s*$/.test(text));
  if (openers.length === 0) return [];
  const written = new Set(event.written.map(({ line }) => line));
  // The test comes right after the opener, or after its attributes.
  const hides = (line: number) => !written.has(line) && testName(event.lines, line, family) !== undefined;
  return openers.filter(({ line }) => hides(line + 1) || hides(line + 2));
}
