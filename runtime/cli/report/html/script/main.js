// Draws the page from the view in the address, and draws it again whenever that changes.

import { barChart } from "./bars.js";
import { coverage } from "./coverage.js";
import { data, hasModels, hasSessions, hosts, models, rows } from "./data.js";
import { byId, element, show } from "./dom.js";
import { showFilters } from "./filters.js";
import { cardsWanted, moreCards, resizeList, showList } from "./list.js";
import { select, sum } from "./select.js";
import { sessionTable } from "./sessions.js";
import { timeline } from "./timeline.js";
import { showHeader, tiles } from "./totals.js";
import { address, currentView } from "./view.js";

/** Draws all but the findings. A link to one finding shows that one alone. */
function drawOverview(isForPrint = false) {
  const view = currentView();
  const selected = select(view);
  const hasCharts = rows.length > 0 && !view.finding;
  showHeader(view, selected);
  showFilters(view, selected.rows.length);
  show("tiles", hasCharts && hasSessions && tiles(view, sum(selected)));
  byId("charts").hidden = !hasCharts;
  show("by-principle", hasCharts && barChart(view, "principle"));
  show("by-time", hasCharts && timeline(view, selected));
  const canCompare = hasCharts && (hosts.length > 1 || models.length > 1);
  show("by-host", canCompare && barChart(view, "host"));
  show("by-model", canCompare && hasModels && barChart(view, "model"));
  show("sessions", !view.finding && sessionTable(view, selected, isForPrint));
  return { view, selected };
}

function draw() {
  const { view, selected } = drawOverview();
  showList(view, selected.rows);
}

/** Gives the keyboard's place to a node, which need not be a control. */
function moveFocus(/** @type {HTMLElement | undefined} */ node) {
  if (node && node.tabIndex < 0) node.tabIndex = -1;
  node?.focus();
}

/** Whether the last change was to the search. Back undoes a search as a whole, not letter by letter. */
let isTyping = false;

function go(/** @type {string} */ to, isSearch = false) {
  if (isSearch && isTyping) history.replaceState(null, "", to);
  else if (to !== (location.hash || "#")) history.pushState(null, "", to);
  isTyping = isSearch;
  draw();
}

byId("filters").addEventListener("input", ({ target }) => {
  const { id, value } = /** @type {HTMLInputElement | HTMLSelectElement} */ (target);
  const isAtList = scrollY > 0 && byId("list").getBoundingClientRect().top < innerHeight / 2;
  go(address({ [id]: value }), id === "text");
  // The parts above the list have changed their height.
  if (isAtList) byId("list-heading").scrollIntoView();
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());

document.addEventListener("click", (event) => {
  const followed = /** @type {Element} */ (event.target).closest("a");
  if (!followed || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const { focus = "" } = followed.dataset;
  go(followed.getAttribute("href") ?? "#");
  const part = document.getElementById(focus);
  const named = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-focus]"));
  moveFocus(part ?? [...named].find((node) => node.dataset.focus === focus) ?? byId("headline"));
  if (focus === "list-heading") part?.scrollIntoView();
});

byId("more").addEventListener("click", () => {
  const length = moreCards(currentView());
  history.replaceState(null, "", address({ cards: String(length) }));
  // The links above the list must hold its new length.
  drawOverview();
  moveFocus(resizeList(length));
});

addEventListener("popstate", () => {
  isTyping = false;
  draw();
});

// Paper has no "Show more".
addEventListener("beforeprint", () => {
  drawOverview(true);
  resizeList(Infinity);
});
addEventListener("afterprint", () => resizeList(cardsWanted(drawOverview().view)));

const errors = data.errors.map((message) => element("pre", message));
show("errors", errors.length > 0 && [element("h2", "The run is incomplete"), ...errors]);
show("coverage", coverage());
show("made", [`Made by Backseat ${data.version}. Times are in your time zone.`]);
draw();
