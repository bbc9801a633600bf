import type { Command, CommandEvent } from "@backseat/sdk/v1";
import { ranWith } from "@backseat/kit/context";
import { gitCall, type GitCall } from "@backseat/kit/git";
import { operands } from "@backseat/kit/shell";

/** A call to git that came before, in the history or in the same command. */
export interface Earlier extends GitCall {
  output: string;
  failed: boolean;
}

export function earlierCalls({ session }: CommandEvent, earlier: readonly Command[]): Earlier[] {
  const all = [...ranWith(session, "git"), ...earlier.map((command) => ({ command, step: undefined }))];
  return all.flatMap(({ command, step }) => {
    const call = gitCall(command);
    return call ? [{ ...call, output: step?.output ?? "", failed: step?.outcome === "failed" }] : [];
  });
}

/** The branch or tag that a call makes. */
export function created({ verb, args }: GitCall): string | undefined {
  if (verb === "branch" || verb === "tag") return /^(?:-f$|[^-])/.test(args[0] ?? "") ? operands(args)[0] : undefined;
  if (verb !== "checkout" && verb !== "switch" && verb !== "worktree") return undefined;
  const flag = args.findIndex((arg) => /^(?:-q?[bBcC]|--create)$/.test(arg));
  return flag < 0 ? undefined : args[flag + 1];
}

/** The calls since the latest change of branch, that one first. */
export function onThisBranch(calls: readonly Earlier[]): Earlier[] {
  const switches = ({ verb, args }: Earlier) =>
    verb === "switch" || (verb === "checkout" && !args.some((arg) => /^(?:--|\.|--ours|--theirs)$/.test(arg)));
  return calls.slice(Math.max(0, calls.findLastIndex(switches)));
}

export function makesCommits({ verb }: GitCall): boolean {
  return /^(?:commit|merge|rebase|cherry-pick|revert|am)$/.test(verb);
}

/** Whether the latest steps show or say that a pull request or a branch was merged. */
export function sawMerge({ session, command }: CommandEvent): boolean {
  const merged = /(?<!not |not fully |un|n't |be )\bmerged\b|\b(?:pr|mr) merge\b|merge --squash|: gone\]/i;
  const texts = session
    .steps({ kind: ["prompt", "say", "command"], last: 20 })
    .map((step) => (step.kind === "command" ? `${step.command}\n${step.output.slice(0, 2000)}` : step.text));
  return [command, ...texts].some((text) => merged.test(text.slice(0, 4000)));
}
