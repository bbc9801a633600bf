// `@backseat/sdk/v1`.

/** @import { Options } from "../types.js" */
import { host, parse } from "../runtime.js";
import { asText, register } from "../sdk/core.js";
import { Step, answer } from "./session.js";

export { findUp, findWord, lineAt, matchesGlob, matchesGlobs, mentioned } from "../sdk/core.js";
export { onCommand, onDelete, onOutput, onPrompt, onRead, onTool, onWrite } from "../sdk/core.js";

export const EVENTS = Object.freeze(["write", "read", "delete", "prompt", "command", "output", "tool", "stop"]);

/** @param {Options} options */
export function onStop(options) {
  register("stop", options);
}

/** @param {string} text */
export function commands(text) {
  if (typeof text !== "string") throw new TypeError("commands() needs the text of a command");
  /** @type {{ piped: unknown, inner: unknown[] }[]} Rust names other commands by their places in the list. */
  const all = parse(host.ops.commands(text.toWellFormed()));
  for (let place = 0; place < all.length; place++) {
    const command = all[place];
    if (command.piped !== null) command.piped = all[Number(command.piped)];
    if (command.inner.length > 0) command.inner = command.inner.map((at) => all[Number(at)]);
  }
  return all;
}

/** @param {Record<string, unknown> | Step} source */
export function checks(source) {
  if (source instanceof Step) {
    const ran = host.ops.stepChecks(source.index);
    return ran === "[]" ? [] : parse(ran);
  }
  if (Object.is(source, host.event)) return answer({ op: "checks", of: "event" });
  if (typeof source?.command !== "string") throw new TypeError("checks() needs a command step or an output event");
  const { command, exitCode, outcome = "unknown" } = source;
  const output = asText(source.event === "output" ? source.text : (source.output ?? ""));
  return answer({ op: "checks", of: { given: { command: asText(command), output, exitCode, outcome } } });
}
