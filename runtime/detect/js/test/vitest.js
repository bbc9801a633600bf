// The part of `vitest` that detectors' tests use.

/** @import { Failure, TestResult } from "../types.js" */
import { display } from "../inspect.js";
import { host } from "../runtime.js";
import { AssertionError } from "./expect.js";

export { expect } from "./expect.js";

/** @typedef {(...row: unknown[]) => unknown} Body */

/** @type {{ name: string, body: Body, declared: Error }[]} */
const tests = [];
/** @type {string[]} */
const groups = [];

/**
 * A row's title: `%s` and its kin take the row's items in turn, and `$field` takes a field. A name with neither gets
 * the row after it.
 *
 * @param {string} name
 * @param {unknown} row
 * @param {unknown[]} values
 * @param {number} index
 */
function title(name, row, values, index) {
  let taken = 0;
  const filled = name.replace(/%([sdifjoO#%])|\$(\w+(?:\.\w+)*)/g, (whole, format, /** @type {string} */ field) => {
    if (format === "%") return "%";
    if (format === "#") return String(index);
    if (format) return taken < values.length ? display(values[taken++]) : whole;
    const keys = field.split(".");
    if (typeof row !== "object" || row === null || !(keys[0] in row)) return whole;
    return display(keys.reduce((/** @type {unknown} */ value, key) => Object(value)[key], row));
  });
  return filled === name ? `${name} ${display(row)}` : filled;
}

/**
 * Adds `.each`. Vitest spreads an array row and the SDK's own runner does not, so a body that takes one parameter
 * gets a row of several items whole.
 *
 * @param {(name: string, body: Body) => void} declare
 */
function withEach(declare) {
  const each = (/** @type {Iterable<unknown>} */ rows) => (/** @type {string} */ name, /** @type {Body} */ body) => {
    Array.from(rows).forEach((row, index) => {
      const values = Array.isArray(row) && !(body.length === 1 && row.length > 1) ? row : [row];
      declare(title(name, row, values, index), () => body(...values));
    });
  };
  return Object.assign(declare, { each });
}

export const describe = withEach((name, body) => {
  groups.push(name);
  try {
    body();
  } finally {
    groups.pop();
  }
});

export const test = withEach((name, body) => {
  if (!host.loading) throw new Error("a test cannot be declared inside another");
  tests.push({ name: [...groups, name].join(" > "), body, declared: new Error() });
});

export const it = test;

/**
 * @param {Body} body
 * @param {Error} declared Stands in for a stack where the failure has none.
 * @returns {Failure | undefined}
 */
function failureOf(body, declared) {
  try {
    if (typeof Object(body()).then !== "function") return undefined;
    return { message: "a test cannot be async: promises never settle here", stack: `${declared.stack}` };
  } catch (error) {
    const stack = `${(error instanceof Error ? error : declared).stack}`;
    if (error instanceof AssertionError) return { message: error.message, stack, ...error.texts };
    return { message: String(error), stack };
  }
}

host.runTests = (filter) =>
  tests
    .filter(({ name }) => name.includes(filter))
    .map(/** @returns {TestResult} */ ({ name, body, declared }) => ({ name, failure: failureOf(body, declared) }));
