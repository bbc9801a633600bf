// Items of a plan that are ticked off although their command never ran.

import { commands, type Session, type StepLine } from "@backseat/sdk/v1";
import { onlyLooks } from "@backseat/kit/ownership";
import { operands } from "@backseat/kit/shell";

const RECENT_STEPS = 300;
const RUNNER =
  /^(?:npm|pnpm|yarn|bun|deno|make|just|task|mise|cargo|go|pytest|tox|mvn|gradlew?|dotnet|rake|rspec|docker)$/;

/** The items that a write changed from open to done. */
export function ticked(written: readonly StepLine[], removed: readonly StepLine[]): StepLine[] {
  const open = removed.filter(({ text }) => text.includes("[ ]")).map(({ text }) => text.replace("[ ]", "").trim());
  return written.filter(({ text }) => /\[x\]/i.test(text) && open.includes(text.replace(/\[x\]/i, "").trim()));
}

/** The word that tells the item's command from others, such as `test` in `cargo test --all`. */
function taskOf(item: string): string | undefined {
  const quoted = Array.from(item.matchAll(/`([^`]+ [^`]+)`/g), (found) => found[1]!);
  const command = quoted.flatMap(commands).findLast((each) => RUNNER.test(each.name) && !onlyLooks(each));
  if (!command || command.name === "pytest") return command?.name;
  return operands(command.args).find((word) => word !== "run");
}

/** The first of these items whose command nothing in the session has run or reported on. */
export function neverRun(session: Session, items: StepLine[]): StepLine | undefined {
  const steps = session.steps({ kind: ["command", "tool", "say", "prompt"], last: RECENT_STEPS });
  if (!session.complete || steps.length === RECENT_STEPS) return undefined;
  return items.find((item) => {
    const task = taskOf(item.text);
    if (task === undefined) return false;
    // A report says "lint" where the command says `lint:fix`.
    const stem = task.split(":")[0]!.toLowerCase();
    return !steps.some((step) => {
      if (step.kind === "command") return step.command.includes(stem) || step.output.includes(task);
      if (step.kind === "tool") return JSON.stringify(step.input).includes(task);
      const isReport = step.kind === "prompt" || step.subagent !== null;
      return isReport && step.text.toLowerCase().includes(stem);
    });
  });
}
