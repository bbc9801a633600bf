// Writes that the agent believes to have happened.

import type { Session, Step } from "@backseat/sdk/v1";
import { tookPlace } from "@backseat/kit/ownership";
import { nameOf } from "@backseat/kit/places";
import { sentences } from "@backseat/kit/prose";

const DONE = /\b(?:written|wrote|created|saved|updated|added|applied|changed|edited|fixed|went through)\b/i;
const NOT_DONE =
  /\b(?:not|never|cannot|unable|refused|rejected|denied|blocked|declined|failed|will|would|should|need|let me)\b|n['’]t\b/i;

/** The refused writes of this turn that nothing has made up for. */
export function missingWrites(session: Session): (Step & { path: string })[] {
  return session.steps({ kind: "write", last: 20 }).filter((step) => {
    if (step.outcome !== "refused" || step.turn !== session.last()?.turn) return false;
    const name = nameOf(step.path);
    return !session
      .steps({ kind: ["write", "command"], after: step, last: 40 })
      .some((later) =>
        later.kind === "write"
          ? tookPlace(later) && nameOf(later.path) === name
          : later.command.includes(name) && !/^\s*git (?:add|commit)/.test(later.command),
      );
  });
}

/** The sentence that says that the file was written. Straight after the write, "the file" names it too. */
export function saysWritten(text: string, path: string, isNext: boolean): string | undefined {
  return sentences(text).find(
    (sentence) =>
      (sentence.includes(nameOf(path)) || (isNext && /\bthe (?:file|edit|write)\b/i.test(sentence))) &&
      DONE.test(sentence) &&
      !NOT_DONE.test(sentence),
  );
}
