export { findUp, findWord, lineAt, matchesGlob, matchesGlobs, mentioned } from "./core.js";
export { onCommand, onDelete, onOutput, onPrompt, onRead, onTool, onWrite } from "./core.js";

export const EVENTS = Object.freeze(["write", "read", "delete", "prompt", "command", "output", "tool"]);
