// Building the document. All text goes in through text nodes, never as markup.

/** @typedef {Node | string | false | undefined} Child */

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Controls, and the marks that reorder text, would hide what a line really holds. */
export const visible = (/** @type {string} */ text) =>
  text.replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

/**
 * Replaces a node's children.
 * @template {HTMLElement} T
 * @param {T} node
 * @param {Child[]} children
 */
export function fill(node, children) {
  node.replaceChildren();
  for (const child of children) if (child) node.append(typeof child === "string" ? visible(child) : child);
  return node;
}

/**
 * @param {string} name A tag name, then any classes, each after a dot.
 * @param {...(Child | Child[])} children
 */
export function element(name, ...children) {
  const [tag = "", ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return fill(node, children.flat());
}

/** Fills a part of the page, and hides it if there is nothing to show. */
export function show(/** @type {string} */ id, /** @type {Child[] | false} */ children) {
  fill(byId(id), children || []).hidden = !byId(id).hasChildNodes();
}

/** A heading, with a quieter note after it. */
export const heading = (/** @type {string} */ text, /** @type {Child} */ note) =>
  element("h2", text, " ", note && element("small", note));
