export { findUp, findWord, lineAt, matchesGlob, matchesGlobs, mentioned } from "./core.js";
export { onCommand, onOutput, onPrompt, onRead, onWrite } from "./core.js";

export const EVENTS = Object.freeze(["write", "read", "prompt", "command", "output"]);
