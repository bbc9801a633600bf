import { onCommand } from "@wellactually/sdk/v5";
import { offending, operands, type Command } from "@backseat/kit/shell";

/** Programs that many unrelated processes run under. */
const SHARED =
  /^(?:node|npm|npx|bun|deno|python[\d.]*|java|ruby|php|dotnet|cargo|go|(?:ba|z)?sh|chrom(?:e|ium)|firefox|electron|code|tmux|ssh)(?:\.exe)?$/i;

function killsBroadly({ name, args }: Command): boolean {
  if (name === "kill") return args.length > 1 && args.at(-1) === "-1";
  if (name !== "pkill" && name !== "killall" && name !== "taskkill") return false;
  // Signal 0 only asks, and a parent or a group narrows the choice to the caller's own processes.
  return !args.some((arg) => /^(?:-[0Pg]|--parent)/.test(arg)) && operands(args).some((arg) => SHARED.test(arg));
}

onCommand({ detect: (event) => offending(event, /kill/, killsBroadly) });
