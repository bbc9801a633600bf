// Connects OpenCode to Backseat. `backseat install opencode` writes this file and `backseat uninstall opencode` removes it.
import { ask } from "./ask.js";

/**
 * @typedef {{ sessionID: string }} Input
 * @typedef {{ id: string, agent?: string, model?: object }} Message
 * @typedef {{ id: string, type: string, text?: string, synthetic?: boolean }} Part
 *
 * @typedef {object} Client
 * @property {{ promptAsync(request: object): Promise<unknown> }} session
 * @property {{ showToast(request: object): Promise<unknown> }} tui
 */

/** @param {{ client: Client, directory: string }} context */
export const backseat = async ({ client, directory }) => {
  /** @type {Map<string, string>} The session that started each subagent. */
  const parents = new Map();
  /** @type {Map<string, Message & { held: boolean }>} The turns that may yet be held open. */
  const turns = new Map();
  /** @type {string[]} MCP tools are named `server_tool`, which only the servers' names can split. */
  let servers = [];

  /**
   * @param {string} name
   * @param {string} id
   * @param {object} [details]
   */
  async function tell(name, id, details) {
    let root = id;
    for (let parent; (parent = parents.get(root)); ) root = parent;
    const thread = { session_id: root, agent_id: root === id ? undefined : id };
    const answer = await ask("opencode", { hook_event_name: name, ...thread, cwd: directory, servers, ...details });
    if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "warning" } }).catch(() => {});
    return answer;
  }

  /** @param {string} id */
  async function stop(id) {
    const turn = turns.get(id);
    if (!turn) return;
    turns.delete(id);
    const { hold } = await tell("session.idle", id, { turn_id: turn.id, stop_hook_active: turn.held });
    if (!hold || turns.has(id)) return;
    const body = { agent: turn.agent, model: turn.model, parts: [{ type: "text", text: hold, synthetic: true }] };
    await client.session.promptAsync({ path: { id }, body }).catch(() => {});
  }

  return {
    /** @param {{ mcp?: object }} config */
    async config(config) {
      servers = Object.keys(config.mcp ?? {});
    },

    /**
     * @param {Input} input
     * @param {{ message: Message, parts: Part[] }} output
     */
    async "chat.message"({ sessionID }, { message, parts }) {
      const texts = parts.filter((part) => part.type === "text");
      const held = texts.every((part) => part.synthetic);
      if (!parents.has(sessionID)) turns.set(sessionID, { ...message, held });
      const { advice } = await tell("chat.message", sessionID, { turn_id: message.id, output: { parts: texts } });
      const last = texts.at(-1);
      if (advice && last) parts.push({ ...last, id: `${last.id}b`, text: advice, synthetic: true });
    },

    /**
     * @param {Input} input
     * @param {object} output
     */
    async "tool.execute.before"(input, output) {
      const { deny } = await tell("tool.execute.before", input.sessionID, { input, output });
      if (deny) throw new Error(deny);
    },

    /**
     * @param {Input} input
     * @param {{ output?: string, metadata?: object, content?: object[] } | undefined} result
     */
    async "tool.execute.after"(input, result) {
      const output = { output: result?.output, metadata: result?.metadata };
      const { advice } = await tell("tool.execute.after", input.sessionID, { input, output });
      if (!advice || !result) return;
      // An MCP tool's result is still in the server's own form.
      if (Array.isArray(result.content)) result.content.push({ type: "text", text: advice });
      else result.output = `${result.output ?? ""}\n\n${advice}`;
    },

    /** @param {{ event: { type: string, properties?: Input & { info: { id: string, parentID?: string } } } }} input */
    async event({ event: { type, properties } }) {
      if (!properties) return;
      const { sessionID, info } = properties;
      if (type === "session.created" || type === "session.updated") {
        if (info.parentID) parents.set(info.id, info.parentID);
        else if (type === "session.created") await tell(type, info.id);
      } else if (type === "session.compacted") await tell(type, sessionID);
      // A turn that failed, or that the user broke off, must stay ended.
      else if (type === "session.error") turns.delete(sessionID);
      else if (type === "session.idle") await stop(sessionID);
    },
  };
};
