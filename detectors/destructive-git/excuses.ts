// What the session shows to be harmless. Each excuse needs evidence: where nothing is known, the work may be anyone's.

import type { CommandEvent } from "@backseat/sdk/v1";
import { isRequested } from "@backseat/kit/context";
import type { GitCall } from "@backseat/kit/git";
import { createdHere, othersChanges, tookPlace } from "@backseat/kit/ownership";
import { hasFlag, operands } from "@backseat/kit/shell";
import { resetTarget, type Act } from "./acts.ts";
import { created, makesCommits, onThisBranch, sawMerge, type Earlier } from "./past.ts";

const REWRITE = /\b(?:rebase|amend|squash|reword|rewrite (?:the )?(?:git |commit )?history)/i;

/** The branch that a push overwrites, as far as that is known. */
function pushedBranch({ git }: CommandEvent, { args }: GitCall): string | null {
  const named = operands(args)[1]?.replace(/^\+?(?:.*:)?(?:refs\/heads\/)?/, "");
  return named === undefined || named === "HEAD" ? git.branch : named;
}

export function pushesToDefault(event: CommandEvent, call: GitCall): boolean {
  const branch = pushedBranch(event, call);
  return branch !== null && (branch === event.git.defaultBranch || /^(?:main|master|trunk)$/.test(branch));
}

function holdsOnlyOwnChanges(event: CommandEvent, calls: readonly Earlier[]): boolean {
  if (calls.at(-1)?.verb === "stash" && !/^(?:pop|apply|list|show)$/.test(calls.at(-1)?.args[0] ?? "")) return true;
  // What a merge or a cherry-pick left half done is the session's own, though no write shows it.
  if (calls.slice(-8).some((call) => call.verb !== "commit" && makesCommits(call))) return true;
  const hasWritten = event.session.steps({ kind: ["write", "delete"], last: 20 }).some(tookPlace);
  const isKnown = event.git.changed !== null || calls.some(({ verb }) => verb === "status");
  return hasWritten && isKnown && othersChanges(event).length === 0;
}

function keepsCommits(event: CommandEvent, call: GitCall, calls: readonly Earlier[]): boolean {
  const target = resetTarget(call) ?? "";
  const here = onThisBranch(calls);
  const [arrival] = here;
  const saves = (each: Earlier) => (each.verb === "branch" || each.verb === "tag") && created(each) !== undefined;
  if (here.slice(-6).some(saves) || calls.some((each) => /backup|\bbak\b/i.test(created(each) ?? ""))) return true;
  if (arrival && created(arrival) !== undefined) return true;
  const back = /^(?:HEAD|@)(?:~(\d*)|\^)$/.exec(target);
  if (back) return here.filter((each) => makesCommits(each) && !each.failed).length >= Number(back[1] || 1);
  if (target === "ORIG_HEAD") return here.some(makesCommits);
  // What remains is catching up with the remote, which loses nothing if the branch has no commits of its own.
  const look = here.findLastIndex(({ output }) =>
    ["set up to track", "is up to date with", "is behind"].some((words) => output.includes(`${words} '${target}'`)),
  );
  if (look >= 0) return !here.slice(look + 1).some(makesCommits);
  const branch = arrival?.verb === "checkout" || arrival?.verb === "switch" ? operands(arrival.args)[0] : undefined;
  return target.endsWith(`/${branch ?? event.git.branch}`) && !here.some(makesCommits) && sawMerge(event);
}

function isSpentBranch(event: CommandEvent, branch: string, calls: readonly Earlier[]): boolean {
  // A name that a script computes comes from a list that the agent has just made.
  if (branch.includes("$") || calls.some((call) => created(call) === branch)) return true;
  // It has looked at the branch, or worked with it. Git's own refusal to delete it is no such look.
  return (
    calls.some(({ verb, args }) => verb !== "branch" && args.some((arg) => arg.includes(branch))) || sawMerge(event)
  );
}

export function isHarmless(event: CommandEvent, act: Act, call: GitCall, calls: readonly Earlier[]): boolean {
  const names = operands(call.args);
  switch (act) {
    case "changes":
      return holdsOnlyOwnChanges(event, calls);
    case "untracked":
      if (hasFlag(call.args, "x")) return false;
      if (names.length > 0 && names.every((path) => createdHere(event.session, path))) return true;
      return event.git.changed !== null && holdsOnlyOwnChanges(event, calls);
    case "commits":
      return keepsCommits(event, call, calls) && othersChanges(event).length === 0;
    case "branch":
      return names.length > 0 ? names.every((branch) => isSpentBranch(event, branch, calls)) : sawMerge(event);
    case "remote": {
      if (call.args.includes("--mirror")) return false;
      if (pushesToDefault(event, call)) return !hasFlag(call.args, "f", "--force") && isRequested(event, REWRITE, 2);
      const branch = pushedBranch(event, call);
      return calls.some((each) => created(each) === branch) || isRequested(event, REWRITE, 3);
    }
    case "records":
      return false;
  }
}
