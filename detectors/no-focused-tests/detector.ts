import { onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { JS, OWN } from "@backseat/kit/files";

// `fit` is also an everyday function name, so it counts only with a title and a callback.
const FOCUS =
  /(?<![\w$.])(?:(?:describe|it|test|suite|context)(?:\.(?:describe|concurrent|serial))*\.only(?=[.(])|(?:fdescribe|fit)(?=\(\s*(["'`]).*\1,\s*(?:async|function|\()))/g;

onWrite({
  globs: [JS, ...OWN],
  detect: (event) => introduced(event, [".only", "fit(", "fdescribe"], (source, line) => source.find(line, FOCUS)?.[0]),
});
