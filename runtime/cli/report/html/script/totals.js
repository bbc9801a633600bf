// The headline and the tiles. They count what the filters select, and say so.

import { data, hasSessions, hasWork, rows, sessionKey } from "./data.js";
import { byId, element, show } from "./dom.js";
import { FEW_CHANGES, overall, rate, split, stillOpen, sum, timeSpan } from "./select.js";
import { isFiltered, isNarrowed, link } from "./view.js";
import { count, decimal, joined, number, toTheDay } from "./words.js";

/** @typedef {import("./select.js").Sums} Sums */

const filesChecked = (data.summary?.events.whole ?? 0) + (data.summary?.events.partial ?? 0);

/** Why there is no finding. Only a run that looked at something may sound clean. */
function emptyHeadline() {
  if (data.source === "journal") return "Nothing in the journal";
  const hadInput = hasSessions ? data.sessions.length > 0 : filesChecked > 0;
  if (!hadInput && data.errors.length === 0) return hasSessions ? "No sessions found" : "No files to check";
  if (!hadInput || data.principles.length === 0) return "Nothing was checked";
  return data.errors.length > 0 ? "No findings, but the run is incomplete" : "No findings";
}

/** @param {import("./view.js").View} view @param {import("./select.js").Selected} selected */
export function showHeader(view, selected) {
  const sums = sum(selected);
  const share = (/** @type {number} */ part, /** @type {number} */ all, /** @type {string} */ noun) =>
    part === all ? count(all, noun) : `${number(part)} of ${count(all, noun)}`;
  const found = `${isFiltered(view) ? `${number(sums.findings)} of ` : ""}${count(rows.length, "finding")}`;
  const open = hasSessions ? `, ${number(stillOpen(sums))} still open` : "";
  const headline = rows.length > 0 ? found + open : emptyHeadline();
  byId("headline").textContent = headline;
  document.title = `Backseat: ${headline}`;

  const sessions = isNarrowed(view) ? split(selected, sessionKey).size : data.sessions.length;
  const span = timeSpan(selected);
  const scope = joined([
    hasSessions ? share(sessions, data.sessions.length, "session") : count(filesChecked, "file"),
    hasSessions && [...split(selected, (each) => each.host).keys()].toSorted().join(", "),
    span && toTheDay.formatRange(span.first, span.last),
    data.source !== "journal" && count(data.principles.length, "principle"),
  ]);
  show("scope", [scope]);
  show("caveat", sums.unchecked > 0 && [
    `${number(sums.unchecked)} of ${count(sums.checked + sums.unchecked, "change")} went unchecked: ` +
      "not shown by the transcript, too large, or not text.",
  ]);
}

/** @param {import("./view.js").View} view @param {Sums} sums */
export function tiles(view, sums) {
  /** @param {string} name @param {(sums: Sums) => string} figure @param {string} note */
  const content = (name, figure, note) => [
    element("h2", name),
    element(
      "p",
      element("strong", figure(sums)),
      isFiltered(view) && element("small", `(${figure(overall)} unfiltered)`),
    ),
    element("small", note),
  ];
  /** @param {string} status @param {string} name @param {(sums: Sums) => number} figure @param {string} note */
  const tile = (status, name, figure, note) => {
    const change = { status: view.status === status ? "" : status };
    return link(`a.card.${status}`, change, `tile ${status}`, ...content(name, (each) => number(figure(each)), note));
  };
  const ignored = sums.ignored > 0 && `${number(sums.ignored)} of them silenced by a comment`;
  const blocked = sums.blocked > 0 && `${number(sums.blocked)} of them blocked before the call ran`;
  const perChange = `per 100 changes, of ${sums.checked < FEW_CHANGES ? "only " : ""}${number(sums.checked)} checked`;
  return [
    tile("open", "Open", stillOpen, ignored || "not undone in their session"),
    tile("fixed", "Fixed", (each) => each.fixed + each.blocked, blocked || "undone by a later change"),
    hasWork && tile("unconfirmed", "Unconfirmed", (each) => each.unconfirmed, "in files known only in part"),
    hasWork && element("div.card", content("Rate", (each) => decimal(rate(each)), perChange)),
  ];
}
