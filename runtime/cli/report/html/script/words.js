// Numbers, dates and places, as the page prints them.

export const number = new Intl.NumberFormat("en").format;
export const count = (/** @type {number} */ n, /** @type {string} */ noun) =>
  `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** Three digits at most, and a dash where there is no rate. */
export function decimal(/** @type {number} */ n) {
  if (Number.isNaN(n)) return "–";
  if (n >= 100 || n === 0) return number(Math.round(n));
  return n < 0.1 ? n.toPrecision(1) : n.toFixed(1);
}

export const dates = (/** @type {Intl.DateTimeFormatOptions} */ options) => new Intl.DateTimeFormat(undefined, options);
export const toTheDay = dates({ dateStyle: "medium" });
export const toTheMinute = dates({ dateStyle: "medium", timeStyle: "short" });
export const when = (/** @type {number} */ time) => (Number.isNaN(time) ? "" : toTheMinute.format(time));

/** A file with a line in it, as `src/a.js:18`. */
export const place = (/** @type {string | undefined} */ file, /** @type {number | undefined} */ line) =>
  file && (line ? `${file}:${line}` : file);

/** The label of a control that adds `step` entries to a list, of those that are `left`. */
export const showMore = (/** @type {number} */ step, /** @type {number} */ left) =>
  left > step ? `Show ${number(step)} more of ${number(left)}` : `Show ${number(left)} more`;

/** The parts that apply, in one line. */
export const joined = (/** @type {(string | false | undefined)[]} */ parts) => parts.filter(Boolean).join(" · ");
