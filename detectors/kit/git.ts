import type { Command } from "@backseat/sdk/v1";

export interface GitCall {
  /** `commit`, `push` and so on. */
  verb: string;
  args: string[];
  /** The `name=value` settings given with `-c`. */
  settings: string[];
}

/** The call that a command makes to git, past git's own options. */
export function gitCall({ name, args }: Command): GitCall | undefined {
  if (name !== "git") return undefined;
  const settings: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at]!;
    if (!arg.startsWith("-")) return { verb: arg, args: args.slice(at + 1), settings };
    if (arg === "-c") settings.push(args[at + 1] ?? "");
    if (/^(?:-[cC]|--git-dir|--work-tree|--namespace)$/.test(arg)) at++;
  }
  return undefined;
}
