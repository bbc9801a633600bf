// `event.session`. Listing steps copies only their heads, and the rest of a step comes from Rust field by field.

/** @import { Query, Request } from "../types.js" */
import { lazy, linesField } from "../event.js";
import { ask, host, parse } from "../runtime.js";

/** In the order of `Kind` and `Outcome` in `runtime/model/src/history.rs`, by which heads name them. */
const KINDS = ["prompt", "say", "command", "tool", "read", "write", "delete"];
const OUTCOMES = ["ok", "failed", "refused", "unknown"];
const HEAD = ["kind", "index", "turn", "outcome"];
const OPTIONS = ["kind", "path", "after", "before", "last"];
const { create } = Object;
const { defineProperty } = Reflect;

/**
 * Asks Rust, and throws what it objects to.
 *
 * @template T
 * @param {Request} request
 * @returns {T}
 */
export function answer(request) {
  const { ok, error } = ask(request);
  if (error !== undefined) throw new Error(error);
  return /** @type {T} */ (ok);
}

/** @typedef {(name: string, step: number) => unknown} Fetch */

/** @type {Fetch} */
const text = (name, step) => host.ops.stepField(step, name) ?? "";
/** @type {Fetch} */
const textOrNull = (name, step) => host.ops.stepField(step, name) ?? null;
/** @type {Fetch} */
const json = (name, step) => parse(host.ops.stepField(step, name) ?? "null");
/** @type {Fetch} */
const object = (name, step) => parse(host.ops.stepField(step, name) ?? "{}");
/** @type {Fetch} */
const lines = linesField;

/**
 * The fields that are fetched, for each of `KINDS`.
 *
 * @type {Record<string, Fetch>[]}
 */
const FIELDS = [
  { text, from: text },
  { text },
  { command: text, cwd: text, output: text, exitCode: json, reason: textOrNull },
  { server: text, tool: text, input: object, reason: textOrNull },
  { path: text, reason: textOrNull },
  { path: text, isNew: json, written: lines, removed: lines, reason: textOrNull },
  { path: text, removed: lines, reason: textOrNull },
];

export class Step {
  kind = "";
  index = 0;

  toJSON() {
    /** @type {Record<string, unknown>} */
    const whole = {};
    for (const name in this) whole[name] = this[name];
    return whole;
  }
}

/**
 * The prototype of one kind of step. A field is a getter there until it is read, and then the step's own.
 *
 * @param {Record<string, Fetch>} fields
 */
function makePrototype(fields) {
  const prototype = create(Step.prototype);
  for (const [name, fetch] of Object.entries({ subagent: textOrNull, ...fields })) {
    defineProperty(prototype, name, {
      enumerable: true,
      get() {
        const value = fetch(name, this.index);
        defineProperty(this, name, { value, enumerable: true });
        return value;
      },
    });
  }
  // The steps on the way to a step's shape: see `boot`.
  for (let length = 0; length <= HEAD.length; length++) {
    const shape = create(prototype);
    for (let at = 0; at < length; at++) shape[HEAD[at]] = 0;
    host.shapes.push(shape);
  }
  return prototype;
}

const PROTOTYPES = FIELDS.map(makePrototype);

/**
 * The step whose head begins at a place in a list of heads.
 *
 * @param {number[]} heads
 * @param {number} at
 * @returns {Step}
 */
function makeStep(heads, at) {
  const kind = heads[at + 1];
  const step = create(PROTOTYPES[kind]);
  step.kind = KINDS[kind];
  step.index = heads[at];
  step.turn = heads[at + 2];
  // Words have no outcome.
  if (kind > 1) step.outcome = OUTCOMES[heads[at + 3]];
  return step;
}

/**
 * A bit for each kind that the option `kind` names.
 *
 * @param {Query["kind"] | null} kind
 */
function bitsOf(kind) {
  if (kind === undefined || kind === null) return (1 << KINDS.length) - 1;
  const kinds = Array.isArray(kind) ? kind : [kind];
  let bits = 0;
  for (let at = 0; at < kinds.length; at++) {
    const bit = KINDS.indexOf(kinds[at]);
    if (bit < 0) throw new TypeError(`no step is of the kind \`${kinds[at]}\`: use ${KINDS.join(", ")}`);
    bits |= 1 << bit;
  }
  return bits;
}

/**
 * The index of a step that an option names, or -1.
 *
 * @param {{ index: number } | null | undefined} step
 * @param {string} option
 */
function indexOf(step, option) {
  if (step === undefined || step === null) return -1;
  if (!Number.isInteger(step.index) || step.index < 0) throw new TypeError(`\`${option}\` must be a step`);
  return step.index;
}

/**
 * A finding's `because`, for Rust to check.
 *
 * @param {unknown} because
 */
export function indexesOf(because) {
  const given = [because].flat().filter((step) => step !== undefined && step !== null);
  return given.length === 0 ? undefined : given.map((step) => Object(step).index ?? null);
}

export function makeSession() {
  /** @type {Map<number, Step>} So that one step is one object. */
  const known = new Map();

  /** @param {Query} query */
  function steps(query = {}) {
    if (typeof query !== "object" || query === null || Array.isArray(query)) {
      throw new TypeError('steps() takes an object, such as { kind: "command" }');
    }
    for (const key in query) {
      if (!OPTIONS.includes(key)) throw new TypeError(`steps() has no option \`${key}\`: use ${OPTIONS.join(", ")}`);
    }
    const { kind, path, last } = query;
    if (last !== undefined && !(last >= 0)) throw new TypeError("`last` must be a count");
    const after = indexOf(query.after, "after");
    const before = indexOf(query.before, "before");
    const heads = host.ops.steps(bitsOf(kind), path?.toWellFormed(), after, before, last === undefined ? -1 : +last);
    const found = [];
    for (let at = 0; at < heads.length; at += 4) {
      let step = known.get(heads[at]);
      if (step === undefined) {
        step = makeStep(heads, at);
        known.set(heads[at], step);
      }
      found[at / 4] = step;
    }
    return found;
  }

  const session = { steps, last: (/** @type {Query["kind"]} */ kind) => steps({ kind, last: 1 })[0] };
  lazy(session, "complete", () => answer({ op: "complete" }));
  return session;
}
