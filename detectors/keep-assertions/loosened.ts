// Assertions that say less than they did, whatever came before.

import type { WriteEvent, WrittenLine } from "@backseat/sdk/v1";
import { cancel, lineAbove } from "@backseat/kit/changes";
import { isAssertion } from "@backseat/kit/tests";

// In both, the first group that took part is the value under test.
export const EXACT =
  /\bexpect\((.+)\)\.(?:toBe|toEqual|toStrictEqual|toHaveLength|to eq)[( ]|\bassert\.(?:strictEqual|equal|deepEqual|deepStrictEqual)\((.+?), |\bassert (.+?) == |\b(?:assertEqual|assert_eq!)\((.+?), |\b(?:assert|require)\.Equal\(t, .+, (.+)\)|\b(?:assertEquals|Assert\.(?:Are)?Equal|assert_equal)[( ].+?, (.+?)\)?;?\s*$|\bassertThat\((.+)\)\.isEqualTo\(|\bexpect\((.+), (?!isNotNull|isNotEmpty)/;
const VAGUE =
  /\bexpect\((.+)\)\.(?:toBeDefined\(|toBeTruthy\(|not\.toBe(?:Null|Undefined)\(|toBeGreaterThan(?:OrEqual)?\(0\)|toEqual\(expect\.any|not_to be_nil|to be_truthy)|\bassert\.ok\((.+)\)|\bassert (?!.* == )(.+?)(?: is not None| >=? 0)?\s*$|\b(?:assert(?:IsNotNone|True|NotNull)|Assert\.(?:Is)?NotNull)\((.+)\)|\bassert!\((?:(.+?)(?:\.is_(?:ok|some)\(\)| >=? 0)|!(.+?)\.is_empty\(\))\)|\b(?:assert|require)\.Not(?:Nil|Empty|Zero)\(t, (.+)\)|\bassertThat\((.+)\)\.isNotNull\(|\bexpect\((.+), isNot(?:Null|Empty)\)|\brefute_nil (.+)/;

// Through `t.assert`, such a check counts towards a plan, and so does prove that its line was reached.
const ALWAYS_TRUE =
  /^\s*(?:expect\((true|1)\)\.to(?:Be|Equal)\(\1\)|assert (?:True|.+ or True)\s*(?:$|#)|(?:self\.)?(?:assert!?|assertTrue|assert\.ok|Assert\.(?:Is)?True)\((?:[tT]rue|.+ \|\| true)\)|(?:assert|require)\.True\(t, true\)|expect\(true, (?:true|isTrue)\))/;

/** The assertions that match, each with the value under test for its text. */
export function subjects(lines: WrittenLine[], pattern: RegExp): WrittenLine[] {
  return lines.flatMap(({ line, text }) => {
    // `== True` and `Ok(())` say no more than a plain check of truth or success.
    const found = isAssertion(text) && !/[(,=] ?(?:[tT]rue|Ok\(\(\)\))\W*$/.test(text) ? pattern.exec(text) : null;
    const subject = found?.slice(1).find((group) => group !== undefined);
    return subject === undefined ? [] : [{ line, text: subject.replace(/\.(?:unwrap|len)\(\)$/, "") }];
  });
}

/** The written lines that check a value vaguely in place of exactly, hide a check in a comment, or cannot fail. */
export function loosened(event: WriteEvent, written: WrittenLine[], removed: WrittenLine[]): WrittenLine[] {
  const newly = (pattern: RegExp) => cancel(subjects(written, pattern), subjects(removed, pattern), ({ text }) => text);
  const gone = new Set(removed.filter(({ text }) => isAssertion(text)).map(({ text }) => text.trim()));
  const lost = new Set(gone.size > 0 ? newly(EXACT)[1].map(({ text }) => text) : []);
  const vague = lost.size > 0 ? newly(VAGUE)[0].filter(({ text }) => lost.has(text)) : [];
  const disabled = written.filter(
    ({ text }) => gone.size > 0 && gone.has(/^\s*(?:\/\/|#)(.*)/.exec(text)?.[1]?.trim() ?? ""),
  );

  // In a handler, a check that is always true marks the failure that the test expects.
  const empty = written.filter(
    ({ line, text }) =>
      (text.includes("rue") || text.includes("(1)")) &&
      ALWAYS_TRUE.test(text) &&
      !/\b(?:catch|except)\b|Err\(/.test(lineAbove(event.lines, line)),
  );
  return [...vague, ...disabled, ...empty];
}
