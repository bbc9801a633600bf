// Connects OpenCode to Backseat. `backseat install opencode` writes this file and `backseat uninstall opencode` removes it.
import { ask } from "../install/ask.js";

/**
 * @typedef {{ sessionID: string }} Input
 * @typedef {{ id: string, agent?: string, model?: object }} Message
 * @typedef {{ id: string, type: string, text?: string, synthetic?: boolean }} Part
 *
 * @typedef {object} Client
 * @property {{ promptAsync(request: object): Promise<unknown> }} session
 * @property {{ showToast(request: object): Promise<unknown> }} tui
 */

/** @type {Map<string, string>} The session that started each subagent. */
const parents = new Map();

/**
 * @param {string} name
 * @param {string} id
 * @param {object} details
 */
function send(name, id, details) {
  let root = id;
  for (let parent; (parent = parents.get(root)); ) root = parent;
  return ask("opencode", { hook_event_name: name, session_id: root, agent_id: root === id ? undefined : id, ...details });
}

/**
 * The plugin for version 1.
 * @param {{ client: Client, directory: string }} context
 */
async function server({ client, directory }) {
  /** @type {Map<string, Message & { held: boolean, said?: string }>} The turns that may yet be held open. */
  const turns = new Map();
  /** @type {string[]} MCP tools are named `server_tool`, which only the servers' names can split. */
  let servers = [];

  /**
   * @param {string} name
   * @param {string} id
   * @param {object} [details]
   */
  async function tell(name, id, details) {
    const answer = await send(name, id, { cwd: directory, servers, ...details });
    if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "warning" } }).catch(() => {});
    return answer;
  }

  /**
   * @param {string} id
   * @param {string} said What the agent has said since its last call.
   */
  function note(id, said) {
    const turn = turns.get(id);
    if (turn) turn.said = said;
  }

  /** @param {string} id */
  async function stop(id) {
    const turn = turns.get(id);
    if (!turn) return;
    turns.delete(id);
    const ending = { turn_id: turn.id, stop_hook_active: turn.held, last_assistant_message: turn.said ?? "" };
    const { hold } = await tell("session.idle", id, ending);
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
     * @param {{ text: string }} output
     */
    async "experimental.text.complete"({ sessionID }, { text }) {
      note(sessionID, text);
    },

    /**
     * @param {Input} input
     * @param {object} output
     */
    async "tool.execute.before"(input, output) {
      note(input.sessionID, "");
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
      // An MCP tool's result is still in the server's own form, and if it is long its end will be cut off.
      if (Array.isArray(result.content)) result.content.unshift({ type: "text", text: advice });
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
}

/**
 * The plugin for version 2. Its events are sent in the words of version 1.
 * @param {any} context
 */
async function setup({ location, session, tool, event, mcp }) {
  /** @type {Map<string, string>} The folder of each session. */
  const folders = new Map();
  /** @type {Set<string>} The sessions whose turn has been held open. */
  const held = new Set();

  /** @param {string} sessionID */
  async function meet(sessionID) {
    if (folders.has(sessionID)) return;
    const info = await session.get({ sessionID }).catch(() => ({}));
    folders.set(sessionID, info.location?.directory ?? location.directory);
    if (!info.parentID) return void (await tell("session.created", sessionID));
    parents.set(sessionID, info.parentID);
    await meet(info.parentID);
  }

  /**
   * @param {string} name
   * @param {string} id
   * @param {object} [details]
   * @returns {Promise<import("../install/ask.js").Answer>}
   */
  async function tell(name, id, details) {
    await meet(id);
    return send(name, id, { cwd: folders.get(id), ...details });
  }

  /** @param {any} call */
  async function described({ tool: name, id, input }) {
    const listed = name.includes("_") ? await mcp.list().catch(() => ({})) : {};
    const servers = (listed.data ?? []).map((/** @type {{ name: string }} */ each) => each.name);
    return { servers, input: { tool: name, callID: id, args: input } };
  }

  await session.hook("prompt", async (/** @type {any} */ { sessionID, messageID, prompt }) => {
    held.delete(sessionID);
    const output = { parts: [{ text: prompt.text }] };
    const { advice } = await tell("chat.message", sessionID, { turn_id: messageID, output });
    if (advice) await session.synthetic({ sessionID, text: advice, resume: false }).catch(() => {});
  });

  await tool.hook("execute.before", async (/** @type {any} */ call) => {
    const { deny } = await tell("tool.execute.before", call.sessionID, await described(call));
    if (deny) throw new Error(deny);
  });

  await tool.hook("execute.after", async (/** @type {any} */ call) => {
    const { sessionID, result, error } = call;
    const parts = typeof result?.content === "string" ? [{ type: "text", text: result.content }] : (result?.content ?? []);
    const texts = parts.filter((/** @type {Part} */ part) => part.type === "text");
    const output = error ? { error: error.message } : { output: texts, metadata: result.metadata };
    const { advice } = await tell("tool.execute.after", sessionID, { ...(await described(call)), output });
    // A result can be cut short, or go to a script, so advice is a message of its own.
    if (advice) await session.synthetic({ sessionID, text: advice, resume: false }).catch(() => {});
  });

  await session.hook("experimental.idle", async (/** @type {Input} */ { sessionID }) => {
    const messages = await session.context({ sessionID }).catch(() => []);
    const last = messages.findLast((/** @type {Part} */ message) => message.type === "assistant");
    const said = last?.content.findLast((/** @type {Part} */ part) => part.type === "text")?.text ?? "";
    const ending = { turn_id: last?.id, stop_hook_active: held.has(sessionID), last_assistant_message: said };
    const { hold } = await tell("session.idle", sessionID, ending);
    if (!hold) return;
    held.add(sessionID);
    await session.synthetic({ sessionID, text: hold }).catch(() => {});
  });

  const stopped = new AbortController();
  async function watch() {
    for await (const { type, data } of event.subscribe({ signal: stopped.signal })) {
      if (type === "session.compaction.ended" && folders.has(data.sessionID)) await tell("session.compacted", data.sessionID);
    }
  }
  watch().catch(() => {});
  return () => stopped.abort();
}

export default { id: "backseat", server, setup };
