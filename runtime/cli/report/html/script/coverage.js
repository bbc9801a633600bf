// What the run looked at, what it could not see, and which principles were on. No filter changes it.

import { data, rows, work } from "./data.js";
import { element, heading } from "./dom.js";
import { overall, split, timeSpan } from "./select.js";
import { count, number, toTheMinute } from "./words.js";

const tally = (/** @type {[string, number][]} */ counts) =>
  counts.map(([name, n]) => `${name} (${number(n)})`).join(", ");

/** @param {import("./data.js").Summary} summary @returns {[string, string | false | undefined][]} */
function sessionFacts({ events: { whole, partial, unseen, skipped }, unknownRecords, unknownTools }) {
  if (data.sessions.length === 0) {
    return [["Sessions", "None. Without a path or --all, lint takes only the current project's sessions."]];
  }
  /** @type {Map<string, number>} */
  const hosts = new Map();
  for (const { host } of data.sessions) hosts.set(host, (hosts.get(host) ?? 0) + 1);
  const span = timeSpan({ rows, work });
  const inPart = partial > 0 ? ` Of the events, ${number(partial)} could be seen only in part.` : "";
  const unchecked = [
    unseen > 0 && `${count(unseen, "change")} that the transcripts do not show, such as a script's.`,
    skipped > 0 && `${count(skipped, "event")} too large or not text.`,
  ];
  return [
    ["Sessions", tally([...hosts])],
    ["Dates", span && toTheMinute.formatRange(span.first, span.last)],
    ["Checked", `${count(whole + partial, "event")}, with ${count(overall.checked, "change")} to files.${inPart}`],
    ["Unchecked", unchecked.filter(Boolean).join(" ") || "Nothing that the transcripts tell of."],
    ["Unknown records", tally(Object.entries(unknownRecords))],
    ["Unknown tools", tally(Object.entries(unknownTools))],
  ];
}

/** @param {import("./data.js").Summary} summary @returns {[string, string | false][]} */
const fileFacts = ({ events: { whole, partial, skipped } }) => [
  ["Checked", count(whole + partial, "file")],
  ["Unchecked", skipped > 0 && `${count(skipped, "file")} too large or not text.`],
];

export function coverage() {
  const { summary, source } = data;
  if (!summary) return false;
  const facts = source === "sessions" ? sessionFacts(summary) : fileFacts(summary);
  if (summary.ignored > 0) facts.push(["Not listed", `${count(summary.ignored, "finding")} that comments silenced.`]);
  if (summary.known) facts.push(["Not listed", `${count(summary.known, "finding")} that the baseline knows.`]);
  const found = split({ rows, work: [] }, (each) => "finding" in each && each.finding.principle);
  const board = data.principles.map(({ id, title, level }) =>
    element(
      "li",
      element("span", element("code", id), level !== "advise" && element(`span.badge.level.${level}`, level)),
      element("small", title),
      element(found.has(id) ? "b" : "b.zero", number(found.get(id)?.rows.length ?? 0)),
    ),
  );
  return [
    heading("What was checked", rows.length > 0 && "in the whole run, whatever the filters"),
    element("dl", facts.flatMap(([name, text]) => (text ? [element("dt", name), element("dd", text)] : []))),
    heading("Principles that were on", board.length > 0 ? "and the findings of each" : "none"),
    element("ul.board", board),
  ];
}
