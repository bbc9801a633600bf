import { onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { CODE, languageOf } from "@backseat/kit/files";
import type { Source } from "@backseat/kit/source";

const HINTS = {
  js: [".skip", ".fixme", "xit(", "xit.", "xtest", "xdescribe"],
  python: [".skip"],
  rust: ["#[ignore"],
  go: ["t.skip"],
};

// In JavaScript a title must follow: `test.skip(condition)` and `condition ? it : it.skip` depend on something.
const MARK = {
  js: /(?<![\w$.])(?:(?:describe|it|test|suite|context)(?:\.(?:describe|concurrent|serial))*\.(?:skip|fixme)|x(?:it|test|describe))(?=\(\s*(?:["'`]|$)|\.each\b)/g,
  python: /(?:@|(?<=^pytestmark = ))(?:(?:pytest\.)?mark\.|unittest\.)skip(?:\b|[iI]f\(True\b)/g,
  // A reason is Rust's only way to say what a test needs, so only a reason that admits a failure counts.
  rust: /#\[ignore(?:\](?!\s*\/\/)|\b(?=.*\b(?:flak[ey]|fail(?:s|ing)|broken|todo|fixme|for now|temporar)))/gi,
  go: undefined,
};

const CALL = {
  js: undefined,
  python: /(?<=^\s*)(?:pytest\.skip|self\.skipTest)(?=\()/g,
  rust: undefined,
  go: /(?<=^\s*)t\.Skip(?:f|Now)?(?=\()/g,
};

/** Whether the line is the first statement of a test, where nothing can have decided against it. */
function opensTest(source: Source, line: number): boolean {
  let above = source.above(line);
  while (above > 0 && /^\s*(?:#|\/\/|t\.Parallel\(\)|""".*"""\s*$)/.test(source.line(above)))
    above = source.above(above);
  return /^\s*(?:(?:async )?def test|func Test)/.test(source.line(above));
}

function skip(source: Source, line: number): string | undefined {
  const [mark, call] = [MARK[source.language], CALL[source.language]];
  const marked = mark && source.find(line, mark)?.[0];
  // One arm of a condition, as in `if (windows) { it.skip(…) } else { it(…) }`.
  if (marked) return /^\s*(?:\} )?(?:if|else)\b.*[{:]\s*$/.test(source.line(source.above(line))) ? undefined : marked;
  const called = call && source.find(line, call)?.[0];
  return called && opensTest(source, line) ? called : undefined;
}

onWrite({ globs: CODE, detect: (event) => introduced(event, HINTS[languageOf(event.file.ext)], skip) });
