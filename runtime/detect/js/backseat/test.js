// `@backseat/sdk/v1/test`: the builders of v5, which serve as steps too, and those for what is new.

/** @import { Event } from "../types.js" */
import * as v5 from "../test/sdk.js";
import { PROJECT, base, runDetector, toCall } from "../test/call.js";

export { command, deleted, prompt, read, source, tool, write } from "../test/sdk.js";

/** @typedef {{ exitCode?: number | null, outcome?: string }} Ending */

/**
 * Either of the two implies the other, and with neither the command succeeded.
 *
 * @param {Ending} given
 */
function ending({ exitCode, outcome }) {
  if (exitCode === undefined) {
    outcome ??= "ok";
    return { exitCode: outcome === "ok" ? 0 : null, outcome };
  }
  if (exitCode === null) return { exitCode, outcome: outcome ?? "unknown" };
  return { exitCode, outcome: outcome ?? (exitCode === 0 ? "ok" : "failed") };
}

/**
 * @param {string} path
 * @param {string} after
 * @param {Parameters<typeof v5.edit>[2]} [change]
 */
export function edit(path, after, change) {
  return { ...v5.edit(path, after, change), before: change?.before };
}

/**
 * @param {string} command
 * @param {string} text
 * @param {Ending} [options]
 */
export function output(command, text, options = {}) {
  return { ...v5.output(command, text), ...ending(options) };
}

/**
 * @param {string} command
 * @param {Ending & { output?: string }} [options]
 */
export function ran(command, options = {}) {
  return output(command, options.output ?? "", options);
}

/** @param {string} text */
export function stop(text) {
  return { ...base("stop", text), cwd: PROJECT };
}

/** As a step, what the agent says in the middle of a turn is the same as what it ends one with. */
export const say = stop;

/**
 * @param {Event} event
 * @param {{ project?: string, session?: Event[], complete?: boolean, git?: object, level?: string, options?: object }} [given]
 */
export function detect(event, given = {}) {
  const { project, session = [], complete = true, git = {}, level, options = {}, ...unknown } = given;
  for (const key in unknown) throw new TypeError(`detect() has no option \`${key}\``);
  return runDetector({ event: toCall(event), fixture: project, session: session.map(toCall), complete, git, level, options });
}
