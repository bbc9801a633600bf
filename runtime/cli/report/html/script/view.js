// The view: what the reader has chosen to see. Its only home is the address, so links, reloads and Back all keep it.

import { element } from "./dom.js";

/** The keys that choose findings. `from` and `to` are times; `to` is the first moment that is left out. */
const FILTERS = /** @type {const} */ ([
  "text", "principle", "status", "host", "model", "session", "from", "to", "finding",
]);
/** The keys that choose how they are shown: the timeline's measure, the sessions' order, and each list's length. */
const SETTINGS = /** @type {const} */ (["chart", "sort", "sessions", "cards"]);

/** @typedef {Partial<Record<(typeof FILTERS | typeof SETTINGS)[number], string>>} View */

/** The change that takes every filter away. @type {View} */
export const NO_FILTERS = Object.fromEntries(FILTERS.map((key) => [key, ""]));

export const isFiltered = (/** @type {View} */ view) => FILTERS.some((key) => view[key]?.trim());
/** Whether the filters leave out work, and not only findings. */
export const isNarrowed = (/** @type {View} */ { host, model, session, from, to }) =>
  Boolean(host || model || session || from || to);

/** @returns {View} */
export function currentView() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries([...FILTERS, ...SETTINGS].map((key) => [key, given.get(key) ?? ""]));
}

/** The address of the current view after a change. With other findings, their list starts short again. */
export function address(/** @type {View} */ change) {
  const isRefiltered = FILTERS.some((key) => key in change);
  const view = { ...currentView(), ...(isRefiltered && { cards: "", finding: "" }), ...change };
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

/**
 * A link to another view.
 * @param {string} name `a`, then any classes.
 * @param {View} change
 * @param {string} focus The id, or else the `data-focus`, of what has the keyboard's place once the link is followed.
 *   A link that is drawn again, and is to keep the place, gives a name of its own.
 * @param {...import("./dom.js").Child} children
 */
export function link(name, change, focus, ...children) {
  const node = element(name, ...children);
  node.setAttribute("href", address(change));
  node.dataset.focus = focus;
  return node;
}

/** How many entries of a list a setting asks for. */
export const listLength = (/** @type {string | undefined} */ setting, /** @type {number} */ least) =>
  Math.max(least, Math.floor(Number(setting)) || 0);
