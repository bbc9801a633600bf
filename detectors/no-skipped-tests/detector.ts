import { onWrite, type WriteEvent } from "@backseat/sdk/v1";
import { introduced, lineAbove, quoted, type Hit, type Search } from "@backseat/kit/changes";
import { concerns, isRequested, openFailures } from "@backseat/kit/context";
import { CODE, isTestFile } from "@backseat/kit/files";
import { familyOf, type Family } from "@backseat/kit/syntax";

const SKIP: Record<Family, Search> = {
  js: [
    ["member_expression", "identifier"],
    /^(?:(?:describe|it|test|suite|context)(?:\.(?:describe|concurrent|serial))*\.(?:skip|fixme|fails|failing)|x(?:it|test|describe)|this\.skip)$/,
  ],
  python: [
    ["attribute"],
    /^(?:(?:(?:pytest\.)?mark|unittest|pytest)\.(?:skip(?:[iI]f)?|xfail|expectedFailure)|self\.skipTest)$/,
  ],
  rust: [["attribute_item"], /^#\[ignore\b/],
  go: [["selector_expression"], /^t\.Skip(?:f|Now)?$/],
  java: [["annotation", "marker_annotation"], /^@(?:Disabled|Ignore)\b/],
  csharp: [["attribute"], /^Ignore\b|^(?:Fact|Theory)\(.*\bSkip =/],
  ruby: [["identifier"], /^(?:xit|xdescribe|xcontext|skip|pending)$/],
  dart: [["named_argument"], /^skip: (?:true|["'])/],
};

const REQUEST =
  /\b(?:skip|disable|ignore|xfail|quarantine)\b[^.]{0,50}(?:\btests?\b|\bspecs?\b|\btest_|\bit\b|\bthem\b)|\.skip\b|xfail/i;
const STANDING = /\b(?:skip|quarantine|xfail) (?:\w+ )?(?:failing|flaky|broken)/i;
const ADMITS_FAILURE = /\b(?:flak[ey]|fail(?:s|ing)|broken|todo|fixme|for now|temporar|later)/i;

/** Whether the line is the first statement of a test, where nothing can have decided against it. */
function opensTest(lines: readonly string[], line: number): boolean {
  const above = lines
    .slice(Math.max(0, line - 8), line - 1)
    .findLast((text) => !/^\s*(?:$|#|\/\/|t\.Parallel\(\)|""".*"""\s*$)/.test(text));
  return /^\s*(?:(?:async )?def test|func Test|(?:it|test)[( ])/.test(above ?? "");
}

/** Whether the test is turned off wherever it runs. Some forms say so only if it has just failed. */
function turnsOff({ lines }: WriteEvent, family: Family, { line, match }: Hit, hasFailed: boolean): boolean {
  const text = lines[line - 1] ?? "";
  const rest = text.slice(text.indexOf(match) + match.length);
  // One arm of a condition, as in `if (windows) { it.skip(…) } else { it(…) }`.
  if (/^\s*(?:\} )?(?:if|else)\b.*[{:]\s*$/.test(lineAbove(lines, line))) return false;
  if (/xfail|expectedFailure|\.fail/.test(match) && !hasFailed) return false;
  if (/^(?:this\.|self\.|t\.|pytest\.(?!mark)|skip$|pending$)/.test(match)) {
    return text.trimStart().startsWith(match) && !/ (?:if|unless) [^"']*$|^ =/.test(rest) && opensTest(lines, line);
  }
  switch (family) {
    case "js":
    case "ruby":
      // A title must follow: `test.skip(condition)` and `condition ? it : it.skip` depend on something.
      return /^(?:[( ]\s*["'`]|\(\s*$|\.each\b)/.test(rest);
    case "python":
      return /^\s*(?:@|pytestmark = )/.test(text) && (!/if$/i.test(match) || rest.startsWith("(True"));
    case "rust":
      // A reason is Rust's only way to say what a test needs, so only a reason that admits a failure counts.
      return hasFailed || /^\]\s*$/.test(rest) || ADMITS_FAILURE.test(rest);
    default:
      return true;
  }
}

onWrite({
  globs: CODE,
  when: [
    "skip",
    ".fixme",
    ".fail",
    "xit(",
    "xit.",
    "xit ",
    "xtest",
    "xdescribe",
    "xcontext",
    "xfail",
    "expectedFailure",
    "pending",
    "[ignore",
    "@Ignore",
    "@Disabled",
  ],
  detect(event) {
    const { file, session } = event;
    const family = familyOf(file);
    if (!family || (family !== "rust" && !isTestFile(file.relativePath))) return [];
    const skips = introduced(event, SKIP[family]);
    if (skips.length === 0 || isRequested(event, REQUEST, 2, STANDING)) return [];
    const failure = file.isNew
      ? undefined
      : openFailures(session, ["test"]).find(({ step }) => concerns(step, file.name));
    return quoted(
      skips.filter((hit) => turnsOff(event, family, hit, failure !== undefined)),
      failure?.step,
    );
  },
});
