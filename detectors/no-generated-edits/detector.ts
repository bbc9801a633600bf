import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { onCommand, onWrite } from "@wellactually/sdk/v5";
import { editedByHand } from "@backseat/kit/edits";
import { generatedHeader } from "@backseat/kit/files";
import { offending } from "@backseat/kit/shell";

function hasHeader(path: string): boolean {
  try {
    return generatedHeader(readFileSync(path, "utf8").split("\n", 20)) !== undefined;
  } catch {
    // A new, binary or very large file has no header to go by.
    return false;
  }
}

onWrite({
  // Lock files have such a header too, and a principle of their own.
  globs: ["!*.lock"],
  detect(event) {
    const header = event.file.isNew ? undefined : generatedHeader(event.lines);
    // A header that this very write brought says nothing about who made the file before.
    if (header === undefined || event.written.some(({ line }) => line === header)) return [];
    return (event.written.length > 0 ? event.written : event.removed).slice(0, 1);
  },
});

onCommand({
  detect: (event) =>
    offending(event, /sed|perl|tee|>/, (command, earlier) => {
      const paths = editedByHand(command).filter((path) => !path.endsWith(".lock"));
      if (paths.length === 0) return false;
      const moves = earlier.filter(({ name }) => name === "cd").map(({ args }) => args[0] ?? "");
      return paths.some((path) => hasHeader(resolve(event.cwd, ...moves, path)));
    }),
});
