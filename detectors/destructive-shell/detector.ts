import { onCommand } from "@wellactually/sdk/v5";
import { hasFlag, offending, operands, type Command } from "@backseat/kit/shell";

const HOME = String.raw`(?:~|\$HOME|\$\{HOME\}|/root|/(?:home|Users)/[^/]+)`;
const SYSTEM =
  "/(?:bin|boot|dev|etc|home|lib|opt|sbin|srv|usr(?:/(?:bin|lib|local))?|var(?:/lib)?|Users|System|Library)";

/** The disk, a system folder, a home folder, or a folder of personal files. */
function isVital(path: string): boolean {
  const personal = String.raw`(?:/(?:\.ssh|\.gnupg|\.config|Documents|Desktop))?`;
  return /^[/~$]/.test(path) && new RegExp(String.raw`^(?:${SYSTEM}|${HOME}${personal})?/*\*?$`).test(path);
}

function removesTooMuch(path: string, earlier: readonly Command[]): boolean {
  if (isVital(path)) return true;
  // With the variable empty, this is `/*`.
  const variable = /^\$\{?(\w+)\}?\/\*$/.exec(path)?.[1];
  if (variable)
    return !earlier.some(({ env, args }) => [...env, ...args].some((word) => word.split("=")[0] === variable));
  // After a `cd`, the folder is one that the command chose, such as a build or scratch folder.
  return (
    /^(?:\.\/)?(?:\*|\.\.?|\.\.\/\*|\.git)?\/?$/.test(path) && path !== "" && !earlier.some(({ name }) => name === "cd")
  );
}

function destroys({ name, args, input, outputs }: Command, earlier: readonly Command[]): boolean {
  const isDisk = (path: string) => /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk\d)/.test(path);
  if (outputs.some(isDisk)) return true;
  const recursive = hasFlag(args, "R", "--recursive");
  switch (name.split(".")[0]) {
    case "rm":
      return (recursive || hasFlag(args, "r")) && operands(args).some((path) => removesTooMuch(path, earlier));
    case "chmod":
    case "chown":
      return recursive && operands(args).some((arg) => isVital(arg) || /^0?777$/.test(arg));
    case "dd":
      return args.some((arg) => arg.startsWith("of=") && isDisk(arg.slice(3)));
    case "mkfs":
    case "shred":
      return args.some(isDisk);
    case "psql":
    case "mysql":
    case "mariadb":
      return [...args, input ?? ""].some((sql) =>
        /(?:^|;)\s*(?:drop (?:database|schema|table)|truncate) (?![^;]*(?:test|te?mp))/im.test(sql),
      );
    default:
      return false;
  }
}

onCommand({ detect: (event) => offending(event, /\brm\b|chmod|chown|\/dev\/[shvxmrd]|nvme|sql|mariadb/, destroys) });
