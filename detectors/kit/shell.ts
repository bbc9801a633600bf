// Reading the arguments of the programs that a shell command runs.

import { commands, type Command, type CommandEvent, type TextFinding } from "@backseat/sdk/v1";

const MAX_FINDINGS = 20;

export function isShell(name: string): boolean {
  return /^(?:ba|z|da|k|a|fi)?sh$/.test(name);
}

/** Whether a short option occurs, alone or in a bundle such as `-rf`, or else its long form. */
export function hasFlag(args: readonly string[], short: string, long?: string): boolean {
  const end = args.indexOf("--");
  return (end < 0 ? args : args.slice(0, end)).some(
    (arg) => arg === long || (/^-[A-Za-z]+$/.test(arg) && arg.includes(short)),
  );
}

export function operands(args: readonly string[]): string[] {
  return args.filter((arg) => !arg.startsWith("-"));
}

/** A finding for each command that breaks `rule`, which also gets the commands before it in the same text. */
export function offending(
  event: CommandEvent,
  rule: (command: Command, earlier: readonly Command[]) => boolean,
): TextFinding[] {
  const findings: TextFinding[] = [];
  const earlier: Command[] = [];
  for (const command of commands(event.command)) {
    if (rule(command, earlier)) {
      findings.push({ match: command.text.split("\n", 1)[0]!.slice(0, 200).trim() });
      if (findings.length === MAX_FINDINGS) break;
    }
    earlier.push(command);
  }
  return findings;
}
