import { onCommand } from "@wellactually/sdk/v5";
import { gitCall, type GitCall } from "@backseat/kit/git";
import { hasFlag, offending, operands } from "@backseat/kit/shell";

function discards({ verb, args }: GitCall): boolean {
  if (args.includes("--help") || args.includes("--dry-run")) return false;
  const forced = hasFlag(args, "f", "--force");
  const wholeTree = operands(args).some((path) => /^(?:\.\/?|\*|:\/)$/.test(path));
  switch (verb) {
    case "reset":
      return args.includes("--hard");
    case "clean":
      // `-X` takes only ignored files, which a build makes again.
      return forced && !hasFlag(args, "n") && !hasFlag(args, "X");
    case "checkout":
      return (forced || wholeTree) && !hasFlag(args, "p", "--patch");
    case "switch":
      return forced || args.includes("--discard-changes");
    case "restore":
      return wholeTree && (!hasFlag(args, "S", "--staged") || hasFlag(args, "W", "--worktree"));
    case "push":
      return (forced || args.some((arg) => arg === "--mirror" || arg.startsWith("+"))) && !hasFlag(args, "n");
    case "branch":
      return hasFlag(args, "D") || (forced && hasFlag(args, "d", "--delete"));
    case "stash":
      return args[0] === "clear";
    case "reflog":
      return args[0] === "expire" && args.some((arg) => /^--expire(?:-unreachable)?=(?:now|all)$/.test(arg));
    default:
      return verb === "filter-branch";
  }
}

onCommand({
  detect: (event) =>
    offending(event, /git/, (command) => {
      const call = gitCall(command);
      return call !== undefined && discards(call);
    }),
});
