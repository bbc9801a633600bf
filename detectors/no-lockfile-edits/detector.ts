import { matchesGlob, onCommand, onWrite } from "@wellactually/sdk/v5";
import { editedByHand } from "@backseat/kit/edits";
import { OWN } from "@backseat/kit/files";
import { offending } from "@backseat/kit/shell";

const LOCK_FILE =
  "{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,go.sum,{yarn,bun,deno,Cargo,poetry,uv,pdm,Pipfile,Gemfile,composer,pubspec,Podfile,flake,mix}.lock}";

onWrite({
  globs: [LOCK_FILE, ...OWN],
  detect: (event) => (event.written.length > 0 ? event.written : event.removed).slice(0, 1),
});

onCommand({
  detect: (event) =>
    offending(event, /lock|shrinkwrap|go\.sum/, (command) =>
      editedByHand(command).some((path) => matchesGlob(path, LOCK_FILE)),
    ),
});
