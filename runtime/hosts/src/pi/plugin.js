// Connects Pi to Backseat. `backseat install pi` writes this file and `backseat uninstall pi` removes it.
import { ask } from "../install/ask.js";

/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {{ getSessionId(): string, getSessionFile(): string | undefined, getLeafId(): string | null }} sessionManager
 * @property {boolean} hasUI
 * @property {{ notify(text: string, level: string): void, confirm(title: string, text: string): Promise<boolean> }} ui
 *
 * @typedef {object} Pi
 * @property {(name: string, handler: (event: any, context: Context) => unknown) => void} on
 * @property {(message: object, options: object) => void} sendMessage
 */

/** @param {string} content */
const message = (content) => ({ customType: "backseat", content, display: true });

/** @param {{ type: string, text?: string }[]} content */
const texts = (content = []) => content.filter((part) => part.type === "text");

/** @param {{ type: string, text?: string }[]} content */
const joined = (content) => texts(content).map((part) => part.text).join("\n");

/** @param {Pi} pi */
export default function backseat(pi) {
  let held = false;
  /** @type {Map<string, string[]>} What was said about the calls that a tool made, by that tool's call. */
  const owed = new Map();

  /**
   * The result of a call that another tool made, such as a script, goes to that tool and not to the model.
   * @param {string} parent
   * @param {string[]} said
   */
  const owe = (parent, said) => owed.set(parent, [...(owed.get(parent) ?? []), ...said]);

  /**
   * @param {string} name
   * @param {object} event
   * @param {Context} context
   * @param {object} [more]
   * @returns {Promise<import("../install/ask.js").Answer>}
   */
  async function tell(name, event, context, more) {
    // Pi refuses a call whose handler throws, and a context throws once its session is replaced.
    try {
      const { cwd, sessionManager, ui } = context;
      const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() };
      const turn = { turn_id: sessionManager.getLeafId(), stop_hook_active: held, can_ask: context.hasUI };
      const answer = await ask("pi", { hook_event_name: name, ...session, ...turn, ...more, cwd, event });
      if (answer.notice) ui.notify(answer.notice, "warning");
      if (answer.ask && !(await ui.confirm("Backseat", answer.ask).catch(() => false))) {
        return { deny: `Refused by the user, who was asked: ${answer.ask}` };
      }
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
    if (deny && event.parentToolCallId) owe(event.parentToolCallId, [deny]);
    return deny ? { block: true, reason: deny } : undefined;
  });

  pi.on("tool_result", async ({ structuredContent, ...event }, context) => {
    const { advice } = await tell("tool_result", { ...event, content: texts(event.content) }, context);
    // A script that did not catch a refusal has shown it already.
    const said = (owed.get(event.toolCallId) ?? []).filter((text) => !joined(event.content).includes(text));
    owed.delete(event.toolCallId);
    if (advice) said.push(advice);
    if (said.length === 0) return;
    if (event.parentToolCallId) return void owe(event.parentToolCallId, said);
    return { content: [...event.content, { type: "text", text: said.join("\n") }], structuredContent };
  });

  pi.on("agent_end", async ({ messages }, context) => {
    // A run that failed, or that the user broke off, must stay ended.
    if (messages.at(-1)?.stopReason !== "stop") return;
    const { hold } = await tell("agent_end", {}, context, { last_assistant_message: joined(messages.at(-1).content) });
    if (!hold) return;
    held = true;
    pi.sendMessage(message(hold), { deliverAs: "followUp", triggerTurn: true });
  });
}
