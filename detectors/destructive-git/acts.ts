import type { GitCall } from "@backseat/kit/git";
import { hasFlag, operands } from "@backseat/kit/shell";

/** What a call to git throws away. */
export type Act = "changes" | "untracked" | "commits" | "branch" | "remote" | "records";

/** Where `reset --hard` moves the branch to, unless it stays where it is. */
export function resetTarget({ args }: GitCall): string | undefined {
  return operands(args).find((arg) => arg !== "HEAD" && arg !== "@");
}

export function isLeased({ args }: GitCall): boolean {
  return args.some((arg) => arg.startsWith("--force-with-lease"));
}

/** Discarding single files by name is left to `keep-others-work`, which knows whose they are. */
export function actOf(call: GitCall): Act | undefined {
  const { verb, args } = call;
  if (args.includes("--help") || args.includes("--dry-run")) return undefined;
  const forced = hasFlag(args, "f", "--force");
  const wholeTree = operands(args).some((path) => /^(?:\.\/?|\*|:\/)$/.test(path));
  const when = (holds: boolean, act: Act) => (holds ? act : undefined);
  switch (verb) {
    case "reset":
      return when(args.includes("--hard"), resetTarget(call) === undefined ? "changes" : "commits");
    case "clean":
      // `-X` takes only ignored files, which a build makes again.
      return when(forced && !hasFlag(args, "n") && !hasFlag(args, "X"), "untracked");
    case "checkout":
      if (hasFlag(args, "p", "--patch") || args.includes("--ours") || args.includes("--theirs")) return undefined;
      return when(wholeTree || (forced && !args.includes("--")), "changes");
    case "switch":
      return when(forced || args.includes("--discard-changes"), "changes");
    case "restore":
      return when(wholeTree && (!hasFlag(args, "S", "--staged") || hasFlag(args, "W", "--worktree")), "changes");
    case "rm":
      return when(forced && wholeTree && !args.includes("--cached"), "changes");
    case "read-tree":
      return when(args.includes("--reset") && hasFlag(args, "u"), "changes");
    case "checkout-index":
      return when(forced && hasFlag(args, "a", "--all") && !args.some((arg) => arg.startsWith("--prefix")), "changes");
    case "push": {
      const overwrites = forced || isLeased(call) || args.some((arg) => arg === "--mirror" || arg.startsWith("+"));
      return when(overwrites && !hasFlag(args, "n"), "remote");
    }
    case "branch":
      return when(hasFlag(args, "D") || (forced && hasFlag(args, "d", "--delete")), "branch");
    case "stash":
      return when(args[0] === "clear", "records");
    case "reflog":
      return when(args[0] === "expire" && args.some((arg) => /^--expire(?:-\w+)?=(?:now|all)$/.test(arg)), "records");
    default:
      return when(verb === "filter-branch", "records");
  }
}
