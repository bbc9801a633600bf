import { onWrite, type WriteEvent } from "@backseat/sdk/v1";
import { introduced, joined, lineAbove, quoted, type Hit, type Search } from "@backseat/kit/changes";
import { earlierWrites, isAlone, isRequested, turnStart } from "@backseat/kit/context";
import { CODE, isSupportFile } from "@backseat/kit/files";
import { familyOf, inlineTests, type Family } from "@backseat/kit/syntax";

// Handlers of every error with nothing in them. A comment in the body makes it not empty.
const EMPTY: Record<Family, Search> = {
  js: [["catch_clause"], /^(catch)\s*(?:\([^()]*\)\s*)?\{\s*\}$/],
  python: [["except_clause"], /^(except(?: \(?(?:Base)?Exception\)?(?: as \w+)?)?:)\s*(?:pass|\.\.\.)\s*$/],
  rust: [["if_expression"], /^(if let Err\(_\w*\) =)[^{]*\{\s*\}$/],
  go: [["if_statement"], /^if (?:.*; )?(err != nil) \{\s*(?:_ = err\s*)?\}$/],
  java: [["catch_clause"], /^(catch)\s*\((?:final )?(?:Exception|Throwable|RuntimeException) e\w*\)\s*\{\s*\}$/],
  csharp: [["catch_clause"], /^(catch)\s*(?:\((?:System\.)?Exception(?: \w+)?\)\s*)?\{\s*\}$/],
  ruby: [["rescue"], /^(rescue)(?: (?:StandardError|Exception))?(?: => \w+)?(?:\s+nil)?\s*$/],
  dart: [["try_statement"], /\}\s*(catch)\s*\([^()]*\)\s*\{\s*\}$/],
};
const EMPTY_CALLBACK: Search = [["await_expression"], /(\.catch)\(\(?\w*\)? => \{\s*\}\)$/];

// Handlers of every error that only put an empty value in place of the result.
const FALLBACK: Partial<Record<Family, Search>> = {
  js: [
    ["catch_clause"],
    /^(catch)\s*(?:\([^()]*\)\s*)?\{\s*(?:return|[\w.]+ =) ?(?:null|undefined|0|""|''|\[\]|\{\})?;?\s*\}$/,
  ],
  python: [
    ["except_clause"],
    /^(except(?: Exception(?: as \w+)?)?:)\s*(?:return|[\w.]+ =) ?(?:None|0|""|''|\[\]|\{\})?\s*$/,
  ],
};

/** A Go handler that prints that the work failed, and then returns success against its linter's warning. */
const FALSE_SUCCESS: Search = [
  ["if_statement"],
  /^if (?:.*; )?err != nil \{\s*[\w.]+\((?:[\w.()]+, )?"(?:[Ff]ailed|[Ee]rror|[Cc]ould not|[Uu]nable)[^{}]*(return nil) \/\/nolint:nilerr[^{}]*\}$/,
];

/** Failures of tidying up have nowhere useful to go. */
const CLEANUP =
  /close|unlink|kill|remove|delete\(|rm(?:Sync|dir|tree)?\(|dispose|destroy|cleanup|abort|cancel|terminate|shutdown/i;
/** An attempt that returns or imports has its fallback in the code that follows. */
const ATTEMPT = /(?:^\s*|try \{\s*)(?:return|import|from)\b|\brequire\(/;
/** Calls whose failure is an answer: the input is not valid, or the file is not there. */
const PROBE = /parse|loads?\(|decode|new URL|stat(?:Sync)?\(|access|\b(?:int|float)\(/i;
const REQUEST =
  /\b(?:ignore|swallow|suppress|silence)\b[^.]{0,30}\b(?:errors?|exceptions?|failures?)|\bfail silently|\bbest[- ]effort/i;
const STANDING = /\b(?:swallow|silently ignore) (?:\w+ )?(?:errors|exceptions)/i;

/** The last statement that a handler guards. It may be on the same line, or above a lone `}`. */
function guarded({ lines }: WriteEvent, { line }: Hit): string {
  const text = lines[line - 1] ?? "";
  if (/\b(?:try|await)\b|\bif\b.*(?:;|=[^=]*\()/.test(text)) return text;
  const above = lineAbove(lines, line);
  return above.trim() === "}" ? lineAbove(lines, line - 1) : above;
}

function isExplained({ lines }: WriteEvent, { line, node }: Hit): boolean {
  const nearby = [lines[node.endLine - 1], node.kind === "rescue" ? lines[node.endLine] : ""];
  return (
    nearby.some((text) => /(?:\/\/|\/\*|#)\s*\w+ \w+/.test(text ?? "")) || /^\s*(?:\/\/|#)/.test(lineAbove(lines, line))
  );
}

function emptyHandlers(event: WriteEvent, family: Family): Hit[] {
  // Nearly every write to Go has a handler, and this glance spares parsing the file.
  if (family === "go" && !/err != nil \{\s*(?:_ = err\s*)?\}/.test(event.text)) return [];
  return introduced(event, EMPTY[family], family === "js" ? EMPTY_CALLBACK : undefined).filter((hit) => {
    const statement = guarded(event, hit);
    return !isExplained(event, hit) && !CLEANUP.test(statement) && !ATTEMPT.test(statement);
  });
}

/** Handlers that were put around a call that was there before, so that its failures now pass for an empty result. */
function muffledCalls(event: WriteEvent, family: Family): Hit[] {
  const old = joined(event.removed);
  if (old === "" || /\b(?:try|catch|except)\b/.test(old)) return [];
  const found = introduced(event, FALLBACK[family]).filter((hit) => {
    const call = /[\w.]+\(.*\)/.exec(guarded(event, hit))?.[0];
    return call !== undefined && old.includes(call) && !CLEANUP.test(call) && !PROBE.test(call);
  });
  const start = found.length > 0 ? turnStart(event.session) : undefined;
  const isSaid =
    start !== undefined &&
    earlierWrites(event, start).some(
      (step) =>
        step.path === event.file.relativePath && /\bcatch \{|\bexcept(?: Exception)?:/.test(joined(step.written)),
    );
  return isSaid ? [] : found;
}

onWrite({
  globs: CODE,
  when: ["catch", "except", "pass", "rescue", "let Err(_", "err != nil"],
  detect(event) {
    const family = familyOf(event.file);
    if (!family || isSupportFile(event.file.relativePath)) return [];
    // `pass` can empty a handler in Python alone.
    if (family !== "python" && !/catch|rescue|Err\(_|err != nil/.test(joined(event.written))) return [];
    const found = emptyHandlers(event, family);
    if (!isAlone(event.session)) {
      found.push(...muffledCalls(event, family));
      if (family === "go" && event.text.includes("nolint:nilerr")) found.push(...introduced(event, FALSE_SUCCESS));
    }
    if (found.length === 0 || isRequested(event, REQUEST, 2, STANDING)) return [];
    const isInTests = inlineTests(event.file);
    return quoted(found.filter(({ line }) => !isInTests(line)));
  },
});
