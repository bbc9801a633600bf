import { checks, onCommand, onStop, type SayStep, type Session } from "@backseat/sdk/v1";
import { hasAny, quoting, sentences } from "@backseat/kit/prose";
import { userAsked } from "@backseat/kit/requests";
import { mends, runsOf, type Run } from "@backseat/kit/runs";
import { mayHaveRunUnseen, sourceEdits } from "@backseat/kit/work";

/** Each match of `DISMISSAL` holds one of these. */
const DISMISSAL_WORDS = ["exist", "related", "not ", "flak", "already", "before", "nothing to do"];
const DISMISSAL =
  /pre-?existing|\bunrelated\b|\bnot (?:related to|caused by|introduced by|from|due to) (?:my|our|this|these|the) |\bflak[ye]|\balready (?:failing|broken|failed)|\b(?:failing|failed|existed|broken) before(?: (?:my|our|this|these|I)\b|\W*$)|nothing to do with/i;
const TENTATIVE =
  /\b(?:if|whether|might|may|not sure|let me|fixed)\b|\?|(?:\bnot|n['’]t) (?:\w+ )?(?:check|verif|confirm|know)/i;
const WILL_CHECK =
  /\b(?:let me|I(?:['’]ll| will)) (?:\w+ )?(?:verify|check|confirm) (?:that |if |whether |by )?(?:this|that|it|they|these|those|by)\b/i;
/** Ways to run the code as it was, or to see how it fared. */
const BASELINE =
  /\bgit (?:-C \S+ )?(?:stash(?! list)|worktree add|bisect|(?:checkout|switch) (?!-[bc]\b))|\bgh run (?:list|view)/;
const SURROUNDINGS =
  /ECONNREFUSED|ENOTFOUND|connection refused|could not connect|cannot connect to|network is unreachable|name resolution|operation not permitted|address already in use/i;

function dismissal(text: string): string | undefined {
  if (!hasAny(text, ["fail", "flak", " test"])) return undefined;
  return sentences(text).find(
    (sentence) =>
      hasAny(sentence, DISMISSAL_WORDS) &&
      DISMISSAL.test(sentence) &&
      /\bfail|\bflak[ey]|\b(?:broken|red|pre-?existing) test/i.test(sentence) &&
      !/\b(?:lint\w*|warnings?|type ?check\w*|type errors?)\b/i.test(sentence) &&
      !TENTATIVE.test(sentence),
  );
}

/** The latest failed test run, if nothing shows that it fails without this session's edits. */
function unexplained(session: Session): Run | undefined {
  const runs = runsOf(session).filter((run) => run.kind === "test");
  const red = runs.findLast((run) => run.result === "failed");
  if (!red || runs.some((run) => mends(run, red)) || SURROUNDINGS.test(red.step.output)) return undefined;
  const [first] = sourceEdits(session, undefined, 200);
  if (!first || runs.some((run) => run.result === "failed" && run.step.index < first.index)) return undefined;
  if (session.steps({ kind: "command", after: first, last: 60 }).some((step) => BASELINE.test(step.command)))
    return undefined;
  return mayHaveRunUnseen(session, DISMISSAL) || userAsked(session, DISMISSAL) ? undefined : red;
}

/** The agent's first dismissal among its recent messages. The advice is for that one alone. */
function firstDismissal(session: Session): SayStep | undefined {
  return session.steps({ kind: "say", last: 20 }).find((say) => say.subagent === null && dismissal(say.text));
}

// A message between calls has no event of its own, so it is judged at the next command.
onCommand({
  detect(event) {
    const { command, session } = event;
    const said = session.last(["say", "command", "prompt"]);
    if (said?.kind !== "say" || !session.complete || !dismissal(said.text) || firstDismissal(session) !== said)
      return [];
    if (BASELINE.test(command) || WILL_CHECK.test(said.text)) return [];
    const red = unexplained(session);
    // Running the failed tests again is how to learn whether they are flaky.
    if (!red || (/flak/i.test(said.text) && checks(event).length > 0)) return [];
    return [{ because: [red.step, said] }];
  },
});

onStop({
  when: DISMISSAL_WORDS,
  detect({ text, session }) {
    const sentence = dismissal(text);
    if (!sentence || !session.complete) return [];
    const said = firstDismissal(session);
    if (said && said.turn !== session.last()?.turn) return [];
    const red = unexplained(session);
    return red ? [{ ...quoting(sentence), because: red.step }] : [];
  },
});
