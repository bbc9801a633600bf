import type { Source } from "@backseat/kit/source";

export const HINT = { js: /(?:it|test)[.(]/, python: /def test/, rust: /#\[.*test/, go: /^func / };

const JS_TEST = /(?<![\w$.])[xf]?(?:it|test)(?:\.(?:only|skip|concurrent|serial|fails|failing|fixme))*\(|(?<![\w$.])(?:it|test)\.(?:each|for|skipIf|runIf)\b/g;
const PYTHON_TEST = /\bdef (test\w*)\(/g;
const GO_TEST = /^func (?:\(\w+ \*?\w+\) )?((?:Test|Fuzz)(?!Main\b)(?![a-z])\w*)\(/g;
const RUST_TEST = /#\[(?:\w+::)*(?:rs)?test\b/g;

/** The name of the test that a line declares. In Rust that line is the attribute. */
export function testName(source: Source, line: number): string | undefined {
  switch (source.language) {
    case "python":
      return source.find(line, PYTHON_TEST)?.[1];
    case "go":
      return source.find(line, GO_TEST)?.[1];
    case "rust":
      return source.find(line, RUST_TEST) && /\bfn (\w+)/.exec(source.from(line))?.[1];
    case "js": {
      const call = source.find(line, JS_TEST);
      if (!call) return undefined;
      if (!call[0].endsWith("(")) return call.input;
      return /^\s*(["'`])(.+?)\1\s*,/.exec(source.from(line, call.index + call[0].length))?.[2];
    }
  }
}
