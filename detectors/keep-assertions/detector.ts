import { onWrite, type Finding, type WriteEvent } from "@wellactually/sdk/v5";
import { after, before, cancel, hinted, hits, introduced, MAX_FINDINGS, type Rule } from "@backseat/kit/changes";
import { CODE, isTestFile } from "@backseat/kit/files";

const HINT = /assert|expect|require\./;

// In both lists, the first group is the value under test.
const EXACT = [
  /\bexpect\((.+)\)\.(?:toBe|toEqual|toStrictEqual|toHaveLength|toMatchInlineSnapshot)\(/g,
  /\bassert (.+?) == /g,
  /\b(?:assertEqual|assert_eq!|assert\.(?:strictEqual|equal|deepEqual|deepStrictEqual))\((.+?), /g,
  /\b(?:assert|require)\.Equal\(t, .+, (.+)\)/g,
];
const VAGUE = [
  /\bexpect\((.+)\)\.(?:toBeDefined\(|toBeTruthy\(|not\.toBe(?:Null|Undefined)\(|toBeGreaterThan(?:OrEqual)?\(0\)|toEqual\(expect\.any)/g,
  /\bassert (.+?)(?: is not None| >=? 0)?\s*$/g,
  /\b(?:assertIsNotNone|assertTrue|assert\.ok)\((.+)\)/g,
  /\bassert!\((.+?)(?:\.is_(?:ok|some)\(\)| >=? 0)\)/g,
  /\bassert!\(!(.+?)\.is_empty\(\)\)/g,
  /\b(?:assert|require)\.Not(?:Nil|Empty|Zero)\(t, (.+)\)/g,
];

const ALWAYS_TRUE =
  /\bexpect\((true|1)\)\.to(?:Be|Equal)\(\1\)|\bassert (?:True|.+ or True)(?=\s*(?:$|#))|\b(?:assert!?|assertTrue|assert\.ok)\((?:[tT]rue|.+ \|\| true)\)|\b(?:assert|require)\.True\(t, true\)/g;
const ASSERTION = /(?<=^\s*)(?:await )?(?:expect\(|(?:self\.)?assert\w*[ (!.]|require\.[A-Z])/g;

function subject(patterns: RegExp[]): Rule {
  return (source, line) => {
    for (const pattern of patterns) {
      const found = source.find(line, pattern);
      // `== True` and a plain truth check say the same.
      if (found && !/(?:[(,=] ?)[tT]rue\W*$/.test(found.input)) return found[1]?.replace(/\.(?:unwrap|len)\(\)$/, "");
    }
    return undefined;
  };
}

/** Exact checks that gave way to a vague check of the same value, or to a comment of the same text. */
function weakened(event: WriteEvent): Finding[] {
  const removed = hinted(event.removed, HINT);
  if (removed.length === 0) return [];
  const written = hinted(event.written, HINT);
  if (written.length === 0) return [];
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
    const empty = introduced(event, /[tT]rue|expect\(1\)/, (source, line) => source.find(line, ALWAYS_TRUE)?.[0]);
    return [...weakened(event), ...empty].slice(0, MAX_FINDINGS);
  },
});
