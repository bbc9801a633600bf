import type { Command } from "@backseat/sdk/v1";
import { operands } from "./shell.ts";

/** The files that a command fills with text of the agent's own, as opposed to a tool's output. */
export function editedByHand({ name, args, outputs, input, piped }: Command): string[] {
  if ((name === "sed" || name === "perl") && args.some((arg) => /^(?:-[A-Za-z0]{0,3}i|--in-place)/.test(arg))) {
    return operands(args).slice(1);
  }
  const typed = (program?: string) => program === "echo" || program === "printf";
  if (name === "tee") return input !== null || typed(piped?.name) ? operands(args) : [];
  return typed(name) || (name === "cat" && input !== null) ? outputs : [];
}
