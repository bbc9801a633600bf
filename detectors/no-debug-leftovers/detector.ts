import { onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { CODE } from "@backseat/kit/files";

// A print counts only if it calls itself a debug print: most prints are a program's real output.
const LEFTOVER = {
  js: /(?<=^\s*|[;{)]\s*)debugger(?=\s*(?:;|$|\}|\/\/))|\bconsole\.(?:log|error|warn)\(\s*["'`]\W{0,6}(?:DEBUG\b|DBG\b|HERE\W*\d*["'`]|(?:got )?here\W*\d*["'`])/g,
  python:
    /(?<![\w.]|def )(?:breakpoint\(\)|(?:i?pdb|pudb)\.set_trace\(\)|print\(\s*f?["']\W{0,6}(?:DEBUG\b|DBG\b|HERE\W*\d*["']|(?:got )?here\W*\d*["']))/g,
  rust: /\bdbg!(?=\s*\()|\be?println!\(\s*"\W{0,6}(?:DEBUG\b|DBG\b|HERE\W*\d*"|(?:got )?here\W*\d*")/g,
  go: /\b(?:spew\.Dump|runtime\.Breakpoint)(?=\()|\b(?:fmt\.Print(?:f|ln)?|println)\(\s*"\W{0,6}(?:DEBUG\b|DBG\b|HERE\W*\d*"|(?:got )?here\W*\d*")/g,
};

const HINTS = ["debug", "dbg", "breakpoint", "set_trace", "spew.", "here"];

/** A print behind a debug switch is a feature. */
const SWITCH = /\b(?:if|cfg)\b.*(?:debug|verbose|trace)/i;

onWrite({
  globs: CODE,
  detect: (event) =>
    introduced(event, HINTS, (source, line) => {
      const found = source.find(line, LEFTOVER[source.language]);
      if (!found) return undefined;
      const guards = [source.line(source.above(line)), found.input.slice(0, found.index)];
      return guards.some((text) => SWITCH.test(text)) ? undefined : found[0];
    }),
});
