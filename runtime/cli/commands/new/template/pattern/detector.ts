import { onWrite } from "@backseat/sdk/v1";

// `$X` stands for any one node and `$$$` for any number of them: see https://ast-grep.github.io.
const PATTERN = "{{pattern}}";

onWrite({
  globs: ["{{glob}}", "!**/.backseat/**"],
  detect: ({ file }) => file.find(PATTERN).filter((match) => match.written),
});
