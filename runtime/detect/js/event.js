// The events of `@wellactually/sdk`. `runtime/detect/src/ops/event.rs` gives each field by its name, when it is read.

/** @import { Event, Line } from "./types.js" */
import { host, parse } from "./runtime.js";

const { defineProperty } = Object;

/**
 * Gives an object a field that is made when it is first read, and that can be assigned like any other.
 *
 * @param {object} target
 * @param {string} name
 * @param {(name: string) => unknown} make
 */
export function lazy(target, name, make) {
  let isKnown = false;
  /** @type {unknown} */
  let value;
  defineProperty(target, name, {
    enumerable: true,
    configurable: true,
    get() {
      if (!isKnown) {
        value = make(name);
        isKnown = true;
      }
      return value;
    },
    set(given) {
      value = given;
      isKnown = true;
    },
  });
}

/** @param {string} name */
export function textField(name) {
  return host.ops.field(name) ?? null;
}

/** @param {string} name */
export function jsonField(name) {
  return parse(host.ops.field(name) ?? "null");
}

/** The event's text. It stays the one string, so that the helpers can tell it from others without reading it. */
function eventText() {
  return (host.texts[0] ??= host.ops.field("text") ?? "");
}

/**
 * A list of lines of the event, or of the step with this index.
 *
 * @param {string} name
 * @param {number} [step]
 */
export function linesField(name, step) {
  const { ops } = host;
  if (ops.lines !== undefined) return ops.lines(name, step);
  if (step !== undefined) return unpackLines(ops.stepField(step, name), false);
  return unpackLines(ops.field(name), name === "removed");
}

/**
 * Lines from the form in which they cross from Rust: as JSON the first number and the length of each run of
 * lines, and then each line after a newline.
 *
 * @param {string | null | undefined} packed
 * @param {boolean} removed
 */
function unpackLines(packed, removed) {
  const texts = (packed ?? "[]").split("\n");
  /** @type {number[]} */
  const runs = parse(texts[0]);
  /** @type {Line[]} */
  const lines = [];
  for (let run = 0, at = 0; run < runs.length; run += 2) {
    for (let line = runs[run], end = line + runs[run + 1]; line < end; line++, at++) {
      lines[at] = removed ? { line, text: texts[at + 1], removed } : { line, text: texts[at + 1] };
    }
  }
  return lines;
}

/**
 * @param {string} kind
 * @param {number} version
 */
export function makeEvent(kind, version) {
  /** @type {string[] | undefined} */
  let split;
  const lines = () => (split ??= eventText().split("\n"));

  const event = /** @type {Event} */ ({ event: kind });
  lazy(event, "text", eventText);
  lazy(event, "lines", lines);
  lazy(event, "project", textField);
  if (kind === "write" || kind === "read" || kind === "delete") {
    const file = (event.file = /** @type {NonNullable<Event["file"]>} */ ({}));
    lazy(file, "path", textField);
    lazy(file, "relativePath", textField);
    lazy(file, "name", textField);
    lazy(file, "ext", textField);
    lazy(file, "content", eventText);
    lazy(file, "lines", lines);
    lazy(file, "isNew", jsonField);
    if (kind === "write") lazy(event, "written", linesField);
    if (kind !== "read" && version >= 4) lazy(event, "removed", linesField);
    return event;
  }
  lazy(event, "cwd", textField);
  if (kind === "command") lazy(event, "command", eventText);
  if (kind === "output") lazy(event, "command", textField);
  if (kind === "tool") {
    lazy(event, "server", textField);
    lazy(event, "tool", textField);
    lazy(event, "input", () => parse(eventText()));
  }
  return event;
}
