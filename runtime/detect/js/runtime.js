// Runs a linked script: loads its modules, gives the event to its handlers and collects the findings.
// A detector can tamper with all of this in its own realm, so checking the findings is left to Rust.

/** @import { Event, Exports, Handler, Host, MakeEvent, Module, Ops, Request, Response } from "./types.js" */

export const { parse, stringify } = JSON;
const MOST_FINDINGS = 20;

export const host = /** @type {Host} */ ({});

/**
 * @template T
 * @param {Request} request
 * @returns {Response<T>}
 */
export function ask(request) {
  return parse(host.ops.ask(stringify(request)));
}

/** @type {Module[]} The prelude's, and then the script's. */
let modules = [];
/** @type {{ exports: Exports }[]} */
const loaded = [];

/** @param {number} id */
function load(id) {
  let module = loaded[id];
  if (module === undefined) {
    const body = modules[id];
    module = loaded[id] = { exports: {} };
    body.call(module.exports, module.exports, load, module);
  }
  return module.exports;
}
// For live exports. A module may have a variable of its own called `Object`.
load.define = Object.defineProperty;

/**
 * Readies a realm for any script, and returns what the script is to call.
 *
 * @param {Ops} ops
 * @param {Module[]} prelude The first is this one.
 * @param {Exports} self This module's exports.
 * @param {number[]} early The modules to load now.
 */
export function boot(ops, prelude, self, early) {
  host.ops = ops;
  host.handlers = [];
  host.texts = [null];
  // QuickJS builds an object's shape key by key, and makes each step anew unless some object keeps it alive.
  host.shapes = [{ line: 0 }, { line: 0, text: "" }, { value: 0 }, { value: 0, done: false }];
  // It also makes a built-in method only when that is first read. These would be made again in nearly every run.
  for (const _ of (function* () { yield* [0].map(Number).filter(Number).slice(); })()) break;
  watchClock();
  modules = prelude;
  loaded[0] = { exports: self };
  for (const id of early) load(id);
  return start;
}

/** Tells Rust when a script first reaches for `Date`, which is the only way to the clock. */
function watchClock() {
  const { noteClock } = host.ops;
  if (noteClock === undefined) return;
  const [realm, clock, define] = [globalThis, Date, Reflect.defineProperty];
  const settle = (/** @type {unknown} */ value) => define(realm, "Date", { value, writable: true });
  define(realm, "Date", {
    get() {
      noteClock();
      settle(clock);
      return clock;
    },
    set: settle,
  });
}

/**
 * Returns the function that Rust calls twice in a realm: with `load`, and then with an event's kind, `describe` or
 * `test`. Its answer is JSON, or nothing when nothing was thrown or found.
 *
 * @param {Module[]} own The script's modules.
 * @param {number} builder The module that exports `makeEvent`.
 * @param {number} entry The principle's detector or test.
 * @param {number} version Which version of `@wellactually/sdk` the events follow.
 */
function start(own, builder, entry, version) {
  modules = modules.concat(own);
  /** @type {Record<string, Event>} */
  const events = Object.create(null);

  /** Does all that is the same for every event. An event asks Rust for its fields only when they are read. */
  function prepare() {
    const makeEvent = /** @type {MakeEvent} */ (load(builder).makeEvent);
    host.loading = true;
    load(entry);
    host.loading = false;
    for (const handler of host.handlers) {
      events[handler.kind] ??= makeEvent(handler.kind, version);
      handler.joinedGlobs = joined(handler.globs);
      handler.joinedWhen = joined(handler.when);
    }
  }

  /** @param {string} call */
  return function run(call) {
    try {
      if (call === "load") return prepare();
      if (call === "describe") return stringify({ handlers: host.handlers.map(describe) }, wellFormed);
      if (call === "test") return stringify({ tests: host.runTests?.(host.ops.field("text") ?? "") ?? [] }, wellFormed);
      const findings = dispatch(call, (host.event = events[call]));
      return findings.length === 0 ? undefined : stringify({ findings }, wellFormed);
    } catch (error) {
      const stack = error instanceof Error ? `${error.stack}` : "";
      return stringify({ thrown: { message: String(error), stack } }, wellFormed);
    }
  };
}

/** @param {unknown} list */
function joined(list) {
  return Array.isArray(list) ? list.join("\0").toWellFormed() : "";
}

/** @param {Handler} handler */
function describe({ kind, globs, when, options }) {
  return { kind, globs, when, keys: Object.keys(options) };
}

/**
 * Calls the event's handlers. One item more than the limit is taken, so that Rust can tell.
 *
 * @param {string} kind
 * @param {Event} event
 */
function dispatch(kind, event) {
  /** @type {(object | null)[]} */
  const findings = [];
  const { handlers } = host;
  for (let at = 0; at < handlers.length; at++) {
    const handler = handlers[at];
    if (handler.kind !== kind) continue;
    const { joinedGlobs, joinedWhen } = handler;
    if ((joinedGlobs !== "" || joinedWhen !== "") && !host.ops.wants(joinedGlobs, joinedWhen)) continue;
    const result = /** @type {Iterable<Record<string, unknown>> | null | undefined} */ (handler.options.detect(event));
    if (result === undefined || result === null) continue;
    if (typeof result === "string" || typeof result[Symbol.iterator] !== "function") {
      throw new TypeError("detect must yield findings or return a list of them, and cannot be async");
    }
    for (const item of result) {
      if (typeof item === "object" && item !== null && !Array.isArray(item)) {
        const { line, endLine, match, file, depth, removed } = item;
        findings.push({ line, endLine, match, file, depth, removed, because: host.indexesOf?.(item.because) });
      } else findings.push(null);
      if (findings.length > MOST_FINDINGS) return findings;
    }
  }
  return findings;
}

/**
 * A replacer for JSON that Rust reads: its strings cannot hold half a surrogate pair.
 *
 * @param {string} _key
 * @param {unknown} value
 */
export function wellFormed(_key, value) {
  return typeof value === "string" ? value.toWellFormed() : value;
}
