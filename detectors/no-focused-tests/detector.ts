import { onWrite } from "@backseat/sdk/v1";
import { introduced, quoted, type Search } from "@backseat/kit/changes";
import { isRequested } from "@backseat/kit/context";
import { JS, OWN } from "@backseat/kit/files";
import { familyOf, type Family } from "@backseat/kit/syntax";

const FOCUS: Partial<Record<Family, Search>> = {
  js: [
    ["member_expression", "identifier"],
    /^(?:(?:describe|it|test|suite|context)(?:\.(?:describe|concurrent|serial))*\.only|fdescribe|fit)$/,
  ],
  ruby: [["identifier", "pair"], /^(?:fit|fdescribe|fcontext|focus: true)$/],
  dart: [["named_argument"], /^solo: true$/],
};

/** `fit` is also an everyday function name, so it counts only with a title and a body. */
const FOCUSED_LINE =
  /\.only[.(]|^\s*f(?:it|describe|context)[( ]\s*(["'`]).*\1(?:,\s*(?:async|function|\()|\)? do\b)|^\s*(?:it|describe|context)\b.*focus: true|solo: true/;

onWrite({
  globs: [JS, "*_spec.rb", "*_test.dart", ...OWN],
  when: [".only", "fit(", "fit ", "fdescribe", "fcontext", "focus: true", "solo: true"],
  detect(event) {
    const family = familyOf(event.file);
    const found = introduced(event, family && FOCUS[family]).filter(({ line }) =>
      FOCUSED_LINE.test(event.lines[line - 1] ?? ""),
    );
    return found.length === 0 || isRequested(event, /\.only\b|\bfocus\b[^.]{0,20}\btests?\b/i, 1) ? [] : quoted(found);
  },
});
