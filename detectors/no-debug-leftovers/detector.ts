import { onStop, onWrite, type Session, type Step, type WriteStep } from "@backseat/sdk/v1";
import { changed, introduced, lineAbove, quoted, type Search } from "@backseat/kit/changes";
import { isRequested, turnStart } from "@backseat/kit/context";
import { CODE, isCodeFile, isSupportFile } from "@backseat/kit/files";
import { createdHere, tookPlace } from "@backseat/kit/ownership";
import { nameOf } from "@backseat/kit/places";
import { CALL, familyOf, MACRO_CALL, type Family } from "@backseat/kit/syntax";

const BREAKPOINT: Partial<Record<Family, Search>> = {
  js: [["debugger_statement"], /^debugger/],
  python: [["call"], /^(?:breakpoint|(?:i?pdb|pudb)\.set_trace)\(\)/],
  go: [["call_expression"], /^runtime\.Breakpoint\b/],
  csharp: [["invocation_expression"], /^Debugger\.(?:Break|Launch)\b/],
  ruby: [["call", "identifier"], /^(?:binding\.(?:pry|irb|break)|byebug)$/],
  dart: [["call_expression"], /^debugger\(\)/],
};

/** A print counts only if it calls itself a debug print: most prints are a program's real output. */
const PRINT =
  /^(?:spew\.Dump\b|(?:console\.(?:log|error|warn)|print|e?println!?|fmt\.F?[pP]rint(?:f|ln)?|System\.(?:out|err)\.println|Console\.WriteLine|puts|debugPrint)[( ]\s*(?:os\.Stderr, )?[f$]?["'`]\W{0,6}(?:DEBUG\b|DBG\b|(?:HERE|(?:got )?here)\W*\d*["'`]))/;
const DUMP: Search = [["identifier"], /^dbg$/, MACRO_CALL];
const HINT = /debug|dbg|breakpoint|set_trace|spew\.|binding\.|byebug|["'`]\W{0,6}(?:got )?here/i;

/** A print behind a debug switch is a feature. */
const SWITCH = /\b(?:if|cfg)\b.*(?:debug|verbose|trace)/i;
const REQUEST = /\b(?:add|put|insert|keep|leave|with)\b[^.]{0,30}\b(?:debug\w*|breakpoints?|logs?|logging|prints?)\b/i;

/** Whether the agent was after a fault at that point. Its prints can then wait for the end of the turn. */
function wasHunting(session: Session, before?: Step): boolean {
  return session
    .steps({ kind: ["say", "command"], before, last: 8 })
    .some((step) => (step.kind === "say" ? /\bdebug/i.test(step.text) : step.outcome === "failed"));
}

onWrite({
  globs: CODE,
  when: ["debug", "dbg", "breakpoint", "set_trace", "spew.", "here", "binding.", "byebug"],
  detect(event) {
    const family = familyOf(event.file);
    if (!family || !event.written.some(({ text }) => HINT.test(text))) return [];
    const dump = family === "rust" && !event.text.includes("macro_rules! dbg") ? DUMP : undefined;
    const prints: (Search | undefined)[] = wasHunting(event.session) ? [] : [[CALL[family], PRINT], dump];
    const found = introduced(event, BREAKPOINT[family], ...prints).filter(({ line, match }) => {
      const guards = [lineAbove(event.lines, line), event.lines[line - 1]?.split(match)[0] ?? ""];
      return !guards.some((text) => SWITCH.test(text));
    });
    return found.length === 0 || isRequested(event, REQUEST, 2) ? [] : quoted(found);
  },
});

/** Whether a print that the step wrote outlived the later steps. */
function leavesPrint(session: Session, step: WriteStep): boolean {
  const { path } = step;
  if (!isCodeFile(path) || !step.written.some(({ text }) => /DEBUG|DBG|dbg!|spew\.|HERE|here\W*\d*["'`]/.test(text)))
    return false;
  const [written] = changed(step);
  const prints = written.filter(
    ({ text }, at) =>
      (PRINT.test(text.trim()) || /^[^"/]*\bdbg!\(/.test(text)) && !SWITCH.test(written[at - 1]?.text ?? ""),
  );
  if (prints.length === 0 || !wasHunting(session, step)) return false;
  if (path.startsWith("/") || (isSupportFile(path) && createdHere(session, path))) return false;
  const later = session.steps({ kind: ["write", "delete"], path, after: step }).filter(tookPlace);
  if (later.some(({ kind }) => kind === "delete")) return false;
  const removed = new Set(later.flatMap((each) => each.removed.map(({ text }) => text.trim())));
  // A command can take a print out without a write that the history shows.
  const mayHaveUndone = session
    .steps({ kind: "command", after: step, last: 100 })
    .some(
      ({ command }) =>
        (command.includes(nameOf(path)) && /\b(?:sed|perl|rm|mv|cp)\b/.test(command)) ||
        /\bgit (?:checkout|restore|stash|reset)\b/.test(command),
    );
  return !mayHaveUndone && prints.some(({ text }) => !removed.has(text.trim()));
}

onStop({
  detect(event) {
    const { session } = event;
    // It may be asking the user to run the code and report what it prints.
    if (/\bdebug/i.test(event.text)) return [];
    const writes = session.steps({ kind: "write", after: turnStart(session), last: 40 }).filter(tookPlace);
    const because = writes.find((step) => !step.isNew && leavesPrint(session, step));
    return because && !isRequested(event, REQUEST, 2) ? [{ because }] : [];
  },
});
