// `expect` and its matchers.

import { inspect } from "../inspect.js";

/** A failed expectation. With both texts, the report shows a diff. */
export class AssertionError extends Error {
  /**
   * @param {string} message
   * @param {{ expected: string, actual: string }} [texts]
   */
  constructor(message, texts) {
    super(message);
    this.name = "AssertionError";
    this.texts = texts;
  }
}

/**
 * Deep equality that ignores undefined properties.
 *
 * @param {unknown} actual
 * @param {unknown} expected
 * @param {boolean} subset Whether `actual`'s objects may have further keys.
 * @returns {boolean}
 */
function equal(actual, expected, subset = false) {
  if (Object.is(actual, expected)) return true;
  if (typeof actual !== "object" || typeof expected !== "object" || !actual || !expected) return false;
  if (Array.isArray(actual) !== Array.isArray(expected)) return false;
  if (Array.isArray(actual) && actual.length !== Reflect.get(expected, "length")) return false;
  for (const Kind of [Date, RegExp, Error]) {
    if (expected instanceof Kind) return actual instanceof Kind && inspect(actual) === inspect(expected);
  }
  for (const Kind of [Set, Map]) {
    if (actual instanceof Kind && expected instanceof Kind) {
      const items = [...actual];
      return actual.size === expected.size && [...expected].every((a) => items.some((b) => equal(b, a, subset)));
    }
    if (actual instanceof Kind || expected instanceof Kind) return false;
  }
  const keys = subset ? Object.keys(expected) : [...new Set([...Object.keys(actual), ...Object.keys(expected)])];
  return keys.every((key) => equal(Reflect.get(actual, key), Reflect.get(expected, key), subset));
}

/**
 * The message of what a function throws.
 *
 * @param {unknown} run
 */
function thrownBy(run) {
  if (typeof run !== "function") throw new TypeError("toThrow needs a function");
  try {
    run();
    return undefined;
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}

/** @param {unknown} list */
const items = (list) => Array.from(/** @type {Iterable<unknown>} */ (list));

/** @type {Record<string, [wording: string, holds: (actual: unknown, expected: unknown) => boolean, diff?: true]>} */
const MATCHERS = {
  toBe: ["be", Object.is, true],
  toEqual: ["equal", (actual, expected) => equal(actual, expected), true],
  toStrictEqual: ["equal", (actual, expected) => equal(actual, expected), true],
  toMatchObject: ["match", (actual, expected) => equal(actual, expected, true), true],
  toContain: [
    "contain",
    (actual, item) => (typeof actual === "string" ? actual.includes(String(item)) : items(actual).includes(item)),
  ],
  toContainEqual: ["contain", (actual, item) => items(actual).some((each) => equal(each, item))],
  toHaveLength: ["have length", (actual, length) => Object(actual).length === length],
  toBeTruthy: ["be truthy", (actual) => Boolean(actual)],
  toBeFalsy: ["be falsy", (actual) => !actual],
  toBeNull: ["be null", (actual) => actual === null],
  toBeUndefined: ["be undefined", (actual) => actual === undefined],
  toBeDefined: ["be defined", (actual) => actual !== undefined],
};

/** @param {unknown} value */
function brief(value) {
  const text = inspect(value);
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}

/**
 * @param {unknown} actual
 * @param {boolean} negated
 * @param {string} prefix
 */
function matchers(actual, negated, prefix) {
  const to = negated ? "not to" : "to";
  /** @type {Record<string, (...expected: unknown[]) => void>} */
  const all = {
    toThrow(text) {
      const message = thrownBy(actual);
      const fits = (/** @type {string} */ said) =>
        text instanceof RegExp ? text.test(said) : text === undefined || said.includes(String(text));
      if ((message !== undefined && fits(message)) !== negated) return;
      const wanted = text === undefined ? "" : ` ${brief(text)}`;
      const got = message === undefined ? "nothing" : brief(message);
      throw new AssertionError(`${prefix}expected the function ${to} throw${wanted}, and it threw ${got}`);
    },
  };
  for (const [name, [wording, holds, diff]] of Object.entries(MATCHERS)) {
    all[name] = (...expected) => {
      if (holds(actual, expected[0]) !== negated) return;
      const message = [`${prefix}expected`, brief(actual), to, wording, ...expected.map(brief)].join(" ");
      const texts = diff && !negated ? { expected: inspect(expected[0], ""), actual: inspect(actual, "") } : undefined;
      throw new AssertionError(message, texts);
    };
  }
  return all;
}

/**
 * @param {unknown} actual
 * @param {string} [message] Goes before the failure's own.
 */
export function expect(actual, message) {
  const prefix = message === undefined ? "" : `${message}: `;
  return { ...matchers(actual, false, prefix), not: matchers(actual, true, prefix) };
}
