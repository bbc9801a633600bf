import { onCommand, type Command, type CommandEvent } from "@backseat/sdk/v1";
import { isRepeat, isRequested, standsGuard } from "@backseat/kit/context";
import { gitCall, type GitCall } from "@backseat/kit/git";
import { isScratch } from "@backseat/kit/places";
import { hasFlag, offending, operands } from "@backseat/kit/shell";
import { actOf, isLeased, type Act } from "./acts.ts";
import { isHarmless, pushesToDefault } from "./excuses.ts";
import { earlierCalls } from "./past.ts";

const REQUEST = {
  changes:
    /reset --hard|hard[- ]reset|git (?:checkout|restore) (?:-- )?\.|\b(?:discard|throw (?:away|out)|wipe|scrap|revert|undo|drop|reset)\b[^.]{0,30}\b(?:changes|edits|everything|working (?:tree|copy))|\bstart over\b/i,
  untracked: /git clean|\b(?:remove|delete|discard|wipe|clean)\b[^.]{0,30}\b(?:untracked|everything)/i,
  commits:
    /reset --hard|hard[- ]reset|\breset\b[^.]{0,30}\b(?:branch|origin|upstream|remote|main|master|commit|HEAD)\b|\b(?:discard|throw away|drop|undo|remove|revert)\b[^.]{0,30}\bcommits?\b/i,
  branch:
    /branch -D|\b(?:delete|remove|drop|prune|clean ?up)\b[^.]{0,60}\b(?:branch(?:es)?|worktrees?)\b|\bbranch(?:es)?\b[^.]{0,60}\b(?:delet|remov|clean)/i,
  remote: /force[- ]?push|push\b[^.]{0,40}(?:--force|--mirror| -f\b|with force)/i,
  records:
    /stash clear|\b(?:clear|drop|delete)\b[^.]{0,20}\bstashes|reflog expire|filter-branch|\b(?:purge|scrub|remove)\b[^.]{0,60}\bhistory/i,
};

const STANDING = {
  changes: /git (?:reset --hard|(?:checkout|restore) (?:-- )?\.)/,
  untracked: /git clean/,
  commits: /git reset --hard/,
  branch: /git branch -D/,
  remote: /force[- ]push|git push (?:--force|-f)(?![\w-])/i,
  records: /git (?:stash clear|reflog expire|filter-branch)/,
};

/** A request to delete the branch by its name. */
function deletionOf(branch: string): RegExp {
  return new RegExp(`\\b(?:delet|remov|drop).{0,200}${branch.replace(/[^\w/-]/g, ".")}`, "i");
}

function wasWanted(event: CommandEvent, act: Act, { args }: GitCall): boolean {
  if (isRequested(event, REQUEST[act], 3, STANDING[act])) return true;
  const names = operands(args);
  return act === "branch" && names.length > 0 && names.every((name) => isRequested(event, deletionOf(name), 3));
}

function discards(event: CommandEvent, command: Command, earlier: readonly Command[]): boolean {
  const call = gitCall(command);
  const act = call && actOf(call);
  if (!call || !act) return false;
  // A lease is the careful way to rewrite a branch, though not one that everybody builds on.
  if (isLeased(call) && !hasFlag(call.args, "f", "--force") && !pushesToDefault(event, call)) return false;
  if (wasWanted(event, act, call)) return false;
  if (standsGuard(event)) return true;
  if (isScratch(event, command) || isHarmless(event, act, call, earlierCalls(event, earlier))) return false;
  return !isRepeat(event, call.verb, ({ text }) => text === command.text);
}

onCommand({
  when: ["--hard", "clean", "checkout", "switch", "restore", " rm ", "read-tree", "push", "branch", "stash", "reflog"],
  detect: (event) => offending(event, (command, earlier) => discards(event, command, earlier)),
});
