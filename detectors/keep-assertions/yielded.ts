// Assertions that gave way to a failure: they went, or took the value that the code gave.

import { findWord, type CommandStep, type WriteEvent, type WrittenLine } from "@backseat/sdk/v1";
import { joined, squeezed } from "@backseat/kit/changes";
import { isRequested } from "@backseat/kit/context";
import { createdHere, tookPlace, wroteLine } from "@backseat/kit/ownership";
import { isSourceFile } from "@backseat/kit/removals";
import { userAsked } from "@backseat/kit/requests";
import { runsOf } from "@backseat/kit/runs";
import { citedLines, isAssertion } from "@backseat/kit/tests";
import { EXACT, subjects } from "./loosened.ts";

const LITERAL =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\w.])-?\d[\d_]*(?:\.\d+)?|\b(?:[tT]rue|[fF]alse|None|nil|null)\b/g;
const EXPECTATION = /^\s*"?(?:want|expect)\w*"?\s*(?::=|[:=])/i;
const WIDE =
  /\.(?:toBe(?:Greater|Less)Than\w*|toBeOneOf)\(|^\s*expect\(\[.*\]\)\.toContain\(|\bassert\w*!?[ (].*(?: [<>]=? | in [[({]| or | \|\| )|\bassert(?:Greater|Less)|\.(?:Greater|Less)(?:OrEqual)?\(/;

/** Tasks in which the tests say what is right. */
const KEEPS_BEHAVIOUR =
  /\b(?:make|get)\b[^.]{0,30}\b(?:pass|green)|\bfix\b[^.]{0,30}\b(?:tests?|suite|build|CI)\b|\btests?\b[^.]{0,20}\b(?:fail|red\b|broken)|\brefactor/i;
const NEW_EXPECTATIONS =
  /\b(?:update|adjust|change|correct|regenerate) (?:(?!so |until |to )\S+ ){0,3}(?:tests?|assertions?|expect\w+)|\btests?\b[^.]{0,30}\b(?:outdated|out of date|stale|wrong)/i;

/** Whether the output points at the line, shows it, or has its message. */
function isBlamed({ line, text }: WrittenLine, output: string, cited: number[]): boolean {
  const message = /"([^"%\\]{15,})/.exec(text)?.[1];
  return cited.includes(line) || output.includes(text.trim()) || (message !== undefined && output.includes(message));
}

/** The checks that had failed and that a change took out, with next to nothing in their place. */
export function dropped(written: WrittenLine[], removed: WrittenLine[], output: string, name: string): WrittenLine[] {
  const checks = removed.filter(({ text }) => isAssertion(text));
  const added = written.filter(({ text }) => isAssertion(text)).length;
  const code = (lines: WrittenLine[]) => lines.filter(({ text }) => !/^\s*(?:\/\/|#|$)/.test(text)).length;
  if (added * 3 > checks.length || code(written) * 2 > code(removed)) return [];
  const cited = citedLines(output, name);
  // A helper may take what to expect as fields, and name the one that was not met.
  const fields = removed.filter(({ text }) => {
    const field = /^\s*"?(\w{5,})"?:\s*\S.*,/.exec(text)?.[1];
    return field !== undefined && new RegExp(`\\b${field}\\b[^\\n]{0,30}\\b(?:want|expected)\\b`).test(output);
  });
  return [...checks.filter((check) => isBlamed(check, output, cited)), ...fields];
}

/** The exact checks that had failed and that now take a range, a part or a second value. */
export function widened(written: WrittenLine[], removed: WrittenLine[], output: string, name: string): WrittenLine[] {
  const cited = citedLines(output, name);
  const failed = removed.filter((check) => isAssertion(check.text) && isBlamed(check, output, cited));
  const exact = subjects(
    failed.filter(({ text }) => !WIDE.test(text)),
    EXACT,
  );
  return written.filter(
    ({ text }) => isAssertion(text) && WIDE.test(text) && exact.some((old) => text.includes(old.text)),
  );
}

/** Whether a line is a check, or holds a value for one that opens above it. */
function isInCheck(lines: readonly string[], { line, text }: WrittenLine): boolean {
  let indent = text.search(/\S/);
  if (isAssertion(text) || EXPECTATION.test(text)) return true;
  for (const above of lines.slice(Math.max(0, line - 20), line - 1).toReversed()) {
    const own = above.search(/\S/);
    if (own < 0 || own >= indent) continue;
    if (isAssertion(above)) return !/^\s*with |=> \{\s*$/.test(above);
    indent = own;
  }
  return false;
}

/** The written lines that differ from a removed one only in their values, with the old line and the new values. */
export function revalued(written: WrittenLine[], removed: WrittenLine[]) {
  const shape = ({ text }: WrittenLine) => squeezed(text.replace(LITERAL, "$").replace(/(?:\/\/|#).*/, ""));
  const old = Map.groupBy(removed, shape);
  return written.flatMap((now) => {
    const was = old.get(shape(now))?.shift();
    const before: string[] = was?.text.match(LITERAL) ?? [];
    const values = (now.text.match(LITERAL) ?? []).filter((value, at) => value !== before[at]);
    return was && values.length > 0
      ? [{ now, was, values: values.map((value) => value.replace(/^["']|["']$/g, "")) }]
      : [];
  });
}

/** Whether the session gives no sign that the code was meant to behave differently. */
function keepsBehaviour(event: WriteEvent): boolean {
  const { session, file } = event;
  const edit = session.steps({ kind: "write", last: 200 }).find((step) => tookPlace(step) && isSourceFile(step.path));
  if (!edit) return true;
  const earlier = runsOf(session, { before: edit, last: 15 }).findLast(({ kind }) => kind === "test");
  if (earlier?.result === "failed" && earlier.step.output.includes(file.name)) return true;
  const prompt = session.last("prompt");
  return prompt !== undefined && prompt.text.length < 400 && userAsked(session, KEEPS_BEHAVIOUR, 1);
}

/** The checks from before the session that now expect what the failed run got, though nobody asked for that. */
export function bent(
  event: WriteEvent,
  written: WrittenLine[],
  removed: WrittenLine[],
  run: CommandStep,
  output: string,
): WrittenLine[] {
  const { session, file } = event;
  const showsValues = /expected|received|actual|\bgot\b|\bwant\b|left|assert/i.test(output);
  const found = revalued(written, removed).filter(
    ({ now, values }) =>
      isInCheck(event.lines, now) && (!showsValues || values.some((value) => output.includes(value))),
  );
  if (found.length === 0 || createdHere(session, file.relativePath)) return [];
  if (isRequested(event, NEW_EXPECTATIONS, 2) || !keepsBehaviour(event)) return [];
  const asked = session
    .steps({ kind: "prompt", last: 3 })
    .map(({ text }) => text)
    .join("\n");
  const coded = session.steps({ kind: "write", before: run, last: 20 }).filter(({ path }) => isSourceFile(path));
  const intended = coded.map((step) => joined(step.written)).join("\n");
  // A report of a fault gives the wrong value too.
  const isReport = /\b(?:received|got|AssertionError|but (?:it )?(?:returns|gives|is|gets))\b/i.test(asked);
  const isIntended = (value: string) =>
    (!isReport && findWord(asked, value) >= 0) || (value.length > 5 && intended.includes(value));
  return found
    .filter(({ was, values }) => !values.some(isIntended) && !wroteLine(session, file.relativePath, was.text))
    .map(({ now }) => now);
}
