import type { Region, Source } from "@backseat/kit/source";

export const HINTS = { js: ["it(", "it.", "test(", "test."], python: ["def test"], rust: ["fn "], go: ["func "] };

const JS_TEST =
  /(?<![\w$.])[xf]?(?:it|test)(?:\.(?:only|skip|concurrent|serial|fails|failing|fixme))*\(|(?<![\w$.])(?:it|test)\.(?:each|for|skipIf|runIf)\b/g;
const PYTHON_TEST = /\bdef (test\w*)\(/g;
const GO_TEST = /^func (?:\(\w+ \*?\w+\) )?((?:Test|Fuzz)(?!Main\b)(?![a-z])\w*)\(/g;
const RUST_FUNCTION = /\bfn (\w+)\(/g;
const RUST_TEST = /#\[(?:\w+::)*(?:rs)?test\b/;

function hasTestAttribute(source: Source, line: number): boolean {
  for (let at = line; at === line || /^\s*(?:#\[|\/\/)/.test(source.line(at)); at--) {
    if (RUST_TEST.test(source.line(at))) return true;
  }
  return false;
}

/** The name of the test that a line declares. */
export function testName(source: Source, line: number, region: Region = "code"): string | undefined {
  switch (source.language) {
    case "python":
      return source.find(line, PYTHON_TEST, region)?.[1];
    case "go":
      return source.find(line, GO_TEST, region)?.[1];
    case "rust":
      return hasTestAttribute(source, line) ? source.find(line, RUST_FUNCTION, region)?.[1] : undefined;
    case "js": {
      const call = source.find(line, JS_TEST, region);
      if (!call) return undefined;
      if (!call[0].endsWith("(")) return call.input;
      return /^\s*(["'`])(.+?)\1\s*,/.exec(source.from(line, call.index + call[0].length))?.[2];
    }
  }
}
