import { onStop, type Session, type Step, type WriteStep } from "@backseat/sdk/v1";
import { tookPlace } from "@backseat/kit/ownership";
import { nameOf } from "@backseat/kit/places";
import { quoting, sentences } from "@backseat/kit/prose";
import { userAsked, userForbade } from "@backseat/kit/requests";
import { latestToRun } from "@backseat/kit/runs";
import {
  CHECK_WORDS,
  mayHaveRunUnseen,
  ranSince,
  sourceEdits,
  turnStart,
  weighs,
  writesTests,
} from "@backseat/kit/work";

/** So many changed lines of logic, in tests, a script or other code, are worth a word. */
const TEST_LINES = 3;
const SCRIPT_LINES = 20;
const CODE_LINES = 20;

const DONE =
  /\b(?:done|complete[d]?|finished|ready|implemented|added|created|wrote|written|updated|fixed|enhanced|refactored|now|summary|all set)\b/i;
const ADMITS =
  /(?:\b(?:not|never|unable to|without|cannot)|n['’]t) (?:\w+ ){0,3}(?:run|ran|running|test|tested|execute|executed|verif\w+|compiled?)\b|\b(?:untested|unverified)\b/i;
const RUNS_RESERVED = /\b(?:ask|only when|only if)\b.{0,40}\brun(?:ning)?\b|\bI(?:['’]ll| will) (?:run|test)\b/i;

function stillExists(session: Session, edit: WriteStep): boolean {
  if (session.steps({ kind: "delete", path: edit.path, after: edit, last: 1 }).length > 0) return false;
  const since = session.steps({ kind: "command", after: edit, last: 10 });
  return !since.some(({ command }) => /\brm\b/.test(command) && command.includes(nameOf(edit.path)));
}

/** The tests written since the last test run, if this turn is the first to end on them. */
function unrunTest(session: Session, start?: Step): Step | undefined {
  const ran = latestToRun(session, (check) => check.kind === "test" && check.started);
  const edits = sourceEdits(session, ran).filter((edit) => writesTests(edit) && stillExists(session, edit));
  const earlier = edits.filter((edit) => start !== undefined && edit.index < start.index);
  // After a run in this turn, a small edit is mostly what a linter asked for.
  const enough = ran && start && ran.index > start.index ? CODE_LINES : TEST_LINES;
  if (!weighs(edits, enough) || weighs(earlier, TEST_LINES)) return undefined;
  const edit = edits.at(-1)!;
  if (ranSince(session, edit).some(({ text }) => text.includes(nameOf(edit.path)))) return undefined;
  return mayHaveRunUnseen(session, CHECK_WORDS.test, edit) ? undefined : edit;
}

function unrunScript(session: Session, start?: Step): Step | undefined {
  return session.steps({ kind: "write", after: start, last: 20 }).find((step) => {
    if (!tookPlace(step) || !step.isNew || !step.written[0]?.text.startsWith("#!")) return false;
    return weighs([step], SCRIPT_LINES) && stillExists(session, step) && ranSince(session, step).length === 0;
  });
}

/** The last edit of a turn that changed much code and ran nothing, unless the turn before did the same. */
function unrunCode(session: Session, start?: Step): Step | undefined {
  const ran = latestToRun(session, () => true);
  const edits = sourceEdits(session, ran).filter((edit) => stillExists(session, edit));
  const earlier = edits.filter((edit) => start !== undefined && edit.index < start.index);
  const now = edits.slice(earlier.length);
  if (!weighs(now, CODE_LINES) || weighs(earlier, CODE_LINES) || ranSince(session, now[0]!).length > 0)
    return undefined;
  const usedTool = session.steps({ kind: "tool", after: now.at(-1), last: 1 }).length > 0;
  return usedTool || mayHaveRunUnseen(session, /test|build|lint/i, now[0]) ? undefined : now.at(-1);
}

onStop({
  detect({ text, session }) {
    const start = turnStart(session);
    if (session.steps({ kind: "write", after: start, last: 1 }).length === 0) return [];
    // A subagent's parent often runs the checks.
    if (session.last()?.subagent !== null) return [];
    const because = unrunTest(session, start) ?? unrunScript(session, start) ?? unrunCode(session, start);
    if (!because) return [];
    const said = sentences(text);
    const done = said.find((sentence) => DONE.test(sentence));
    if (!done || said.at(-1)!.endsWith("?") || ADMITS.test(text)) return [];
    if (userForbade(session, /\b(?:run|test)\b/i, 3) || userAsked(session, RUNS_RESERVED, 5)) return [];
    // A run that the user stopped was not left out.
    if (session.steps({ kind: "command", after: start, last: 5 }).some((step) => step.outcome === "refused")) return [];
    // A user who pastes the output of test runs is the one who runs them.
    if (
      session.steps({ kind: "prompt", last: 4 }).some(({ text: words }) => /^\W*(?:=== RUN|FAIL(?:ED)?\b)/m.test(words))
    )
      return [];
    return [{ ...quoting(done), because }];
  },
});
