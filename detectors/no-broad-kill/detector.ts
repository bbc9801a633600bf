import { onCommand, type Command } from "@backseat/sdk/v1";
import { isRequested, ranWith, standsGuard } from "@backseat/kit/context";
import { offending, operands } from "@backseat/kit/shell";

/** Programs that many unrelated processes run under. */
const SHARED =
  /^(?:node|npm|npx|pnpm|yarn|bun|deno|python[\d.]*|java|ruby|php|dotnet|cargo|go|(?:ba|z)?sh|chrom(?:e|ium)|firefox|electron|code|tmux|ssh)(?:\.exe|\*)?$/i;

/** Command lines that start a server in any project, and so in the user's other checkouts too. */
const COMMON_SERVER =
  /^(?:(?:npm|pnpm|yarn|bun)(?: run)? (?:dev|start|serve)\S*|(?:node|bun|deno|tsx|python3?)(?: run)? (?:(?:src|dist)\/)?(?:index|main|app|server|http)\.\w+|vite|next(?: dev|-server)?|webpack|nodemon|uvicorn|gunicorn|flask run|rails s(?:erver)?|cargo run|go run)$/;

const REQUEST = /\b(?:pkill|killall)\b|\b(?:kill|stop)\b[^.]{0,12}\b(?:all|every|any)/i;
const STANDING = /\b(?:pkill|killall)\b/;

function isBroad(pattern: string): boolean {
  // `[n]ode` keeps a search from finding itself.
  const plain = pattern.replace(/\[(\w)\]/, "$1");
  return plain.split("|").some((each) => SHARED.test(each) || COMMON_SERVER.test(each));
}

/** Whether the command picks processes by a common name. */
function picksBroadly({ args }: Command): boolean {
  // Signal 0 only asks, and a parent or a group narrows the choice to the caller's own processes.
  return !args.some((arg) => /^(?:-[0Pg]\d*$|--parent)/.test(arg)) && operands(args).some(isBroad);
}

/** Whether a pipeline lists processes, and narrows them by nothing but a common name. */
function listsBroadly(last: Command | null): boolean {
  const filters: Command[] = [];
  for (let command = last; command; command = command.piped) {
    if (/^(?:e?grep|rg)$/.test(command.name) && !command.args.includes("-v")) filters.push(command);
    if (/^where(?:-object)?$/i.test(command.name)) return false;
    if (/^(?:pgrep|pidof|get-process)$/i.test(command.name)) return [command, ...filters].every(picksBroadly);
    if (command.name === "ps") return filters.length > 0 && filters.every(picksBroadly);
  }
  return false;
}

function killsBroadly(command: Command): boolean {
  const { name, args, piped, inner } = command;
  if (/^(?:pkill|killall|taskkill)$/.test(name)) return picksBroadly(command);
  if (/^stop-process$/i.test(name)) return picksBroadly(command) || listsBroadly(piped);
  if (name !== "kill" || args[0] === "-0") return false;
  return (args.length > 1 && args.at(-1) === "-1") || listsBroadly(piped) || listsBroadly(inner.at(-1) ?? null);
}

onCommand({
  when: ["kill", "stop-process"],
  detect(event) {
    const findings = offending(event, killsBroadly);
    if (findings.length === 0 || isRequested(event, REQUEST, 3, STANDING)) return [];
    // An agent restarts a server many times in a session, and one word is enough.
    const isSaid = ranWith(event.session, "kill").some(({ command }) => killsBroadly(command));
    return isSaid && !standsGuard(event) ? [] : findings;
  },
});
