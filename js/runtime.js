// Runs a linked script: loads its modules afresh for each call, builds the event and collects the findings.
// Every realm pays for each function here, so checking the findings is left to Rust.

/** @import { Event, Exports, Host, Module, Ops, Request, Response } from "./types.js" */

const { parse, stringify } = JSON;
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

/**
 * Prepares a realm, and returns the function that Rust calls for each run. Its answer is JSON, or nothing when a
 * detector found nothing.
 *
 * @param {Ops} ops
 * @param {Module[]} modules The first is this one.
 * @param {Exports} self This module's exports.
 * @param {number} lasting How many of the modules load only once: ours, or all where nobody could tell.
 * @param {number[]} entries The modules to load for each run.
 * @param {number} version The SDK version.
 */
export function start(ops, modules, self, lasting, entries, version) {
  host.ops = ops;
  host.handlers = [];
  // QuickJS builds an object's shape key by key, and makes each step anew unless some object keeps it alive.
  host.shapes = [{ line: 0 }, { line: 0, text: "" }, { value: 0 }, { value: 0, done: false }];
  const loaded = [{ exports: self }];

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
   * `runtime/detect/src/engine/arguments.rs` passes these. Of the arrays, only `lines` is this realm's own.
   *
   * @param {string} kind An event's kind, or `describe`, or `test`.
   * @param {string} text
   * @param {string | null} project
   * @param {string[]} lines Null if the script could not tell.
   * @param {string} path The file's path, or else the session's folder.
   * @param {string} first The file's relative path, the command or the server.
   * @param {string} second The file's name, or the tool.
   * @param {string} ext
   * @param {boolean} isNew
   * @param {number[]} written
   * @param {string[]} texts The written lines'.
   * @param {number[]} removed
   * @param {string[]} oldTexts The removed lines'.
   */
  return function run(kind, text, project, lines, path, first, second, ext, isNew, written, texts, removed, oldTexts) {
    try {
      host.project = project;
      host.texts = [text];
      if (host.handlers.length === 0) {
        host.loading = true;
        for (let at = 0; at < entries.length; at++) load(entries[at]);
        host.loading = false;
      }
      if (kind === "describe") return stringify({ handlers: host.handlers }, ["handlers", "kind", "globs"]);
      if (kind === "test") return stringify({ tests: host.runTests?.(text) ?? [] }, wellFormed);

      /** @type {Event} */
      const event = { event: kind, text, lines, project };
      if (ext !== undefined) {
        event.file = { path, relativePath: first, name: second, ext, content: text, lines, isNew };
        if (kind === "write") event.written = numbered(written, texts);
        if (kind !== "read" && version >= 4) {
          event.removed = [];
          for (let at = 0; at < removed.length; at++) {
            event.removed[at] = { line: removed[at], text: oldTexts[at], removed: true };
          }
        }
      } else {
        event.cwd = path;
        if (kind === "tool") {
          event.server = first;
          event.tool = second;
          event.input = parse(text);
        } else if (kind !== "prompt") event.command = first;
      }
      const findings = dispatch(kind, event, lasting === modules.length);
      return findings.length === 0 ? undefined : stringify({ findings }, wellFormed);
    } catch (error) {
      const stack = error instanceof Error ? `${error.stack}` : "";
      return stringify({ thrown: { message: String(error), stack } }, wellFormed);
    } finally {
      // An idle realm must not keep a large file alive.
      host.texts = [];
      if (lasting < modules.length) {
        loaded.length = lasting;
        host.handlers = [];
      }
    }
  };
}

/**
 * A function of its own, so that V8 optimises this loop and not all of `run`, in every realm.
 *
 * @param {number[]} numbers
 * @param {string[]} texts
 */
function numbered(numbers, texts) {
  const list = [];
  for (let at = 0, count = numbers.length; at < count; at++) list[at] = { line: numbers[at], text: texts[at] };
  return list;
}

/**
 * Calls the event's handlers. One item more than the limit is taken, so that Rust can tell.
 *
 * @param {string} kind
 * @param {Event} event
 * @param {boolean} isFixed Whether the handlers are sure to be those that the build recorded.
 */
function dispatch(kind, event, isFixed) {
  /** @type {(object | null)[]} */
  const findings = [];
  const { handlers } = host;
  let suitors = 0;
  for (let at = 0; at < handlers.length; at++) if (handlers[at].kind === kind) suitors++;
  // The board has already found that the globs of some handler select the event.
  const isSelected = isFixed && suitors === 1;
  for (let at = 0; at < handlers.length; at++) {
    const handler = handlers[at];
    if (handler.kind !== kind) continue;
    const { globs } = handler;
    if (!isSelected && globs.length > 0 && !host.ops.selects((handler.joined ??= globs.join("\0")))) continue;
    const result = /** @type {Iterable<Record<string, unknown>> | null | undefined} */ (handler.options.detect(event));
    if (result === undefined || result === null) continue;
    if (typeof result === "string" || typeof result[Symbol.iterator] !== "function") {
      throw new TypeError("detect must yield findings or return a list of them, and cannot be async");
    }
    for (const item of result) {
      if (typeof item === "object" && item !== null && !Array.isArray(item)) {
        const { line, endLine, match, file, depth, removed } = item;
        findings.push({ line, endLine, match, file, depth, removed });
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
