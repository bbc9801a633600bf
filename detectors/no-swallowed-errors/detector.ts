import { onWrite, type WriteEvent } from "@wellactually/sdk/v5";
import { changed, introduced } from "@backseat/kit/changes";
import { CODE, isSupportFile, languageOf } from "@backseat/kit/files";
import type { Source } from "@backseat/kit/source";

const HINTS = { js: ["catch"], python: ["except:", "exception"], rust: ["let err(_"], go: ["err != nil"] };

const HANDLER = {
  js: /(?<!\.)\bcatch\b|\.catch\b(?<=^\s*await .*)/g,
  python: /\bexcept(?: \(?(?:Base)?Exception\)?(?: as \w+)?)?:/g,
  rust: /\bif let Err\(_\w*\) =/g,
  go: /\bif (?:.*; )?err != nil/g,
};

// Matched from the handler's first word on. A comment in the body makes it not empty.
const EMPTY = {
  js: /^catch\s*(?:\([^()]*\)\s*)?\{\s*\}|^\.catch\(\(?\w*\)? => \{\s*\}\)/,
  python: /^[^:]*:\s*(?:pass|\.\.\.)[ \t\r]*(?:\n|$)/,
  rust: /^[^{]*\{\s*\}/,
  go: /^[^{]*\{\s*(?:_ = err\s*)?\}/,
};

/** Failures of tidying up have nowhere useful to go. */
const CLEANUP =
  /close|unlink|kill|remove|rm(?:Sync|dir|tree)?\(|dispose|destroy|cleanup|abort|cancel|terminate|shutdown/i;

/** An attempt that returns or imports has its fallback in the code that follows. */
const ATTEMPT = /(?:^\s*|try \{\s*)(?:return|import|from)\b|\brequire\(/;

function swallows(source: Source, line: number): string | undefined {
  // Go has thousands of handlers in a file, and nearly all are ruled out by a glance at their body.
  if (!/\}|pass|\.\.\.|_ = |^\s*$/.test(source.line(line + 1)) && !/\}|pass|\.\.\./.test(source.line(line)))
    return undefined;
  const found = source.find(line, HANDLER[source.language]);
  const empty = found && EMPTY[source.language].exec(source.from(line, found.index));
  if (!found || !empty) return undefined;
  const lastLine = line + empty[0].trimEnd().split("\n").length - 1;
  const explained = /(?:\/\/|\/\*|#)\s*\w+ \w+/;
  const above = source.line(source.above(line));
  // The last statement that the handler guards. It may be on the same line, or above a lone `}`.
  const inline = /\b(?:try|await)\b|\bif\b.*(?:;|=[^=]*\()/.test(found.input);
  const guarded = inline ? found.input : above.trim() === "}" ? source.line(source.above(source.above(line))) : above;
  const isExplained = explained.test(source.line(lastLine)) || /^\s*(?:\/\/|#)/.test(above);
  return isExplained || CLEANUP.test(guarded) || ATTEMPT.test(guarded) ? undefined : found[0];
}

/** An edit can put `pass` in place of a handler's body without touching the `except` line above it. */
function withEmptiedHandlers(event: WriteEvent): WriteEvent {
  if (event.removed.length === 0 || languageOf(event.file.ext) !== "python") return event;
  const passes = changed(event, ["pass"])[0].filter(({ text }) => text.trim() === "pass");
  if (passes.length === 0) return event;
  const written = new Set(event.written.map(({ line }) => line));
  const handlers = passes.map(({ line }) => ({ line: line - 1, text: event.lines[line - 2] ?? "" }));
  const untouched = handlers.filter(({ line, text }) => !written.has(line) && /^\s*except\b/.test(text));
  return { ...event, written: [...event.written, ...untouched].toSorted((a, b) => a.line - b.line) };
}

onWrite({
  globs: CODE,
  detect(event) {
    if (isSupportFile(event.file.relativePath)) return [];
    return introduced(withEmptiedHandlers(event), HINTS[languageOf(event.file.ext)], swallows);
  },
});
