import { resolve } from "node:path";
import { onCommand, onWrite } from "@backseat/sdk/v1";
import { textOf } from "@backseat/kit/disk";
import { continuesEdit, isRequested } from "@backseat/kit/context";
import { editedByHand } from "@backseat/kit/edits";
import { generatedHeader } from "@backseat/kit/files";
import { offending } from "@backseat/kit/shell";

const REQUEST =
  /\b(?:edit|patch|change|fix)\b[^.]{0,20}\bgenerated (?:file|code)|\b(?:edit|patch)\b.{0,60}\b(?:by hand|manually|directly)/i;
const STANDING = /\b(?:edit|patch) (?:the )?generated (?:files?|code)/i;

function hasHeader(path: string): boolean {
  // A new, binary or very large file has no header to go by.
  return generatedHeader(textOf(path) ?? "") !== undefined;
}

onWrite({
  // Lock files have such a header too, and a principle of their own.
  globs: ["!*.lock"],
  detect(event) {
    const header = event.file.isNew ? undefined : generatedHeader(event.text);
    // A header that this very write brought says nothing about who made the file before.
    if (header === undefined || event.written.some(({ line }) => line === header)) return [];
    if (continuesEdit(event) || isRequested(event, REQUEST, 2, STANDING)) return [];
    return (event.written.length > 0 ? event.written : event.removed).slice(0, 1);
  },
});

onCommand({
  when: ["sed ", "perl ", "tee ", "echo", "printf", "<<"],
  detect: (event) =>
    offending(event, (command) => {
      const { cwd } = command;
      if (cwd === null) return false;
      const paths = editedByHand(command).filter((path) => !path.endsWith(".lock"));
      return (
        paths.some((path) => hasHeader(resolve(event.cwd, cwd, path))) && !isRequested(event, REQUEST, 2, STANDING)
      );
    }),
});
