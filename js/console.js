// `console`, whose output reaches the author and never an agent. Linked only into scripts that can name it.

import { display } from "./inspect.js";
import { ask } from "./runtime.js";

/** @param {unknown[]} values */
function log(...values) {
  ask({ op: "log", text: values.map(display).join(" ").toWellFormed() });
}

/**
 * @param {unknown} holds
 * @param {unknown[]} values
 */
function assert(holds, ...values) {
  if (!holds) log("Assertion failed", ...values);
}

function ignore() {}

/** @type {Record<string, unknown>} */
const methods = { assert };
for (const name of ["debug", "dir", "error", "group", "groupCollapsed", "info", "log", "table", "trace", "warn"]) {
  methods[name] = log;
}
for (const name of ["clear", "count", "countReset", "groupEnd", "time", "timeEnd", "timeLog"]) methods[name] = ignore;

Object.defineProperty(globalThis, "console", { value: methods, writable: true, configurable: true });
