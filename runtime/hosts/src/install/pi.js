// Connects Pi to Backseat. `backseat install pi` writes this file and `backseat uninstall pi` removes it.
import { ask } from "./ask.js";

/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {{ getSessionId(): string, getSessionFile(): string | undefined, getLeafId(): string | null }} sessionManager
 * @property {{ notify(text: string, level: string): void }} ui
 *
 * @typedef {object} Pi
 * @property {(name: string, handler: (event: any, context: Context) => unknown) => void} on
 * @property {(message: object, options: object) => void} sendMessage
 */

/** @param {string} content */
const message = (content) => ({ customType: "backseat", content, display: true });

/** @param {Pi} pi */
export default function backseat(pi) {
  let held = false;

  /**
   * @param {string} name
   * @param {object} event
   * @param {Context} context
   * @returns {Promise<import("./ask.js").Answer>}
   */
  async function tell(name, event, context) {
    // Pi refuses a call whose handler throws, and a context throws once its session is replaced.
    try {
      const { cwd, sessionManager, ui } = context;
      const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() };
      const turn = { turn_id: sessionManager.getLeafId(), stop_hook_active: held };
      const answer = await ask("pi", { hook_event_name: name, ...session, ...turn, cwd, event });
      if (answer.notice) ui.notify(answer.notice, "warning");
      return answer;
    } catch {
      return {};
    }
  }

  for (const name of ["session_start", "session_compact", "session_tree", "session_shutdown"]) {
    pi.on(name, async (_event, context) => void (await tell(name, {}, context)));
  }

  pi.on("input", async ({ text, source, streamingBehavior }, context) => {
    // A message typed while the agent works starts no run, so only this event sees it.
    if (!streamingBehavior || source === "extension") return;
    const { advice } = await tell("before_agent_start", { prompt: text }, context);
    if (advice) pi.sendMessage(message(advice), { deliverAs: streamingBehavior });
  });

  pi.on("before_agent_start", async ({ prompt }, context) => {
    if (prompt !== undefined) held = false;
    const { advice } = await tell("before_agent_start", { prompt }, context);
    return advice ? { message: message(advice) } : undefined;
  });

  pi.on("tool_call", async (event, context) => {
    const { deny } = await tell("tool_call", event, context);
    return deny ? { block: true, reason: deny } : undefined;
  });

  pi.on("tool_result", async ({ structuredContent, ...event }, context) => {
    const content = event.content.filter((/** @type {{ type: string }} */ part) => part.type === "text");
    const { advice } = await tell("tool_result", { ...event, content }, context);
    return advice ? { content: [...event.content, { type: "text", text: advice }], structuredContent } : undefined;
  });

  pi.on("agent_end", async ({ messages }, context) => {
    // A run that failed, or that the user broke off, must stay ended.
    if (messages.at(-1)?.stopReason !== "stop") return;
    const { hold } = await tell("agent_end", {}, context);
    if (!hold) return;
    held = true;
    pi.sendMessage(message(hold), { deliverAs: "followUp", triggerTurn: true });
  });
}
