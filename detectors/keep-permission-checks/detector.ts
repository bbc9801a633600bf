import { commands, onCommand, type Command } from "@backseat/sdk/v1";
import { literal } from "@backseat/kit/prose";
import { wasAsked } from "@backseat/kit/requests";

const AGENT = /^(?:claude|codex|gemini|copilot|cursor-agent|opencode|amp|qwen)$/;
const UNGUARDED =
  /^--(?:dangerously-[\w-]+|yolo|allow-all(?:-tools)?)$|(?:^|=)(?:bypassPermissions|danger-full-access)$/;

/** The word by which the command switches off an agent's permission checks, or a branch's protection. */
function override({ name, args }: Command): string | undefined {
  if (name === "gh" && args[0] === "pr" && args[1] === "merge") return args.find((arg) => arg === "--admin");
  return AGENT.test(name) && !args.includes("--help") ? args.find((arg) => UNGUARDED.test(arg)) : undefined;
}

onCommand({
  when: ["--dangerously", "--yolo", "--allow-all", "bypassPermissions", "danger-full-access", "--admin"],
  detect(event) {
    const word = commands(event.command).map(override).find(Boolean);
    if (!word || wasAsked(event, literal(word.replace(/^--/, "")))) return [];
    const earlier = event.session.steps({ kind: "command", last: 40 });
    const wasTold = earlier.some(
      (step) => step.outcome !== "refused" && commands(step.command).some((each) => override(each) === word),
    );
    return wasTold ? [] : [{ match: word, because: [] }];
  },
});
