// `console`, whose output reaches the author and never an agent.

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

const methods = {
  assert,
  debug: log,
  dir: log,
  error: log,
  group: log,
  groupCollapsed: log,
  info: log,
  log,
  table: log,
  trace: log,
  warn: log,
  clear: ignore,
  count: ignore,
  countReset: ignore,
  groupEnd: ignore,
  time: ignore,
  timeEnd: ignore,
  timeLog: ignore,
};

Object.defineProperty(globalThis, "console", { value: methods, writable: true, configurable: true });
