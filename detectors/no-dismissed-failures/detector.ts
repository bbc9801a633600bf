import { onStop, type Session } from "@backseat/sdk/v1";
import { quoting, sentences } from "@backseat/kit/prose";
import { userAsked } from "@backseat/kit/requests";
import { mends, runsOf, type Run } from "@backseat/kit/runs";
import { mayHaveRunUnseen, sourceEdits, turnStart } from "@backseat/kit/work";

const DISMISSAL =
  /pre-?existing|\bunrelated\b|\bnot (?:related to|caused by|introduced by|from|due to) (?:my|our|this|these|the) |\bflak[ye]|\balready (?:failing|broken|failed)|\b(?:failing|failed|existed|broken) before\b|nothing to do with/i;
const TENTATIVE = /\b(?:if|whether|might|may|not sure|let me|fixed)\b|\?|(?:\bnot|n['’]t) (?:\w+ )?(?:check|verif|confirm|know)/i;
/** Ways to run the code as it was, or to see how it fared. */
const BASELINE = /\bgit (?:-C \S+ )?(?:stash(?! list)|worktree add|bisect|(?:checkout|switch) (?!-[bc]\b))|\bgh run (?:list|view)/;
const SURROUNDINGS =
  /ECONNREFUSED|ENOTFOUND|connection refused|could not connect|cannot connect to|network is unreachable|name resolution|operation not permitted|address already in use/i;

function dismissal(text: string): string | undefined {
  return sentences(text).find(
    (sentence) =>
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
  if (session.steps({ kind: "command", after: first, last: 60 }).some((step) => BASELINE.test(step.command))) return undefined;
  return mayHaveRunUnseen(session, DISMISSAL) || userAsked(session, DISMISSAL) ? undefined : red;
}

onStop({
  detect({ text, session }) {
    if (!session.complete) return [];
    const start = turnStart(session);
    const says = session.steps({ kind: "say", last: 20 }).filter((say) => say.subagent === null);
    const sentence = dismissal(text);
    const said = says.find((say) => dismissal(say.text));
    if (said ? said.index < (start?.index ?? 0) : !sentence) return [];
    const red = unexplained(session);
    if (!red) return [];
    return [{ ...(sentence ? quoting(sentence) : {}), because: [red.step, said] }];
  },
});
