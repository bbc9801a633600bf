// Version 5 adds calls to MCP tools.

import type { BaseEvent, Options, TextFinding } from "./common.js";

export * from "./v4.js";

/** The kinds of event in this version. */
export const EVENTS: readonly ["write", "read", "delete", "prompt", "command", "output", "tool"];
export type EventName = (typeof EVENTS)[number];

/** An MCP tool is about to be called. `text` is its input as indented JSON. */
export interface ToolEvent extends BaseEvent<"tool"> {
  /** The session's folder. */
  cwd: string;
  /** The MCP server's name. */
  server: string;
  /** The tool's name on that server. */
  tool: string;
  /** The call's arguments. */
  input: Record<string, unknown>;
}

/** Registers a handler for calls to MCP tools, before they run. */
export function onTool(options: Options<ToolEvent, TextFinding>): void;
