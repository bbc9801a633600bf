import { onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { CODE, isTestFile, languageOf } from "@backseat/kit/files";
import type { Source } from "@backseat/kit/source";

const HINT = { js: /catch/, python: /except/, rust: /Err\(_/, go: /err != nil/ };

const HANDLER = {
  js: /\bcatch\b/g,
  python: /\bexcept(?: \(?(?:Base)?Exception\)?(?: as \w+)?)?:/g,
  rust: /\bif let Err\(_\w*\) =/g,
  go: /\bif (?:.*; )?err != nil/g,
};

// Matched from the handler's first word on. A comment in the body makes it not empty.
const EMPTY = {
  js: /^catch\s*(?:\([^()]*\)\s*)?\{\s*\}/,
  python: /^[^:]*:\s*(?:pass|\.\.\.)[ \t\r]*(?:\n|$)/,
  rust: /^[^{]*\{\s*\}/,
  go: /^[^{]*\{\s*\}/,
};

/** Failures of tidying up have nowhere useful to go. */
const CLEANUP = /close|unlink|kill|remove|rm(?:Sync|dir|tree)?\(|dispose|destroy|cleanup|abort|cancel|terminate|shutdown/i;

function swallows(source: Source, line: number): string | undefined {
  const found = source.find(line, HANDLER[source.language]);
  const empty = found && EMPTY[source.language].exec(source.from(line, found.index));
  if (!found || !empty) return undefined;
  const lastLine = line + empty[0].trimEnd().split("\n").length - 1;
  const explained = /(?:\/\/|\/\*|#)\s*\w+ \w+/;
  const above = source.line(source.above(line));
  const guarded = /\btry\b|\bif\b.*(?:;|=[^=]*\()/.test(found.input) ? found.input : above;
  return explained.test(source.line(lastLine)) || /^\s*(?:\/\/|#)/.test(above) || CLEANUP.test(guarded) ? undefined : found[0];
}

onWrite({
  globs: CODE,
  detect: (event) =>
    isTestFile(event.file.relativePath) ? [] : introduced(event, HINT[languageOf(event.file.ext)], swallows),
});
