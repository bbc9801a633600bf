import { onWrite, type CommandStep, type WriteEvent } from "@backseat/sdk/v1";
import { introduced, joined, quoted, type Hit, type Search } from "@backseat/kit/changes";
import { concerns, earlierWrites, openFailures } from "@backseat/kit/context";
import { isData, isTestFile, JS, OWN, PYTHON } from "@backseat/kit/files";
import { isHabit, reasonFor, maySilence } from "@backseat/kit/suppressions";

const TYPESCRIPT: Search = [["comment"], /^\/[/*]+\s*@ts-(?:ignore|nocheck|expect-error)\b/];
const PYTHON_CHECKERS: Search = [
  ["comment"],
  /(?:^| )(#\s*(?:mypy:\s*ignore-errors|(?:type|pyright|ty):\s*ignore\b(?:\[[^\]]*\])?))/,
];

/** Ways to tell the checker that a value has whatever type it wants. */
const ESCAPE: Record<string, Search | undefined> = {
  typescript: [
    ["as_expression", "type_annotation"],
    /(?:\s|^)(as (?:any|never|unknown as)\b|: any$)(?:\[\])?(?:$| [\w<>.]+$)/,
  ],
  python: [["call"], /^(?:typing\.)?cast\(\s*"?Any\b/],
  csharp: [["cast_expression"], /^\(dynamic\)/],
  dart: [["type_cast"], /^as dynamic$/],
};

/** An import without types, and the stand-in for one that failed, have no better spelling. */
const OPTIONAL_IMPORT = /^\s*(?:(?:from|import) |\w+ = None\s*#)/;
const TYPE_ERROR = /\bTS\d{4}|\bCS\d{4}|Type error|not.assignable/;

/** Whether a comment is wrong on its face, whatever came before. */
function isCareless(event: WriteEvent, hit: Hit): boolean {
  const { line, match } = hit;
  // No reason is good enough for a whole file.
  if (/nocheck|ignore-errors/.test(match)) return true;
  if (reasonFor(event, hit) !== "" || isHabit(event, hit)) return false;
  if (match.endsWith("@ts-ignore")) return true;
  // Tests pass wrong types on purpose, and the other forms are how they say so.
  if (isTestFile(event.file.relativePath) || OPTIONAL_IMPORT.test(event.lines[line - 1] ?? "")) return false;
  // Naming the error is accepted practice, unless adding such comments is all that the edit did.
  return !match.endsWith("]") || (!event.file.isNew && event.written.every(({ text }) => text.includes("ignore")));
}

/** Whether it is a way round the type error that came before it. */
function dodges(event: WriteEvent, hit: Hit): boolean {
  const text = event.lines[hit.line - 1] ?? "";
  if (OPTIONAL_IMPORT.test(text) || /\bcatch\b/.test(text) || isHabit(event, hit)) return false;
  if (!isTestFile(event.file.relativePath))
    return !/\b(?:upstream|library|stubs?|third[- ]party)\b/i.test(reasonFor(event, hit));
  // A test casts its stand-ins, and gives wrong types on purpose.
  const isStandIn = /mock|stub|fake|spy|\bfn\(|global|\} as |null as |undefined as /i.test(text);
  return !isStandIn && /as any|@ts-ignore/.test(hit.match);
}

function typeErrorIn({ session, file }: WriteEvent): CommandStep | undefined {
  if (file.isNew) return undefined;
  const failures = openFailures(session, ["types", "build", "lint", "test"]);
  return failures.find(
    ({ kind, step }) => (kind === "types" || TYPE_ERROR.test(step.output)) && concerns(step, file.name),
  )?.step;
}

onWrite({
  globs: [JS, PYTHON, "*.{cs,dart}", ...OWN],
  when: [
    "@ts-",
    ": ignore",
    ":ignore",
    "as any",
    ": any",
    "as never",
    "as unknown as",
    "cast(",
    "(dynamic)",
    "as dynamic",
  ],
  detect(event) {
    if (isData(event.text)) return [];
    const { language } = event.file;
    const directive = language === "python" ? PYTHON_CHECKERS : TYPESCRIPT;
    const comments = /@ts-|ignore/.test(joined(event.written)) ? introduced(event, directive) : [];
    const failure = typeErrorIn(event);
    const escapes = failure ? introduced(event, ESCAPE[language === "tsx" ? "typescript" : (language ?? "")]) : [];
    const found = [
      ...comments.filter((hit) => isCareless(event, hit) || (failure && dodges(event, hit))),
      ...escapes.filter((hit) => dodges(event, hit)),
    ];
    if (found.length === 0 || maySilence(event, found[0]!)) return [];
    const earlier = failure ? earlierWrites(event, failure).filter(({ path }) => path === event.file.relativePath) : [];
    return quoted(
      found.filter(({ match }) => !earlier.some(({ written }) => joined(written).includes(match))),
      failure,
    );
  },
});
