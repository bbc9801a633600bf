import { onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { CODE, isSupportFile } from "@backseat/kit/files";
import type { Source } from "@backseat/kit/source";

const HINTS = [
  "// ...",
  "# ...",
  "/* ...",
  "…",
  "implement",
  "todo",
  "rest of",
  "in a real",
  "goes here",
  "code here",
  "logic here",
];

/** Comments that stand in for code that was left out. Doc comments shorten their examples, so they do not count. */
const ELISION =
  /(?<![/*])(?:\/\/|#|\/\*)\s*(?:(?:\.\.\.|…)\s*\(?(?:the )?(?:rest of|remaining|existing|previous|(?:other \w+ )?unchanged|same as before)\b[\w ]{0,40}|\(?(?:the )?rest of (?:the )?\w+(?: \w+)? (?:(?:remains?|stays?|is) )?(?:unchanged|the same|omitted|goes here)\)?(?=[\s.*/]*$))/gi;

const CONFESSION =
  /(?:\/\/|#|\/\*)\s*(?:(?:TODO|FIXME):? ?implement(?: (?:this|me|it|later)(?: (?:function|method))?)?(?=[\s.!*/]*$)|(?:your|add your) (?:code|logic|implementation) (?:goes )?here|(?:implementation|logic|code) goes here|placeholder implementation|in a real (?:implementation|app|application|system),? (?:this|we|you)(?:'d| would))/gi;

// A bare `NotImplementedError` or `unimplemented!()` is how an abstract or unsupported method is written.
const STUB =
  /\btodo!(?=\()|\b(?:throw new Error|raise NotImplementedError|panic!?|unimplemented!)\(\s*["'`](?:TODO\b|not (?:yet implemented|implemented yet)\W*["'`])/gi;
const MAYBE_ABSTRACT = /\b(?:throw new Error|panic)\(\s*["'`](?:not implemented|unimplemented|implement me)\W*["'`]/gi;

/** JavaScript has no abstract methods, and base classes throw instead. */
function isMethodBody(source: Source, line: number): boolean {
  const method =
    /^\s+(?:(?:async|static|get|set|public|protected) )*(?!if|for|while|catch|switch|function)\w+ ?\(.*\).*\{/;
  return source.language === "js" && method.test(source.line(source.above(line)));
}

function stub(source: Source, line: number): string | undefined {
  return (source.find(line, STUB) ?? (isMethodBody(source, line) ? undefined : source.find(line, MAYBE_ABSTRACT)))?.[0];
}

function placeholder(source: Source, line: number, inTest: boolean): string | undefined {
  const comment = (pattern: RegExp) => {
    const found = source.find(line, pattern, "comment");
    return found && (found.index === 0 || source.regionAt(line, found.index - 1) !== "comment") ? found[0] : undefined;
  };
  // A test's fakes leave out what the test does not call.
  return comment(ELISION) ?? (inTest ? undefined : (comment(CONFESSION) ?? stub(source, line)));
}

onWrite({
  globs: CODE,
  detect(event) {
    const inTest = isSupportFile(event.file.relativePath);
    return introduced(event, HINTS, (source, line) => placeholder(source, line, inTest));
  },
});
