// The chart over time: the rate of findings or their number, above the work that they were found in.

import { bar, isThin, thinNote, topRate } from "./bars.js";
import { hasWork } from "./data.js";
import { element, heading } from "./dom.js";
import { periods } from "./periods.js";
import { describeFates, rate, split, sum, timeSpan } from "./select.js";
import { link } from "./view.js";
import { count, decimal, number } from "./words.js";

/** A round number at or above `n`, whose half is round too. */
function roundUp(/** @type {number} */ n) {
  const step = 2 * 10 ** Math.floor(Math.log10(n / 2));
  return Math.ceil(n / step) * step;
}

/**
 * The figure above a bar. A narrow chart leaves out the plain ones, but not those that say what the bar cannot.
 * @param {import("./select.js").Sums} sums
 * @param {boolean} byRate
 * @param {number} share
 */
function label(sums, byRate, share) {
  if (Number.isNaN(share)) return element("small", `(${number(sums.findings)})`);
  const figure = byRate ? decimal(rate(sums)) : number(sums.findings);
  const node = share > 1 ? element("small", `${figure}↑`) : element("small.plain", figure);
  node.style.bottom = `${100 * Math.min(share, 1)}%`;
  return node;
}

/** @param {import("./view.js").View} view @param {import("./select.js").Selected} selected */
export function timeline(view, selected) {
  const span = timeSpan(selected);
  if (!span) return false;
  const { unit, format, edges } = periods(span);
  const parts = split(selected, ({ time }) => edges.findLastIndex((edge) => edge <= time));
  const columns = edges.slice(0, -1).map((from, at) => ({ from, to: edges[at + 1] ?? from, sums: sum(parts.get(at)) }));
  const all = columns.map(({ sums }) => sums);
  const mostChanges = Math.max(...all.map((sums) => sums.checked));
  // Where no period holds much work, as within one session, counts say more.
  const byRate = mostChanges > 0 && (view.chart ? view.chart === "rate" : !all.every(isThin));
  const most = roundUp(byRate ? topRate(all) : Math.max(2, ...all.map((sums) => sums.findings)));

  const plot = columns.map(({ from, to, sums }) => {
    const share = (byRate ? rate(sums) : sums.findings) / most;
    const changes = element("span.bar");
    changes.style.height = sums.checked > 0 ? `max(2px, ${(100 * sums.checked) / mostChanges}%)` : "0";
    const findings = element("span.findings", bar(sums, "height", share));
    findings.classList.toggle("thin", byRate && isThin(sums));
    if (sums.findings > 0) findings.append(label(sums, byRate, share));
    const children = [findings, hasWork && element("span.changes", changes)];
    if (sums.findings + sums.checked === 0) return element("div", children);
    const change = { from: new Date(from).toISOString(), to: new Date(to).toISOString() };
    const column = link("a", change, "by-time", ...children);
    const work = hasWork ? ` in ${count(sums.checked, "change")}` : "";
    const perChange = sums.checked > 0 ? `, ${decimal(rate(sums))} per 100` : "";
    column.title = column.ariaLabel = `${format.format(from)}: ${describeFates(sums)}${work}${perChange}`;
    return column;
  });

  // Each label stands at the start of its column, and has the room of several.
  const stride = Math.ceil(columns.length / 6);
  const ticks = columns
    .filter((_, at) => at % stride === 0)
    .map(({ from }, at) => {
      const room = Math.min(stride, columns.length - at * stride);
      const tick = element("span", 3 * room >= 2 * stride && format.format(from));
      tick.style.flexGrow = String(room);
      return tick;
    });
  const choice = (/** @type {string} */ name, /** @type {string} */ chart, /** @type {boolean} */ isChosen) => {
    const node = link("a", { chart }, `chart ${name}`, name);
    node.setAttribute("aria-current", String(isChosen));
    return node;
  };
  const undated = parts.get(-1)?.rows.length ?? 0;
  return [
    element(
      "header",
      heading("Findings over time", `${byRate ? "per 100 changes, " : ""}by ${unit}`),
      mostChanges > 0 && element("nav.switch", choice("Rate", "rate", byRate), choice("Count", "count", !byRate)),
    ),
    element(
      "div.timeline",
      element("div.axis.y", [most, most / 2, 0].map((n) => element("span", number(n)))),
      hasWork && element("div.axis.work", element("span", number(mostChanges)), element("span", "changes")),
      element("div.plot", plot),
      element(stride === 1 ? "div.axis.x.every" : "div.axis.x", ticks),
    ),
    byRate && all.some((sums) => isThin(sums) && rate(sums) > 0) && thinNote(),
    byRate &&
      all.some((sums) => sums.checked === 0 && sums.findings > 0) &&
      element("p.note", "A number in brackets counts findings at a time with no change."),
    undated > 0 && element("p.note", `Left out, with no time on record: ${count(undated, "finding")}.`),
  ];
}
