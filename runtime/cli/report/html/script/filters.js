// The fields that set the filters, and the chips that name those in force.

import { FATES, hasModels, hasSessions, hosts, models, rows } from "./data.js";
import { byId, element, show, visible } from "./dom.js";
import { NO_FILTERS, address, isFiltered, link } from "./view.js";
import { count, toTheDay, toTheMinute, when } from "./words.js";

const CHOICES = {
  principle: [...new Set(rows.map((row) => row.finding.principle))].toSorted(),
  status: [...FATES],
  host: hosts,
  model: models,
};
const MENUS = /** @type {const} */ (["principle", "status", "host", "model"]);

/** @param {import("./view.js").View} view @param {number} found How many findings the filters select. */
export function showFilters(view, found) {
  byId("jump").textContent = `${count(found, "finding")} ↓`;
  byId("jump").setAttribute("href", address({}));
  byId("controls").hidden = rows.length === 0 && !isFiltered(view);
  const search = /** @type {HTMLInputElement} */ (byId("text"));
  // Setting it again would move the caret.
  if (search.value !== view.text) search.value = view.text ?? "";
  for (const key of MENUS) {
    const menu = /** @type {HTMLSelectElement} */ (byId(key));
    const chosen = view[key] ?? "";
    // A link that was made for another report may name something that this one lacks.
    const values = new Set([...CHOICES[key], chosen].filter(Boolean));
    menu.length = 1;
    for (const value of values) menu.add(new Option(visible(value), value));
    menu.value = chosen;
    menu.hidden = key === "model" ? !hasModels : key !== "principle" && !hasSessions;
  }
  const named = /** @type {const} */ (["text", ...MENUS, "session", "finding"]).filter((key) => view[key]?.trim());
  show(
    "chips",
    isFiltered(view) && [
      element("strong", "Filtered by"),
      ...named.map((key) => chip(key, view[key] ?? "", { [key]: "" })),
      (view.from || view.to) && chip("time", period(view), { from: "", to: "" }),
      link("a.clear", NO_FILTERS, "headline", "Clear all"),
    ],
  );
}

/** @param {string} name @param {string} value @param {import("./view.js").View} removal */
function chip(name, value, removal) {
  const node = link("a.chip", removal, "headline", element("small", name), " ", element("span", value));
  node.title = "Remove this filter";
  return node;
}

/** @param {import("./view.js").View} view */
function period({ from = "", to = "" }) {
  const [start, end] = [Date.parse(from), Date.parse(to)];
  if (!(start < end)) return [from && `from ${when(start) || from}`, to && `to ${when(end) || to}`].join(" ").trim();
  const isMidnight = (/** @type {number} */ time) => new Date(time).setHours(0, 0, 0, 0) === time;
  if (isMidnight(start) && isMidnight(end)) return toTheDay.formatRange(start, end - 1);
  return toTheMinute.formatRange(start, end);
}
