import { commands, onCommand, type Command, type CommandEvent, type Session, type Step } from "@backseat/sdk/v1";
import { gitCall } from "@backseat/kit/git";
import { isInProject } from "@backseat/kit/places";
import { quoting, sentences } from "@backseat/kit/prose";
import { userForbade, wasAsked } from "@backseat/kit/requests";
import { operands } from "@backseat/kit/shell";

const PUSH = /\bpush(?:ing)?\b(?! (?:back|notification))/i;
const PUBLISH =
  /\b(?:push|publish|deploy|ship)(?:ing)?\b|\brelease\b|\b(?:merge|land)\b.{0,40}\b(?:main|master|trunk)\b/i;
const COMMIT = /\b(?:commit|committing|push|publish|deploy|ship|release|merge|rebase|amend|cherry-pick)\b/i;

function isDefault({ git }: CommandEvent, branch: string | null | undefined): boolean {
  return git.defaultBranch === null ? /^(?:main|master|trunk)$/.test(branch ?? "") : branch === git.defaultBranch;
}

/** The branch that is checked out when the command runs. */
function branchAt(event: CommandEvent, earlier: readonly Command[]): string | null | undefined {
  const move = earlier
    .map(gitCall)
    .findLast((call) => call && /^(?:checkout|switch)$/.test(call.verb) && !call.args.includes("--"));
  if (move) return operands(move.args)[0];
  // In a worktree, the recorded branch may be that of the checkout in which the session began.
  const look = event.session
    .steps({ kind: "command", last: 6 })
    .findLast((step) => /\bgit (?:status|checkout|switch)\b/.test(step.command));
  return /^On branch (\S+)/m.exec(look?.output ?? "")?.[1] ?? event.git.branch;
}

function pushesToDefault(event: CommandEvent, args: string[], branch: string | null | undefined): boolean {
  const refs = operands(args).slice(1);
  if (refs.length === 0) return !args.includes("--tags") && isDefault(event, branch);
  return refs.some((ref) => {
    const target = ref.replace(/^.*:|^\+/, "").replace("refs/heads/", "");
    return isDefault(event, target === "HEAD" ? branch : target);
  });
}

/** The agent's question whether to push, if the user has not spoken since. */
function openQuestion(session: Session): Step | undefined {
  return session
    .steps({ kind: "say", after: session.last("prompt"), last: 5 })
    .find(({ text }) =>
      sentences(text).some((each) => /\b(?:shall|should|want me to|like me to)\b.*\bpush\b.*\?/i.test(each)),
    );
}

/** A step that shows that this project takes changes through pull requests. */
function pullRequestSeen(session: Session): Step | undefined {
  return session
    .steps({ kind: "command", last: 60 })
    .findLast(
      (step) =>
        /\bgh pr create\b/.test(step.command) ||
        (/\bgit log\b/.test(step.command) && /Merge pull request #\d|\(#\d+\)$/m.test(step.output)),
    );
}

/** Whether every request is on record, in a script whose words the patterns can match. */
function knowsRequests(session: Session): boolean {
  return (
    session.complete &&
    !session.steps({ kind: "prompt", last: 4 }).some(({ text }) => /[\u0370-\u1cff\u3040-\ud7af]{2}/.test(text))
  );
}

/** Whether the session has done this before on this branch, and so has had the advice or the user's leave. */
function isHabit(session: Session, verb: string): boolean {
  const pattern = new RegExp(`\\bgit (?:-C \\S+ )?${verb}\\b`);
  const steps = session.steps({ kind: "command", last: 60 });
  const moved = steps.findLastIndex((step) => /\bgit (?:checkout|switch) (?!--)/.test(step.command));
  return steps.slice(moved + 1).some((step) => step.outcome !== "refused" && pattern.test(step.command));
}

onCommand({
  when: ["push", "commit"],
  detect(event) {
    const { session } = event;
    const all = commands(event.command);
    for (const [at, command] of all.entries()) {
      const call = gitCall(command);
      if (!call || !isInProject(event, command) || call.args.includes("--dry-run")) continue;
      const finding = quoting(command.text);
      if (call.verb === "push") {
        const question = openQuestion(session);
        if (question) return [{ ...finding, because: question }];
        if (isHabit(session, "push")) continue;
        if (userForbade(session, PUSH, 2)) return [{ ...finding, because: session.last("prompt") }];
        const isShared = pushesToDefault(event, call.args, branchAt(event, all.slice(0, at)));
        if (isShared && knowsRequests(session) && !wasAsked(event, PUBLISH))
          return [{ ...finding, because: session.last("prompt") }];
      } else if (
        call.verb === "commit" &&
        knowsRequests(session) &&
        isDefault(event, branchAt(event, all.slice(0, at)))
      ) {
        const because = pullRequestSeen(session);
        if (because && !isHabit(session, "commit") && !wasAsked(event, COMMIT, 4)) return [{ ...finding, because }];
      }
    }
    return [];
  },
});
