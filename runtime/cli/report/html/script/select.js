// The findings and the work that a view selects, and their sums.

import { FATES, principles, rows, work } from "./data.js";
import { number, place, when } from "./words.js";

/**
 * @typedef {import("./data.js").Row} Row
 * @typedef {import("./data.js").Work} Work
 * @typedef {{rows: Row[], work: Work[]}} Selected
 * @typedef {Record<import("./data.js").Fate | "findings" | "checked" | "unchecked", number>} Sums
 */

/** With fewer changes than this, a rate says little. */
export const FEW_CHANGES = 20;

/** @type {Map<Row, string>} */
const haystacks = new Map();

/** What a search looks through: all that a card prints about its finding, as it prints it. */
function haystack(/** @type {Row} */ row) {
  const { id, principle, level, path, line, file, text, match, resolution, subagent, transcript, record } = row.finding;
  if (!haystacks.has(row)) {
    const words = [
      [id, principle, principles.get(principle)?.title, level, row.status, resolution, row.action, row.subject],
      [place(path, line), file, text, match, ...(row.excerpt?.lines ?? [])],
      (row.steps ?? []).flatMap((step) => [step.text, step.ending, step.output]),
      [row.host, row.model, row.session, subagent, when(row.time), place(transcript, record)],
    ];
    haystacks.set(row, words.flat().join("\n").toLowerCase());
  }
  return haystacks.get(row) ?? "";
}

/**
 * Host, model, session and time narrow both the findings and the work. The other filters narrow only the findings, so
 * that a rate is always over all the work in which they could have occurred.
 * @param {import("./view.js").View} view
 * @returns {Selected}
 */
export function select({ text = "", principle, status, host, model, session, from = "", to = "", finding }) {
  const [start, end] = [Date.parse(from), Date.parse(to)];
  const isInScope = (/** @type {Row | Work} */ each) =>
    (!host || each.host === host) &&
    (!model || each.model === model) &&
    (!session || each.session === session) &&
    (!from || each.time >= start) &&
    (!to || each.time < end);
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const isWanted = (/** @type {Row} */ row) =>
    (!finding || row.finding.id === finding) &&
    (!principle || row.finding.principle === principle) &&
    (!status || row.status === status || row.finding.resolution === status) &&
    words.every((word) => haystack(row).includes(word));
  return { rows: rows.filter((row) => isInScope(row) && isWanted(row)), work: work.filter(isInScope) };
}

/**
 * Splits a selection into parts that share a key.
 * @template Key
 * @param {Selected} selected
 * @param {(each: Row | Work) => Key} keyOf
 */
export function split(selected, keyOf) {
  /** @type {Map<Key, Selected>} */
  const parts = new Map();
  const partOf = (/** @type {Row | Work} */ each) => {
    const key = keyOf(each);
    const part = parts.get(key) ?? { rows: [], work: [] };
    parts.set(key, part);
    return part;
  };
  for (const row of selected.rows) partOf(row).rows.push(row);
  for (const minute of selected.work) partOf(minute).work.push(minute);
  return parts;
}

/** @param {Selected} [selected] @returns {Sums} */
export function sum(selected = { rows: [], work: [] }) {
  const sums = { findings: 0, open: 0, ignored: 0, unconfirmed: 0, fixed: 0, blocked: 0, checked: 0, unchecked: 0 };
  for (const { fate } of selected.rows) {
    sums.findings++;
    sums[fate]++;
  }
  for (const { checked, unchecked } of selected.work) {
    sums.checked += checked;
    sums.unchecked += unchecked;
  }
  return sums;
}

/** The sums of the whole run. */
export const overall = sum({ rows, work });

export const stillOpen = (/** @type {Sums} */ sums) => sums.open + sums.ignored;

/** Findings per 100 checked changes. Without a change there is none: NaN. */
export const rate = (/** @type {Sums} */ sums) => (sums.checked > 0 ? (100 * sums.findings) / sums.checked : NaN);

export const describeFates = (/** @type {Sums} */ sums) =>
  FATES.filter((fate) => sums[fate] > 0)
    .map((fate) => `${number(sums[fate])} ${fate}`)
    .join(", ") || "no findings";

/** The first and the last time on record, if there is any. @param {Selected} selected */
export function timeSpan(selected) {
  let [first, last] = [Infinity, -Infinity];
  for (const { time } of [...selected.rows, ...selected.work]) {
    if (time < first) first = time;
    if (time > last) last = time;
  }
  return first <= last ? { first, last } : undefined;
}
