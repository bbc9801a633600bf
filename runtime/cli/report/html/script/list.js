// The list of findings. Only a part of a long one is put into the document.

import { card } from "./card.js";
import { rows } from "./data.js";
import { byId, element, fill } from "./dom.js";
import { isFiltered, listLength } from "./view.js";
import { number, showMore } from "./words.js";

const MORE_CARDS = 50;

/** The findings that pass the filters. */
let matching = rows;

/** Makes the list this long, and leaves the cards that stay as the reader has them. Gives the first new one. */
export function resizeList(/** @type {number} */ length) {
  const list = byId("findings");
  if (matching.length === 0) return undefined;
  while (list.childElementCount > length) list.lastElementChild?.remove();
  const added = matching.slice(list.childElementCount, length).map(card);
  for (const each of added) list.append(each);
  const left = matching.length - list.childElementCount;
  byId("more").hidden = left <= 0;
  byId("more").textContent = showMore(MORE_CARDS, left);
  return added[0];
}

export const cardsWanted = (/** @type {import("./view.js").View} */ view) => listLength(view.cards, MORE_CARDS);
export const moreCards = (/** @type {import("./view.js").View} */ view) => cardsWanted(view) + MORE_CARDS;

/** @param {import("./view.js").View} view @param {import("./data.js").Row[]} selected */
export function showList(view, selected) {
  matching = selected;
  byId("list").hidden = rows.length === 0 && !view.finding;
  byId("count").textContent = `${isFiltered(view) ? `${number(matching.length)} of ` : ""}${number(rows.length)}`;
  const none = view.finding ? "This report has no such finding." : "No finding matches these filters.";
  fill(byId("findings"), [matching.length === 0 && element("p.card.empty", none)]);
  byId("more").hidden = true;
  resizeList(cardsWanted(view));
  if (view.finding) byId("findings").querySelector("details")?.setAttribute("open", "");
}
