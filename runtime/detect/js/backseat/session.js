// `event.session`. Listing steps copies only their heads, and the rest of a step comes from Rust field by field.

/** @import { Query, Request } from "../types.js" */
import { lazy, unpackLines } from "../event.js";
import { ask, host, parse } from "../runtime.js";

/** In the order of `Kind` and `Outcome` in `runtime/model/src/history.rs`, by which heads name them. */
const KINDS = ["prompt", "say", "command", "tool", "read", "write", "delete"];
const OUTCOMES = ["ok", "failed", "refused", "unknown"];
const OPTIONS = ["kind", "path", "after", "before", "last"];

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

/** @typedef {(fetched: string | null | undefined) => unknown} Decode */

/** @type {Decode} */
const text = (fetched) => fetched ?? "";
/** @type {Decode} */
const textOrNull = (fetched) => fetched ?? null;
/** @type {Decode} */
const json = (fetched) => parse(fetched ?? "null");
/** @type {Decode} */
const object = (fetched) => parse(fetched ?? "{}");
/** @type {Decode} */
const lines = (fetched) => unpackLines(fetched, false);

/**
 * The fields that are fetched, for each of `KINDS`.
 *
 * @type {Record<string, Decode>[]}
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
  /**
   * @param {number} index
   * @param {number} kind
   * @param {number} turn
   * @param {number} outcome
   */
  constructor(index, kind, turn, outcome) {
    this.kind = KINDS[kind];
    this.index = index;
    this.turn = turn;
    // Words have no outcome.
    if (kind > 1) this.outcome = OUTCOMES[outcome];
  }

  toJSON() {
    /** @type {Record<string, unknown>} */
    const whole = {};
    for (const name in this) whole[name] = this[name];
    return whole;
  }
}

/** @type {(typeof Step)[]} */
const classes = [];

/**
 * The class of one kind of step. A field is a getter there until it is read, and then the step's own.
 *
 * @param {number} kind
 */
function makeClass(kind) {
  const OfKind = class extends Step {};
  for (const [name, decode] of Object.entries({ subagent: textOrNull, ...FIELDS[kind] })) {
    Object.defineProperty(OfKind.prototype, name, {
      enumerable: true,
      get() {
        const value = decode(host.ops.stepField(this.index, name));
        Reflect.defineProperty(this, name, { value, enumerable: true });
        return value;
      },
    });
  }
  return OfKind;
}

/**
 * The index of a step that an option names.
 *
 * @param {{ index: number } | null | undefined} step
 * @param {string} option
 */
function indexOf(step, option) {
  if (step === undefined || step === null) return undefined;
  if (!Number.isInteger(step.index)) throw new TypeError(`\`${option}\` must be a step`);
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
    /** @type {number[]} Four for each step. */
    const heads = answer({
      op: "steps",
      kinds: typeof kind === "string" ? [kind] : kind,
      path: path?.toWellFormed(),
      after: indexOf(query.after, "after"),
      before: indexOf(query.before, "before"),
      last: last === undefined ? undefined : Math.floor(Math.min(last, 2 ** 32 - 1)),
    });
    const found = [];
    for (let at = 0; at < heads.length; at += 4) {
      let step = known.get(heads[at]);
      if (step === undefined) {
        const OfKind = (classes[heads[at + 1]] ??= makeClass(heads[at + 1]));
        step = new OfKind(heads[at], heads[at + 1], heads[at + 2], heads[at + 3]);
        known.set(heads[at], step);
      }
      found.push(step);
    }
    return found;
  }

  const session = { steps, last: (/** @type {Query["kind"]} */ kind) => steps({ kind, last: 1 })[0] };
  lazy(session, "complete", () => answer({ op: "complete" }));
  return session;
}
