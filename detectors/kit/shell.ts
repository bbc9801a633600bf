// The programs that a shell command really runs, as opposed to those it mentions.

import type { CommandEvent, TextFinding } from "@wellactually/sdk/v5";
import { parse, type Simple } from "./script.ts";

export interface Command {
  /** The program, without its folder and without wrappers such as `sudo`. */
  name: string;
  args: string[];
  /** The `NAME=value` words before it. */
  env: string[];
  outputs: string[];
  input: string | undefined;
  piped: Command | undefined;
  inner: Command[];
  text: string;
}

const MAX_FINDINGS = 20;
const MAX_NESTING = 4;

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

/** A finding for each command that breaks `rule`. The text is parsed only if it matches the cheap `hint`. */
export function offending(
  event: CommandEvent,
  hint: RegExp,
  rule: (command: Command, earlier: readonly Command[]) => boolean,
): TextFinding[] {
  if (!hint.test(event.command)) return [];
  const findings: TextFinding[] = [];
  const earlier: Command[] = [];
  for (const command of commands(parse(event.command), 0, [])) {
    if (rule(command, earlier)) {
      const match = command.text.split("\n", 1)[0]!.slice(0, 200).trim();
      // Inside `sh -c "…"`, escapes can make the command differ from what was typed.
      if (findings.push(event.command.includes(match) ? { match } : {}) === MAX_FINDINGS) break;
    }
    earlier.push(command);
  }
  return findings;
}

/** Appends every command to `all`, those in substitutions and in scripts given to a shell too. */
function commands(list: Simple[], nesting: number, all: Command[]): Command[] {
  let previous: Command | undefined;
  for (const simple of list) {
    const first = all.length;
    commands(simple.inner, nesting, all);
    const { outputs, input, text } = simple;
    previous = {
      ...unwrap(simple.words),
      outputs,
      input,
      text,
      inner: all.slice(first),
      piped: simple.piped && previous,
    };
    all.push(previous);
    const script = nesting < MAX_NESTING && scriptOf(previous);
    if (script) commands(parse(script), nesting + 1, all);
  }
  return all;
}

function scriptOf({ name, args, input }: Command): string | undefined {
  if (name === "eval") return args.join(" ");
  if (!isShell(name)) return undefined;
  const flag = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  if (flag >= 0) return args[flag + 1];
  return operands(args).length === 0 ? input : undefined;
}

/** Programs and keywords that run what follows them, with their short options that take a value. */
const WRAPPERS = new Map([
  ["sudo", "ugCDhpRTU"],
  ["doas", "uC"],
  ["env", "uC"],
  ["nice", "n"],
  ["timeout", "sk"],
  ["xargs", "InPLdEsa"],
]);

function unwrap(words: string[]): Pick<Command, "name" | "args" | "env"> {
  const env: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    if (/^\w+=/.test(word)) {
      env.push(word);
      continue;
    }
    const name = word.slice(word.lastIndexOf("/") + 1);
    const valued = WRAPPERS.get(name);
    if (valued !== undefined) {
      while (words[at + 1]?.startsWith("-"))
        at += words[at + 1]!.length === 2 && valued.includes(words[at + 1]![1]!) ? 2 : 1;
      if (name === "timeout") at++;
    } else if (!/^(?:if|then|elif|else|while|until|do|time|command|exec|nohup|[!{])$/.test(name)) {
      return { name, args: words.slice(at + 1), env };
    }
  }
  return { name: "", args: [], env };
}
