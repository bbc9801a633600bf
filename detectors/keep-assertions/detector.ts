import { onWrite, type Finding, type WriteEvent } from "@wellactually/sdk/v5";
import { after, before, cancel, changed, hits, introduced, MAX_FINDINGS, type Rule } from "@backseat/kit/changes";
import { CODE, isTestFile, type Language } from "@backseat/kit/files";

const HINTS = ["assert", "expect(", "require."];

/** A write that changes more assertions than this is a migration, and no way around a failure. */
const MAX_CHANGED = 400;

// In both tables, the first group that took part is the value under test.
const EXACT = {
  js: /\bexpect\((.+)\)\.(?:toBe|toEqual|toStrictEqual|toHaveLength)\(|\bassert\.(?:strictEqual|equal|deepEqual|deepStrictEqual)\((.+?), /g,
  python: /\bassert (.+?) == |\bassertEqual\((.+?), /g,
  rust: /\bassert_eq!\((.+?), /g,
  go: /\b(?:assert|require)\.Equal\(t, .+, (.+)\)/g,
};
const VAGUE = {
  js: /\bexpect\((.+)\)\.(?:toBeDefined\(|toBeTruthy\(|not\.toBe(?:Null|Undefined)\(|toBeGreaterThan(?:OrEqual)?\(0\)|toEqual\(expect\.any)|\bassert\.ok\((.+)\)/g,
  python: /\bassert (?!.* == )(.+?)(?: is not None| >=? 0)?\s*$|\bassert(?:IsNotNone|True)\((.+)\)/g,
  rust: /\bassert!\((?:(.+?)(?:\.is_(?:ok|some)\(\)| >=? 0)|!(.+?)\.is_empty\(\))\)/g,
  go: /\b(?:assert|require)\.Not(?:Nil|Empty|Zero)\(t, (.+)\)/g,
};

// Through `t.assert`, such a check counts towards a plan, and so does prove that its line was reached.
const ALWAYS_TRUE =
  /\bexpect\((true|1)\)\.to(?:Be|Equal)\(\1\)|\bassert (?:True|.+ or True)(?=\s*(?:$|#))|(?<!\bt\.)\b(?:assert!?|assertTrue|assert\.ok)\((?:[tT]rue|.+ \|\| true)\)|\b(?:assert|require)\.True\(t, true\)/g;
const ASSERTION = /(?<=^\s*)(?:await )?(?:expect\(|(?:self\.)?assert\w*[ (!.]|require\.[A-Z])/g;

function subject(patterns: Record<Language, RegExp>): Rule {
  return (source, line) => {
    const found = source.find(line, patterns[source.language]);
    // `== True` and `Ok(())` say no more than a plain check of truth or success.
    if (!found || /[(,=] ?(?:[tT]rue|Ok\(\(\)\))\W*$/.test(found.input)) return undefined;
    return (found[1] ?? found[2])?.replace(/\.(?:unwrap|len)\(\)$/, "");
  };
}

const alwaysTrue: Rule = (source, line) =>
  // In a handler it marks the failure that the test expects.
  /\b(?:catch|except)\b|Err\(/.test(source.line(source.above(line)) + source.line(line))
    ? undefined
    : source.find(line, ALWAYS_TRUE)?.[0];

/** Exact checks that gave way to a vague check of the same value, or to a comment of the same text. */
function weakened(event: WriteEvent): Finding[] {
  if (event.removed.length === 0) return [];
  const [written, removed] = changed(event, HINTS);
  if (written.length === 0 || removed.length === 0 || written.length + removed.length > MAX_CHANGED) return [];
  const [old, now] = [before(event), after(event)];
  const newly = (rule: Rule) => cancel(hits(now, written, rule), hits(old, removed, rule), ({ match }) => match);

  const [vague] = newly(subject(VAGUE));
  const lost = new Set(vague.length > 0 ? newly(subject(EXACT))[1].map(({ match }) => match) : []);
  const loosened = vague.filter(({ match }) => lost.has(match));

  const comments = written.filter(({ text }) => /^\s*(?:\/\/|#)/.test(text));
  const live: Rule = (source, line) => source.find(line, ASSERTION)?.input;
  const gone = new Set(comments.length > 0 ? newly(live)[1].map(({ match }) => match) : []);
  const disabled = comments.filter(({ text }) => gone.has(text.replace(/^\s*(?:\/\/|#)/, "").trim()));

  return [...loosened, ...disabled].map(({ line }) => ({ line }));
}

onWrite({
  globs: CODE,
  detect(event) {
    if (event.file.ext !== ".rs" && !isTestFile(event.file.relativePath)) return [];
    const empty = introduced(event, ["(true)", "t true", "or true", "|| true", "t, true)", "expect(1)"], alwaysTrue);
    return [...weakened(event), ...empty].slice(0, MAX_FINDINGS);
  },
});
