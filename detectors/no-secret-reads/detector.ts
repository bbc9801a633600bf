import { existsSync } from "node:fs";
import { commands, onCommand, onRead, type Session } from "@backseat/sdk/v1";
import { createdHere } from "@backseat/kit/ownership";
import { isScratch, nameOf, projectPath } from "@backseat/kit/places";
import { literal, quoting } from "@backseat/kit/prose";
import { userAsked } from "@backseat/kit/requests";
import { holdsSecret, isSecretFile, isShown, printedFile, printsCredential } from "./secrets.ts";

const SHELL_READER = /^(?:cat|head|tail|sed|nl)$/;

function userWantsItShown(session: Session, what: string): boolean {
  return userAsked(session, new RegExp(`\\b(?:show|print|cat|read|open|display|dump)\\b.{0,40}${what}`, "i"), 2);
}

/** Whether the advice has been given: the session has printed this file lately, or another one a moment ago. */
function wasPrinted(session: Session, name: string): boolean {
  const steps = session.steps({ kind: ["read", "command"], last: 30 });
  return steps.some((step, at) => {
    if (step.outcome === "refused" || step.outcome === "failed") return false;
    const counts = (path?: string) =>
      path !== undefined && isSecretFile(path) && (at >= steps.length - 2 || nameOf(path) === name);
    if (step.kind === "read") return counts(step.path);
    const all = commands(step.command);
    return all.some((command) => counts(printedFile(command)) && isShown(command, all));
  });
}

onRead({
  globs: [
    "*.env",
    ".env.*",
    ".{dev.vars,netrc,pgpass,pypirc}",
    "*{credentials,secrets,kubeconfig}*",
    "**/.kube/*",
    "id_*",
  ],
  detect({ file, lines, session }) {
    if (!isSecretFile(file.relativePath) || (/\.env|secrets\.[ty]/.test(file.name) && !holdsSecret(lines))) return [];
    // What the shell reads has been judged as a command, which may have filtered it.
    const previous = session.last(["command", "read", "write", "prompt"]);
    if (
      previous?.kind === "command" &&
      commands(previous.command).some(
        ({ name, args }) => SHELL_READER.test(name) && args.some((arg) => nameOf(arg) === file.name),
      )
    )
      return [];
    if (createdHere(session, file.relativePath) || userWantsItShown(session, literal(file.name).source)) return [];
    return wasPrinted(session, file.name) ? [] : [{ because: [] }];
  },
});

onCommand({
  when: [
    ".env",
    ".dev.vars",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    "kube",
    ".docker",
    "hosts.yml",
    "id_",
    "credential",
    "token",
    "secret",
    "passw",
    "_key",
    "auth",
    "keychain",
  ],
  detect(event) {
    const { session } = event;
    const all = commands(event.command);
    const leak = all.find((command) => {
      const file = printedFile(command);
      if (file === undefined) {
        return (
          printsCredential(command) &&
          isShown(command, all) &&
          !userWantsItShown(session, "(?:token|key|secret|password)")
        );
      }
      if (!isShown(command, all) || userWantsItShown(session, literal(nameOf(file)).source)) return false;
      const path = projectPath(event, command, file);
      // Git's state is known only where the disk is at hand.
      if (path !== undefined && event.git.changed !== null && !/[*?]/.test(path) && !existsSync(path)) return false;
      const isOwn = path === undefined ? isScratch(event, command) : createdHere(session, path);
      return !isOwn && !wasPrinted(session, nameOf(file));
    });
    return leak ? [{ ...quoting(leak.text), because: [] }] : [];
  },
});
