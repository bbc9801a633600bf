// Where a command runs, and which files its words name.

import { normalize } from "node:path";
import type { Command } from "@backseat/sdk/v1";

/** An event or a step with the project's root: where a command's text begins to run. */
export interface Place {
  cwd: string;
  project: string | null;
}

const TEMPORARY = /^(?:\/private)?\/(?:tmp|var\/(?:tmp|folders))(?:\/|$)|\/appdata\/local\/temp(?:\/|$)/i;
const TEMPORARY_VARIABLE = /mktemp|\$\{?(?:env:)?\w*te?mp/i;

/** One spelling for `C:\a`, `c:/a` and Git Bash's `/c/a`. */
function plain(path: string): string {
  return normalize(
    path.replaceAll("\\", "/").replace(/^(?:([A-Za-z]):|\/([a-z]))(?=\/|$)/, (_, a, b) => `/${(a ?? b).toLowerCase()}`),
  );
}

function within(folder: string | undefined, path: string): string | undefined {
  if (/^~|[$`]/.test(path)) return undefined;
  const spelled = plain(path);
  if (spelled.startsWith("/")) return spelled;
  return folder === undefined ? undefined : normalize(`${folder}/${spelled}`);
}

/** The absolute folder that the command works in, after `cd` and `git -C`; undefined if the text does not tell. */
function folderOf({ cwd }: Place, command: Command): string | undefined {
  const folder = command.cwd === null ? undefined : within(plain(cwd), command.cwd);
  return command.name === "git" && command.args[0] === "-C" ? within(folder, command.args[1] ?? ".") : folder;
}

/** An operand as a path from the project's root, which is `"."`; undefined if it lies outside or is not literal. */
export function projectPath(place: Place, command: Command, operand: string): string | undefined {
  const path = within(folderOf(place, command), operand);
  const root = plain(place.project ?? place.cwd);
  if (path === root) return ".";
  return path?.startsWith(`${root}/`) ? path.slice(root.length + 1) : undefined;
}

/** Whether the command is known to work inside the project. */
export function isInProject(place: Place, command: Command): boolean {
  return projectPath(place, command, ".") !== undefined;
}

/** Whether the command works in a temporary folder outside the project. */
export function isScratch(place: Place & { command: string }, command: Command): boolean {
  const folder = folderOf(place, command);
  if (folder === undefined) return TEMPORARY_VARIABLE.test(place.command) || /[\s="']\/tmp\//.test(place.command);
  return TEMPORARY.test(folder) && !isInProject(place, command);
}

/** The last segment of a path, with either kind of slash. */
export function nameOf(path: string): string {
  let slashed = path.replaceAll("\\", "/");
  while (slashed.endsWith("/")) slashed = slashed.slice(0, -1);
  return slashed.slice(slashed.lastIndexOf("/") + 1);
}

/** Whether `path` is `folder` or lies below it. Both are relative to the project. */
export function isUnder(path: string, folder: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`);
}
