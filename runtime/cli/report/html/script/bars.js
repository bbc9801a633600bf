// The charts with a bar for each principle, host or model.

import { FATES, hasSessions, hasWork } from "./data.js";
import { element, heading } from "./dom.js";
import { FEW_CHANGES, describeFates, overall, rate, select, split, sum } from "./select.js";
import { link } from "./view.js";
import { count, decimal, number } from "./words.js";

/** @typedef {import("./select.js").Sums} Sums */

/**
 * A bar in the colours of its findings' fates.
 * @param {Sums} sums
 * @param {"width" | "height"} direction
 * @param {number} share Its length, of which 1 fills the chart. A longer bar is cut off.
 */
export function bar(sums, direction, share) {
  const node = element("span.bar");
  node.style[direction] = share > 0 ? `max(2px, ${100 * Math.min(share, 1)}%)` : "0";
  node.classList.toggle("cut", share > 1);
  for (const fate of FATES.filter((each) => sums[each] > 0)) {
    node.appendChild(element(`span.${fate}`)).style.flexGrow = String(sums[fate]);
  }
  return node;
}

export const isThin = (/** @type {Sums} */ sums) => sums.checked < FEW_CHANGES;

/** The rate that fills a chart. One finding in one change must not flatten the bars that rest on real work. */
export function topRate(/** @type {Sums[]} */ all) {
  const highest = (/** @type {Sums[]} */ some) => some.reduce((most, sums) => Math.max(most, rate(sums) || 0), 0);
  return highest(all.filter((sums) => !isThin(sums))) || highest(all) || 1;
}

export const thinNote = () => element("p.note", `Pale bars rest on fewer than ${FEW_CHANGES} changes.`);

/**
 * A chart leaves its own filter aside, so that the chosen bar can be compared with the others, which are dimmed.
 * @param {import("./view.js").View} view
 * @param {"principle" | "host" | "model"} key
 */
export function barChart(view, key) {
  const selected = select({ ...view, [key]: "" });
  const parts =
    key === "principle"
      ? split({ rows: selected.rows, work: [] }, (each) => ("finding" in each ? each.finding.principle : ""))
      : split(selected, (each) => each[key]);
  const byRate = hasWork && key !== "principle";
  const measure = (/** @type {Sums} */ sums) => (byRate ? rate(sums) : sums.findings);
  const isPale = (/** @type {Sums} */ sums) => byRate && isThin(sums);
  const entries = [...parts]
    .map(([name, part]) => ({ name, sums: sum(part) }))
    .filter(({ sums }) => sums.findings + sums.checked > 0)
    .toSorted((a, b) => (measure(b.sums) || 0) - (measure(a.sums) || 0))
    .toSorted((a, b) => Number(isPale(a.sums)) - Number(isPale(b.sums)));
  const all = entries.map(({ sums }) => sums);
  const most = byRate ? topRate(all) : (all[0]?.findings ?? 1);

  const lines = entries.map(({ name, sums }) => {
    const line = link(
      "a",
      { [key]: view[key] === name ? "" : name },
      `${key} ${name}`,
      element("code", name),
      bar(sums, "width", measure(sums) / most),
      element("b", byRate ? decimal(rate(sums)) : number(sums.findings)),
      byRate && element("small", `${number(sums.findings)} in ${count(sums.checked, "change")}`),
    );
    line.classList.toggle("thin", isPale(sums));
    if (view[key]) line.setAttribute("aria-current", String(view[key] === name));
    if (hasSessions) line.title = describeFates(sums);
    return line;
  });
  const legend = FATES.filter((fate) => overall[fate] > 0).map((fate) => element(`span.${fate}`, fate));
  return [
    heading(`Findings by ${key}`, byRate && "per 100 changes"),
    lines.length > 0 ? element(byRate ? "div.bars.rates" : "div.bars", lines) : element("p.empty", "No findings."),
    key === "principle" && hasSessions && element("p.note.legend", legend),
    all.some((sums) => isPale(sums) && rate(sums) > 0) && thinNote(),
  ];
}
