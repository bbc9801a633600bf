// Values as a person reads them, for `console` and for failed tests.

const DEEPEST = 12;

/**
 * @param {unknown} value
 * @param {string} [indent] Puts each member on a line of its own, and sorts keys, so that two values can be diffed.
 * @param {unknown[]} [parents]
 * @returns {string}
 */
export function inspect(value, indent, parents = []) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name || "(anonymous)"}]`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof RegExp || value instanceof Error) return String(value);
  if (value instanceof Date) return `Date(${value.toJSON()})`;
  if (parents.includes(value)) return "[Circular]";
  if (parents.length >= DEEPEST) return "…";

  const inner = indent === undefined ? undefined : `${indent}  `;
  const show = (/** @type {unknown} */ member) => inspect(member, inner, [...parents, value]);
  const wrap = (/** @type {string} */ open, /** @type {string[]} */ members, /** @type {string} */ close) => {
    if (members.length === 0) return open + close;
    if (inner === undefined) return `${open} ${members.join(", ")} ${close}`;
    return `${open}\n${members.map((member) => `${inner}${member},\n`).join("")}${indent}${close}`;
  };
  if (Array.isArray(value)) return wrap("[", Array.from(value, show), "]");
  if (value instanceof Set) return wrap("Set {", Array.from(value, show), "}");
  if (value instanceof Map) {
    return wrap("Map {", Array.from(value, ([key, member]) => `${show(key)} => ${show(member)}`), "}");
  }
  // A step shows its fields through `toJSON`.
  const entries = Object.entries("toJSON" in value && typeof value.toJSON === "function" ? Object(value.toJSON()) : value);
  if (indent !== undefined) entries.sort(([a], [b]) => (a < b ? -1 : 1));
  const name = (/** @type {string} */ key) => (/^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key));
  return wrap("{", entries.map(([key, member]) => `${name(key)}: ${show(member)}`), "}");
}

/**
 * A string as it is, and anything else on one line.
 *
 * @param {unknown} value
 */
export function display(value) {
  return typeof value === "string" ? value : inspect(value);
}
