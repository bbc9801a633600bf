// The table of sessions.

import { data, hasModels, hasWork, sessionKey } from "./data.js";
import { element, heading } from "./dom.js";
import { rate, split, stillOpen, sum } from "./select.js";
import { isFiltered, isNarrowed, link, listLength } from "./view.js";
import { count, decimal, number, showMore, when } from "./words.js";

const FIRST_SESSIONS = 8;
const MORE_SESSIONS = 100;

/**
 * @typedef {import("./select.js").Sums} Sums
 * @typedef {import("./data.js").Session & {started: number, sums: Sums}} Line
 * @typedef {{key: string, name: string, text: (line: Line) => string, order?: (line: Line) => number}} TextColumn
 * @typedef {{key: string, name: string, figure: (sums: Sums) => number, format?: (n: number) => string}} FigureColumn
 */

/** @type {TextColumn[]} */
const TEXT_COLUMNS = [
  { key: "session", name: "Session", text: (line) => line.session },
  { key: "started", name: "Started", text: (line) => when(line.started), order: (line) => line.started },
  { key: "host", name: "Host", text: (line) => line.host },
];
if (hasModels) TEXT_COLUMNS.push({ key: "models", name: "Models", text: (line) => line.models.join(", ") });
/** @type {FigureColumn[]} */
const FINDING_COLUMNS = [
  { key: "findings", name: "Findings", figure: (sums) => sums.findings },
  { key: "open", name: "Open", figure: stillOpen },
];
/** @type {FigureColumn[]} */
const WORK_COLUMNS = [
  { key: "changes", name: "Changes", figure: (sums) => sums.checked },
  { key: "rate", name: "Per 100", figure: rate, format: decimal },
  { key: "unchecked", name: "Unchecked", figure: (sums) => sums.unchecked },
];
const FIGURE_COLUMNS = hasWork ? [...FINDING_COLUMNS, ...WORK_COLUMNS] : FINDING_COLUMNS;
const COLUMNS = [...TEXT_COLUMNS, ...FIGURE_COLUMNS];

/** @param {Line[]} lines @param {TextColumn | FigureColumn} column @param {boolean} descends */
function sortLines(lines, column, descends) {
  const valueOf = (/** @type {Line} */ line) =>
    "figure" in column ? column.figure(line.sums) : (column.order ?? column.text)(line);
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const sign = descends ? -1 : 1;
  return lines.toSorted((first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    if (typeof a === "string" || typeof b === "string") return sign * compare(String(a), String(b));
    // A line with no value comes last in either direction.
    return Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || sign * (a - b) || second.started - first.started || 0;
  });
}

function figureCells(/** @type {Sums} */ sums) {
  return FIGURE_COLUMNS.map(({ name, figure, format = number }) => {
    const cell = element(figure(sums) > 0 ? "td.figure" : "td.figure.zero", format(figure(sums)));
    // A narrow screen has no room for columns, and labels each figure.
    cell.dataset.name = name;
    return cell;
  });
}

function sessionRow(/** @type {Line} */ line) {
  const id = element("code", line.session);
  const name = line.sums.findings > 0 ? link("a", { session: line.session }, "list-heading", id) : id;
  const cells = TEXT_COLUMNS.map(({ key, text }) => element(`td.${key}`, key === "session" ? name : text(line)));
  const row = element("tr", cells, figureCells(line.sums));
  if (name === id) return row;
  row.addEventListener("click", ({ target }) => {
    // A drag that selects text ends in a click too.
    if (getSelection()?.isCollapsed && !name.contains(/** @type {Node} */ (target))) name.click();
  });
  return row;
}

/**
 * @param {import("./view.js").View} view Its `sort` is a column's key, after a minus if it descends.
 * @param {import("./select.js").Selected} selected
 * @param {boolean} isWhole Whether to leave out no line, as in print.
 */
export function sessionTable(view, selected, isWhole) {
  const parts = split(selected, sessionKey);
  const lines = data.sessions
    .filter((session) => !isNarrowed(view) || parts.has(sessionKey(session)))
    .map((each) => ({ ...each, started: Date.parse(each.time ?? ""), sums: sum(parts.get(sessionKey(each))) }));
  if (lines.length === 0) return false;

  const sort = view.sort || "-findings";
  const descends = sort.startsWith("-");
  const sortedBy = COLUMNS.find(({ key }) => key === sort.slice(Number(descends)));
  const heads = COLUMNS.map((column) => {
    const willDescend = column === sortedBy ? !descends : "figure" in column || "order" in column;
    const change = { sort: `${willDescend ? "-" : ""}${column.key}` };
    const head = element("figure" in column ? "th.figure" : "th", link("a", change, `sort ${column.key}`, column.name));
    if (column === sortedBy) head.ariaSort = descends ? "descending" : "ascending";
    return head;
  });

  const length = isWhole ? lines.length : listLength(view.sessions, FIRST_SESSIONS);
  const body = (sortedBy ? sortLines(lines, sortedBy, descends) : lines).slice(0, length).map(sessionRow);
  for (const [at, row] of body.entries()) row.dataset.focus = `row ${at}`;
  const total = element("th", `Total of ${count(lines.length, "session")}`);
  total.setAttribute("colspan", String(TEXT_COLUMNS.length));
  const left = lines.length - body.length;
  const more = showMore(MORE_SESSIONS, left);
  return [
    heading("Sessions", isFiltered(view) && "counting only what the filters select"),
    element(
      "table",
      element("thead", element("tr", heads)),
      element("tbody", body),
      element("tfoot", element("tr", total, figureCells(sum(selected)))),
    ),
    left > 0 && link("a.more", { sessions: String(length + MORE_SESSIONS) }, `row ${length}`, more),
  ];
}
