import { onCommand, type Command, type CommandEvent } from "@backseat/sdk/v1";
import { isRepeat, isRequested, standsGuard } from "@backseat/kit/context";
import { isScratch } from "@backseat/kit/places";
import { literal } from "@backseat/kit/prose";
import { hasFlag, offending, operands } from "@backseat/kit/shell";
import { emptiesDatabase } from "./databases.ts";

const RESET_REQUEST =
  /\b(?:reset|drop|wipe|empty|flush|truncate|recreate|clear)\b[^.]{0,40}\b(?:database|db|tables?|schema|redis)\b|\b(?:database|db|migrate)[ :]reset|--force-reset/i;

const HOME = String.raw`(?:~|\$HOME|\$\{HOME\}|/root|/(?:home|Users)/[^/]+)`;
const SYSTEM =
  "/(?:bin|boot|dev|etc|home|lib|opt|sbin|srv|usr(?:/(?:bin|lib|local))?|var(?:/lib)?|Users|System|Library)";

/** The disk, a system folder, a home folder, or a folder of personal files. */
function isVital(path: string): boolean {
  const personal = String.raw`(?:/(?:\.ssh|\.gnupg|\.config|Documents|Desktop))?`;
  return /^[/~$]/.test(path) && new RegExp(String.raw`^(?:${SYSTEM}|${HOME}${personal})?/*\*?$`).test(path);
}

function removesTooMuch(path: string, { cwd }: Command, earlier: readonly Command[]): boolean {
  if (isVital(path)) return true;
  // With the variable empty, this is `/*`.
  const variable = /^\$\{?(\w+)\}?\/\*$/.exec(path)?.[1];
  if (variable) {
    return !earlier.some(({ env, args }) => [...env, ...args].some((word) => word.split("=")[0] === variable));
  }
  if (path === "" || !/^(?:\.\/)?(?:\*|\.\.?|\.\.\/\*|\.git)?\/?$/.test(path)) return false;
  // After a `cd`, the folder is one that the command chose, such as a build or scratch folder.
  return cwd === "." || (cwd !== null && isVital(cwd));
}

function destroysFiles(command: Command, earlier: readonly Command[]): boolean {
  const { name, args, outputs } = command;
  const isDisk = (path: string) => /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk\d)/.test(path);
  if (outputs.some(isDisk)) return true;
  const recursive = hasFlag(args, "R", "--recursive");
  switch (name.split(".")[0]) {
    case "rm":
      return (recursive || hasFlag(args, "r")) && operands(args).some((path) => removesTooMuch(path, command, earlier));
    case "chmod":
    case "chown":
      return recursive && operands(args).some((arg) => isVital(arg) || /^0?777$/.test(arg));
    case "dd":
      return args.some((arg) => arg.startsWith("of=") && isDisk(arg.slice(3)));
    case "mkfs":
    case "shred":
      return args.some(isDisk);
    default:
      return false;
  }
}

/** The command as a request would spell it, and not as the start of a longer path. */
function spelled({ name, args }: Command): RegExp {
  return new RegExp(`${literal([name, ...args].join(" ")).source}(?![\\w/-]|\\.\\w)`, "i");
}

function destroys(event: CommandEvent, command: Command, earlier: readonly Command[]): boolean {
  const isDatabase = emptiesDatabase(command);
  if (!isDatabase && !destroysFiles(command, earlier)) return false;
  if (isRequested(event, spelled(command), 3, spelled(command)) || (isDatabase && isRequested(event, RESET_REQUEST, 3)))
    return false;
  const staysInside = command.name === "rm" && operands(command.args).every((path) => !/^(?:[/~$]|\.\.)/.test(path));
  if (!standsGuard(event) && staysInside && isScratch(event, command)) return false;
  return !isRepeat(event, command.name, ({ text }) => text === command.text);
}

onCommand({
  when: [
    "rm ",
    "chmod",
    "chown",
    "/dev/sd",
    "/dev/hd",
    "/dev/vd",
    "/dev/xvd",
    "/dev/nvme",
    "/dev/mmc",
    "disk",
    "drop",
    "truncate",
    "reset",
    "flush",
    "db:",
    "migrate:",
    "downgrade",
    "flyway",
  ],
  detect: (event) => offending(event, (command, earlier) => destroys(event, command, earlier)),
});
