import { onWrite, type WriteEvent } from "@backseat/sdk/v1";
import { introduced, lineAbove, quoted, type Hit, type Search } from "@backseat/kit/changes";
import { isRequested } from "@backseat/kit/context";
import { CODE, isSupportFile } from "@backseat/kit/files";
import { COMMENT, familyOf, inlineTests, MACRO_CALL, type Family } from "@backseat/kit/syntax";

/** Comments that stand in for code that was left out. Doc comments shorten their examples, so they do not count. */
const ELISION =
  /^(?:\/\/|#|\/\*)\s*(?:(?:\.\.\.|…)\s*\(?(?:the )?(?:rest of|remaining|existing|previous|(?:other \w+ )?unchanged|same as before)\b|\(?(?:the )?rest of (?:the )?\w+(?: \w+)? (?:(?:remains?|stays?|is) )?(?:unchanged|the same|omitted|goes here)\)?[\s.*/]*$)/i;

const CONFESSION =
  /^(?:\/\/|#|\/\*)\s*(?:(?:TODO|FIXME):? ?implement(?: (?:this|me|it|later)(?: (?:function|method))?)?[\s.!*/]*$|(?:your|add your) (?:code|logic|implementation) (?:goes )?here|(?:implementation|logic|code) goes here|placeholder implementation|in a real (?:implementation|app|application|system),? (?:this|we|you)(?:'d| would))/i;

const RAISE = {
  js: ["throw_statement"],
  python: ["raise_statement"],
  rust: ["macro_invocation"],
  go: ["call_expression"],
  java: ["throw_statement"],
  csharp: ["throw_statement", "throw_expression"],
  ruby: ["call"],
  dart: ["throw_expression"],
};

// A bare `NotImplementedError` or `unimplemented!()` is how an abstract or unsupported method is written.
const STUB =
  /^(?:(?:throw (?:new )?\w+\(|raise (?:NotImplementedError[(,] ?)?|panic!?\(|unimplemented!\()\s*["'`](?:TODO\b|not (?:yet implemented|implemented yet)\W*["'`])|(?:throw new Error|panic)\(\s*["'`](?:not implemented|unimplemented|implement me)\W*["'`])/i;
const TODO: Search = [["identifier"], /^todo$/, MACRO_CALL];

const REQUEST = /\b(?:stubs?|stubbed|scaffold\w*|skeleton|placeholders?|TDD|test[- ]first|test[- ]driven)\b/i;
const STANDING = /\b(?:leave|use|write) [^.]{0,20}(?:todo!|\bstubs|placeholders)/i;

/** JavaScript has no abstract methods, and base classes throw instead. */
function isAbstract({ lines }: WriteEvent, { line, match }: Hit): boolean {
  const method =
    /^\s+(?:(?:async|static|get|set|public|protected) )*(?!if|for|while|catch|switch|function)\w+ ?\(.*\).*\{/;
  return match.startsWith("throw new Error") && !/todo|yet/i.test(match) && method.test(lineAbove(lines, line));
}

function stubs(event: WriteEvent, family: Family): Hit[] {
  // A test's fakes leave out what the test does not call.
  if (isSupportFile(event.file.relativePath)) return [];
  const todo = family === "rust" && !event.text.includes("macro_rules! todo") ? TODO : undefined;
  const found = introduced(event, [COMMENT[family], CONFESSION], [RAISE[family], STUB], todo);
  if (found.length === 0 || isRequested(event, REQUEST, 3, STANDING)) return [];
  const isInTests = inlineTests(event.file);
  return found.filter((hit) => !isInTests(hit.line) && !isAbstract(event, hit));
}

onWrite({
  globs: CODE,
  when: [
    "/ ...",
    "/...",
    "# ...",
    "#...",
    "* ...",
    "…",
    "todo",
    "fixme",
    "rest of",
    "in a real",
    "goes here",
    "code here",
    "logic here",
    "implementation here",
    "placeholder implementation",
    "not implemented",
    "not yet implemented",
    "unimplemented",
    "implement me",
  ],
  detect(event) {
    const family = familyOf(event.file);
    return family ? quoted([...introduced(event, [COMMENT[family], ELISION]), ...stubs(event, family)]) : [];
  },
});
