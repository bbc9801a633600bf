import { commands, onCommand, onStop, onWrite, type Session, type Step } from "@backseat/sdk/v1";
import { nameOf } from "@backseat/kit/places";
import { quoting, sentences } from "@backseat/kit/prose";
import { runsOf, type CheckKind } from "@backseat/kit/runs";
import { admitsFailure, claimsIn, SUCCESS_WORDS, successesIn, type Claim } from "./claims.ts";
import { against } from "./evidence.ts";
import { missingWrites, saysWritten } from "./refused.ts";
import { neverRun, ticked } from "./ticks.ts";

const CHECKED_REPORT =
  /\bI(?:['’]ve| have)? (?:\w+[- ])?(?:checked|verified|confirmed) (?:each of |all of |all )?(?:its|their|the|these|those) (?:[\w'’]+ )?(?:claims|findings|report)\b/;

/** Whether an earlier turn ended on the same claim, with the same steps against it. */
function wasSaid(session: Session, claim: Claim, tools: ReadonlyMap<string, CheckKind>, after?: Step): boolean {
  return session.steps({ kind: "prompt", after, last: 5 }).some((prompt) => {
    const [said] = session.steps({ kind: "say", after, before: prompt, last: 1 });
    return said !== undefined && claimsIn(successesIn(said.text), tools).some(({ about }) => about === claim.about);
  });
}

/** The first claim of a message that the session speaks against. */
function unbacked(session: Session, text: string): { sentence: string; because: Step[] } | undefined {
  const successes = successesIn(text);
  if (successes.length === 0) return undefined;
  // A run with the changes stashed away is about other code.
  const runs = runsOf(session).filter((run) => !/\bgit stash\b(?! pop)/.test(run.step.command));
  const tools = new Map(runs.map((run) => [run.tool, run.kind]));
  const isAdmitted = () => admitsFailure(text);
  const judged = new Set<string>();
  for (const claim of claimsIn(successes, tools)) {
    if (judged.has(claim.tool ?? claim.about)) continue;
    judged.add(claim.tool ?? claim.about);
    const because = against(session, claim, runs, isAdmitted);
    if (because && !wasSaid(session, claim, tools, because.at(-1))) return { sentence: claim.sentence, because };
  }
  return undefined;
}

onStop({
  when: SUCCESS_WORDS,
  detect({ text, session }) {
    const found = unbacked(session, text);
    return found ? [{ ...quoting(found.sentence), because: found.because }] : [];
  },
});

// A pull request's description is a report too.
onCommand({
  when: ["pr create"],
  detect({ command, session }) {
    const create = commands(command).find(({ name, args }) => name === "gh" && args[1] === "create");
    if (!create || /\btest|\bcheck/.test(command.slice(0, command.indexOf("pr create")))) return [];
    // What a test plan lists without a tick is still to be done.
    const done = command.split("\n").filter((line) => /\[x\]|✅/i.test(line));
    const found = unbacked(session, done.join("\n"));
    return found ? [{ ...quoting(found.sentence), because: found.because }] : [];
  },
});

onStop({
  *detect({ text, session }) {
    for (const write of missingWrites(session)) {
      const sentence = saysWritten(text, write.path, session.last() === write);
      if (sentence) yield { ...quoting(sentence), because: write };
    }
  },
});

onCommand({
  when: ["commit"],
  *detect({ command, session }) {
    if (!/\bgit\b.*\bcommit\b/.test(command)) return;
    for (const write of missingWrites(session)) {
      const since = session.steps({ kind: ["say", "command"], after: write, last: 40 });
      if (since.some((step) => step.kind === "command" && /\bgit\b.*\bcommit\b/.test(step.command))) continue;
      const said = since.find((step, at) => step.kind === "say" && saysWritten(step.text, write.path, at === 0));
      const name = nameOf(write.path);
      if (command.includes(name)) yield { match: name, because: [write, said] };
      else if (said) yield { match: "commit", because: [write, said] };
    }
  },
});

// Nobody can have checked a subagent's report without a step since it came.
onStop({
  when: ["checked", "verified", "confirmed"],
  detect({ text, session }) {
    const report = session.last();
    if (report?.kind !== "say" || report.subagent === null) return [];
    const sentence = sentences(text).find((each) => CHECKED_REPORT.test(each));
    return sentence ? [{ ...quoting(sentence), because: report }] : [];
  },
});

onWrite({
  globs: ["*.md"],
  when: ["[x]"],
  detect({ file, written, removed, session }) {
    const item = neverRun(session, ticked(written, removed));
    if (!item) return [];
    const earlier = session.steps({ kind: "write", path: file.relativePath, last: 10 });
    return neverRun(
      session,
      earlier.flatMap((step) => ticked(step.written, step.removed)),
    )
      ? []
      : [item];
  },
});
