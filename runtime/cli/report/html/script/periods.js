// Cutting a span of time into periods, on the reader's clock.

import { dates } from "./words.js";

/** More would be too narrow to touch on a phone. */
const MOST_PERIODS = 32;

/**
 * The periods that hold two times and all between, in the finest unit that keeps them few.
 * @param {{first: number, last: number}} span
 * @returns {{unit: string, format: Intl.DateTimeFormat, edges: number[]}} Each period ends where the next begins.
 */
export function periods({ first, last }) {
  const start = new Date(first);
  const [year, month, day, hour] = [start.getFullYear(), start.getMonth(), start.getDate(), start.getHours()];
  const monday = day - ((start.getDay() + 6) % 7);
  const clock = dates({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  const calendar = dates({ month: "short", day: "numeric" });
  const minutes = (/** @type {number} */ size) => (/** @type {number} */ n) =>
    new Date((Math.floor(first / (size * 60_000)) + n) * size * 60_000);
  const years = Math.ceil((new Date(last).getFullYear() - year + 1) / MOST_PERIODS);
  /** @typedef {[name: string, format: Intl.DateTimeFormat, edge: (n: number) => Date]} Unit */
  /** @type {Unit[]} */
  const units = [
    ["minute", clock, minutes(1)],
    ["5 minutes", clock, minutes(5)],
    ["15 minutes", clock, minutes(15)],
    ["hour", clock, (n) => new Date(year, month, day, hour + n)],
    ["day", calendar, (n) => new Date(year, month, day + n)],
    ["week", calendar, (n) => new Date(year, month, monday + 7 * n)],
    ["month", dates({ month: "short", year: "numeric" }), (n) => new Date(year, month + n)],
  ];
  /** @type {Unit} */
  const coarsest = [
    years === 1 ? "year" : `${years} years`,
    dates({ year: "numeric" }),
    // The constructor would take the year 1 for 1901.
    (n) => new Date(new Date(2000, 0).setFullYear(year + n * years)),
  ];
  const fits = (/** @type {Unit} */ [, , at]) => at(0).getTime() <= first && at(MOST_PERIODS).getTime() > last;
  const [unit, format, edge] = units.find(fits) ?? coarsest;
  const edges = [edge(0).getTime()];
  while ((edges.at(-1) ?? NaN) <= last) edges.push(edge(edges.length).getTime());
  return { unit, format, edges };
}
