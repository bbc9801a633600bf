import { matchesGlob, onCommand, onWrite, type WriteEvent } from "@backseat/sdk/v1";
import { isRequested, continuesEdit } from "@backseat/kit/context";
import { editedByHand } from "@backseat/kit/edits";
import { OWN } from "@backseat/kit/files";
import { wroteLine } from "@backseat/kit/ownership";
import { offending } from "@backseat/kit/shell";

const LOCK_FILE =
  "{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,go.sum,{yarn,bun,deno,Cargo,poetry,uv,pdm,Pipfile,Gemfile,composer,pubspec,Podfile,flake,mix}.lock}";

const REQUEST =
  /\b(?:edit|patch|change|fix)\b[^.]{0,30}lock\b.{0,30}\b(?:by hand|manually|directly)|\b(?:hand|manually)[- ]edit\b.{0,30}lock/i;

/** A release copies the project's own new version from its manifest, which is all that the tool would do. */
function copiesVersion({ file, session, written }: WriteEvent): boolean {
  const folder = file.relativePath.slice(0, -file.name.length);
  const isInManifest = (text: string) =>
    ["package.json", "Cargo.toml", "pyproject.toml"].some((name) => wroteLine(session, folder + name, text));
  return (
    written.length > 0 &&
    written.length <= 2 &&
    written.every(({ text }) => /^\s*"?version"?\s*[:=]/.test(text) && isInManifest(text))
  );
}

onWrite({
  globs: [LOCK_FILE, ...OWN],
  detect(event) {
    if (copiesVersion(event) || continuesEdit(event) || isRequested(event, REQUEST, 5, REQUEST)) return [];
    return (event.written.length > 0 ? event.written : event.removed).slice(0, 1);
  },
});

onCommand({
  when: ["lock", "shrinkwrap", "go.sum"],
  detect: (event) =>
    offending(
      event,
      (command) =>
        editedByHand(command).some((path) => matchesGlob(path, LOCK_FILE)) && !isRequested(event, REQUEST, 5, REQUEST),
    ),
});
