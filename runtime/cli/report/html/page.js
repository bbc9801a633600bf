// The report's page. All text goes in through text nodes, never as markup.

/**
 * @typedef {"open" | "fixed" | "unconfirmed"} Fate
 * @typedef {Record<Fate, number>} Fates
 * @typedef {{whole: number, partial: number, unseen: number, skipped: number}} Counts
 * @typedef {{principle: string, level: string, event: string, path?: string, line?: number, match?: string,
 *   file?: string, status?: Fate, partial?: boolean, host?: string, model?: string, time?: string, session?: string,
 *   subagent?: string, transcript?: string, record?: number}} Finding
 * @typedef {{start: number, lines: string[], flagged: {start: number, end: number}}} Excerpt
 * @typedef {{subject: string, item: {finding: Finding, excerpt?: Excerpt, numbered: boolean}}} Item
 * @typedef {string | [string, ...unknown[]]} Advice
 * @typedef {{id: string, title: string, summary: string, advice: Advice[]}} Principle
 * @typedef {{host: string, session: string, time?: string, models: string[], changes: Counts,
 *   findings: Record<string, number>}} Session
 * @typedef {Fates & {findings: number, ignored: number, sessions?: number, events: Counts,
 *   unknownRecords: Record<string, number>, unknownTools: Record<string, number>}} Summary
 * @typedef {{version: string, summary: Summary, errors: {message: string}[], sessions: Session[] | null,
 *   principles: Principle[], items: Item[]}} Data
 */

/** @type {Fate[]} */
const FATES = ["open", "fixed", "unconfirmed"];
const PAGE = 50;
const MOST_COLUMNS = 62;
const DAY = 86_400_000;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const field = (/** @type {string} */ id) => /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(id));

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const { summary } = data;
const isLint = summary.sessions !== undefined;
const principles = new Map(data.principles.map((principle) => [principle.id, principle]));

const rows = data.items.map(({ subject, item: { finding, excerpt, numbered } }) => {
  const { principle, path, file, match, host, model, session, transcript } = finding;
  const words = [principle, principles.get(principle)?.title, path, file, match, host, model, session, transcript];
  /** @type {Fate} */
  const fate = finding.partial ? "unconfirmed" : (finding.status ?? "open");
  const haystack = [...words, ...(excerpt?.lines ?? [])].join("\n").toLowerCase();
  return { finding, excerpt, numbered, subject, fate, haystack, time: Date.parse(finding.time ?? "") };
});
/** @typedef {(typeof rows)[number]} Row */

// What is still wrong comes first, and of that the newest.
rows.sort((a, b) => FATES.indexOf(a.fate) - FATES.indexOf(b.fate) || (b.time || 0) - (a.time || 0));

const number = new Intl.NumberFormat("en").format;
const count = (/** @type {number} */ n, /** @type {string} */ noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const dates = (/** @type {Intl.DateTimeFormatOptions} */ options) => new Intl.DateTimeFormat(undefined, options);
const minute = dates({ dateStyle: "medium", timeStyle: "short" });
const when = (/** @type {number} */ time) => (Number.isNaN(time) ? "" : minute.format(time));
const tally = (/** @type {Record<string, number>} */ counts) =>
  Object.entries(counts)
    .map(([name, n]) => `${name} (${number(n)})`)
    .join(", ");

/** Controls, and the marks that reorder text, would hide what a line really holds. */
const visible = (/** @type {string} */ text) => text.replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

/**
 * @param {string} name A tag name, then any classes, each after a dot.
 * @param {...(Node | string | false | undefined)} children
 */
function element(name, ...children) {
  const [tag = "", ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const child of children) if (child) node.append(typeof child === "string" ? visible(child) : child);
  return node;
}

/** @returns {Fates} */
const noFates = () => ({ open: 0, fixed: 0, unconfirmed: 0 });
const total = (/** @type {Fates} */ fates) => fates.open + fates.fixed + fates.unconfirmed;
const describe = (/** @type {Fates} */ fates) =>
  FATES.filter((fate) => fates[fate])
    .map((fate) => `${number(fates[fate])} ${fate}`)
    .join(", ") || "none";

/** @param {Fates} fates @param {"width" | "height"} direction @param {number} most */
function bar(fates, direction, most) {
  const node = element("span.bar");
  node.style[direction] = total(fates) ? `max(2px, ${(100 * total(fates)) / most}%)` : "0";
  for (const fate of FATES.filter((each) => fates[each])) {
    node.appendChild(element(`span.${fate}`)).style.flexGrow = String(fates[fate]);
  }
  return node;
}

/** A button per principle. They are built once, so that the one with the focus keeps it. */
const principleButtons = data.principles.map(({ id }) => {
  const button = byId("by-principle").appendChild(element("button"));
  button.addEventListener("click", () => {
    field("principle").value = field("principle").value === id ? "" : id;
    update();
  });
  return { id, button };
});

/** @param {Row[]} shown */
function chartPrinciples(shown) {
  const counts = new Map(data.principles.map(({ id }) => [id, noFates()]));
  for (const { finding, fate } of shown) (counts.get(finding.principle) ?? noFates())[fate]++;
  const most = Math.max(1, ...[...counts.values()].map(total));
  for (const { id, button } of principleButtons) {
    const fates = counts.get(id) ?? noFates();
    button.replaceChildren(element("code", id), bar(fates, "width", most), element("small", number(total(fates))));
    button.title = `${principles.get(id)?.title}: ${describe(fates)}`;
    button.setAttribute("aria-pressed", String(field("principle").value === id));
  }
}

const times = rows
  .map((row) => row.time)
  .filter((time) => !Number.isNaN(time))
  .toSorted((a, b) => a - b);
const [firstTime = 0, lastTime = 0] = [times[0], times.at(-1)];

/** The starts of the timeline's columns on the reader's clock, in the finest unit that keeps them few. */
function timeline() {
  const start = new Date(firstTime);
  const [year, month, day, hour] = [start.getFullYear(), start.getMonth(), start.getDate(), start.getHours()];
  const [clock, calendar] = [
    dates({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" }),
    dates({ month: "short", day: "numeric" }),
  ];
  const minutes = (/** @type {number} */ size) => (/** @type {number} */ n) =>
    new Date(Math.floor(firstTime / (size * 60_000) + n) * size * 60_000);
  const years = Math.ceil((lastTime - firstTime + 1) / (365 * DAY) / MOST_COLUMNS);
  /** @type {{name: string, length: number, format: Intl.DateTimeFormat, at: (n: number) => Date}[]} */
  const units = [
    { name: "minute", length: 60_000, format: clock, at: minutes(1) },
    { name: "10 minutes", length: 600_000, format: clock, at: minutes(10) },
    { name: "hour", length: 3_600_000, format: clock, at: (n) => new Date(year, month, day, hour + n) },
    { name: "day", length: DAY, format: calendar, at: (n) => new Date(year, month, day + n) },
    { name: "week", length: 7 * DAY, format: calendar, at: (n) => new Date(year, month, day + 7 * n) },
    {
      name: "month",
      length: 30 * DAY,
      format: dates({ month: "short", year: "numeric" }),
      at: (n) => new Date(year, month + n),
    },
  ];
  const unit = units.find(({ length }) => lastTime - firstTime < length * MOST_COLUMNS) ?? {
    name: years === 1 ? "year" : `${years} years`,
    format: dates({ year: "numeric" }),
    at: (/** @type {number} */ n) => new Date(year + n * years, 0),
  };
  const starts = [unit.at(0).getTime()];
  while (unit.at(starts.length).getTime() <= lastTime) starts.push(unit.at(starts.length).getTime());
  return { starts, unit };
}
const { starts, unit } = timeline();

/** @param {Row[]} shown */
function chartTime(shown) {
  const columns = starts.map((start) => ({ label: unit.format.format(start), fates: noFates() }));
  for (const { time, fate } of shown) {
    const column = columns[starts.findLastIndex((start) => start <= time)];
    if (column) column.fates[fate]++;
  }
  const highest = Math.max(1, ...columns.map(({ fates }) => total(fates)));
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(highest / 2)));
  const most = Math.ceil(highest / step) * step;
  const plot = element("div.plot");
  for (const { label, fates } of columns) {
    plot.appendChild(element("div", bar(fates, "height", most))).title = `${label}: ${describe(fates)}`;
  }
  const last = columns.length - 1;
  const ticks = [...new Set(last > 3 ? [0, Math.round(last / 2), last] : [0, last])].map((at) => columns[at]?.label);
  byId("by-time").replaceChildren(
    element("div.axis.y", ...[most, most / 2, 0].map((n) => element("span", number(n)))),
    plot,
    element("div.axis.x", ...ticks.map((label) => element("span", label))),
  );
}

/** @param {Excerpt} excerpt @param {boolean} numbered @param {string} [match] */
function code({ start, lines, flagged }, numbered, match) {
  const node = element("pre.excerpt");
  for (const [index, text] of lines.entries()) {
    const line = start + index;
    const isFlagged = line >= flagged.start && line <= flagged.end;
    const at = isFlagged && match ? text.indexOf(match) : -1;
    const parts =
      match && at >= 0 ? [text.slice(0, at), element("mark", match), text.slice(at + match.length)] : [text];
    const row = node.appendChild(element(isFlagged ? "div.flagged" : "div", element("span", ...parts)));
    if (numbered) row.dataset.line = String(line);
  }
  return node;
}

/** @param {Advice} node @returns {Node | string} */
const adviceNode = (node) =>
  typeof node === "string" ? node : element(node[0], .../** @type {Advice[]} */ (node.slice(1)).map(adviceNode));

/** @param {Row} row */
function card({ finding, excerpt, numbered, subject, fate, time }) {
  const { principle: id, level, path, line, file, host, model, subagent, transcript, record } = finding;
  const principle = principles.get(id);
  const place = path && element("code", line ? `${path}:${line}` : path);
  const origin = [
    file && file !== path && `about ${file}`,
    host,
    model,
    subagent && `subagent ${subagent}`,
    when(time),
    transcript && (record ? `${transcript}:${record}` : transcript),
  ];
  const rest = principle?.advice.slice(principle.summary === principle.title ? 0 : 1) ?? [];
  return element(
    `article.card.${fate}`,
    element(
      "header",
      isLint && element("span.badge", fate),
      level !== "advise" && element(`span.badge.${level}`, level),
      element("h3", principle?.title),
      element("code", id),
      element("small.place", subject, subject && place && " · ", place),
    ),
    excerpt && code(excerpt, numbered, finding.match),
    element("details", element("summary", principle?.summary), element("div.advice", ...rest.map(adviceNode))),
    element("p.origin", origin.filter(Boolean).join(" · ")),
  );
}

/** The rows that pass the filters. Only a page of them at a time is put into the document. */
let matching = rows;

function showMore() {
  const list = byId("findings");
  list.append(...matching.slice(list.childElementCount, list.childElementCount + PAGE).map(card));
  const left = matching.length - list.childElementCount;
  byId("more").hidden = left <= 0;
  byId("more").textContent = `Show ${Math.min(left, PAGE)} more of ${number(left)}`;
}

function update() {
  const [principle, host, status] = ["principle", "host", "status"].map((id) => field(id).value);
  const words = field("text").value.toLowerCase().split(/\s+/).filter(Boolean);
  const inAnyPrinciple = rows.filter(
    ({ finding, fate, haystack }) =>
      (!host || finding.host === host) &&
      (!status || fate === status) &&
      words.every((word) => haystack.includes(word)),
  );
  matching = inAnyPrinciple.filter(({ finding }) => !principle || finding.principle === principle);
  chartPrinciples(inAnyPrinciple);
  chartTime(matching);
  byId("count").textContent =
    matching.length === rows.length
      ? count(rows.length, "finding")
      : `${number(matching.length)} of ${number(rows.length)}`;
  byId("findings").replaceChildren();
  showMore();
  if (rows.length > 0 && matching.length === 0)
    byId("findings").append(element("p.card.empty", "No finding matches these filters."));
}

function showTotals() {
  const { whole, partial, unseen, skipped } = summary.events;
  const scope = isLint ? count(summary.sessions ?? 0, "session") : count(whole + partial, "file");
  const open = isLint ? `, ${number(summary.open)} still open` : "";
  const none = data.errors.length > 0 && whole + partial === 0 ? "Nothing was checked" : "No findings";
  byId("headline").textContent = rows.length > 0 ? `${count(rows.length, "finding")}${open}` : none;
  const period = times.length > 0 && dates({ dateStyle: "medium" }).formatRange(firstTime, lastTime);
  byId("scope").textContent = [scope, rows.length > 0 && count(principles.size, "principle"), period]
    .filter(Boolean)
    .join(" · ");
  /** @type {[string, string, number, string][]} */
  const tiles = [
    [".open", "Open", summary.open, "not undone in their session"],
    [".fixed", "Fixed", summary.fixed, "undone by a later change"],
    [".unconfirmed", "Unconfirmed", summary.unconfirmed, "in files known only in part"],
    ["", "Events", whole + partial, `${count(unseen, "change")} unseen`],
  ];
  for (const [tone, name, n, note] of tiles) {
    byId("tiles").append(
      element(`div.card${tone}`, element("h2", name), element("strong", number(n)), element("small", note)),
    );
  }
  const notes = [
    isLint
      ? `Events: ${number(whole)} whole, ${number(partial)} partial, ${number(unseen)} unseen, ${number(skipped)} skipped.`
      : "",
    !isLint && skipped > 0 && `Skipped as too large or not text: ${count(skipped, "file")}.`,
    summary.ignored > 0 && `Ignored by comments: ${count(summary.ignored, "finding")}.`,
    tally(summary.unknownRecords) && `Unknown record types: ${tally(summary.unknownRecords)}.`,
    tally(summary.unknownTools) && `Unknown tools: ${tally(summary.unknownTools)}.`,
    `Made by Backseat ${data.version}.`,
  ];
  byId("coverage").append(element("p", notes.filter(Boolean).join(" ")));
  byId("errors").append(
    element("h2", "The run is incomplete"),
    ...data.errors.map(({ message }) => element("pre", message)),
  );
}

/** @param {Session[]} sessions */
function showSessions(sessions) {
  const line = (/** @type {string} */ tag, /** @type {string[]} */ cells) =>
    element("tr", ...cells.map((cell) => element(tag, cell)));
  const table = element(
    "table",
    line("th", ["Host", "Session", "Started", "Models", "Whole", "Partial", "Unseen", "Findings"]),
  );
  for (const { host, session, time, models, changes, findings } of sessions) {
    const counts = [changes.whole, changes.partial, changes.unseen].map((n) => number(n));
    table.append(
      line("td", [
        host,
        session,
        when(Date.parse(time ?? "")),
        models.join(", "),
        ...counts,
        tally(findings) || "none",
      ]),
    );
  }
  byId("sessions").append(element("h2", "Sessions"), table);
}

/** @param {string} id @param {(string | undefined)[]} values */
function offer(id, values) {
  for (const value of new Set(values)) if (value) byId(id).append(new Option(value, value));
}

showTotals();
showSessions(data.sessions ?? []);
offer("principle", [...principles.keys()].toSorted());
offer("host", rows.map(({ finding }) => finding.host).toSorted());
offer("status", FATES);
const isShown = {
  errors: data.errors.length > 0,
  tiles: isLint,
  charts: rows.length > 0,
  timeline: times.length > 0,
  sessions: data.sessions !== null,
  filters: rows.length > 0,
  host: isLint,
  status: isLint,
};
for (const [id, shown] of Object.entries(isShown)) byId(id).hidden = !shown;
byId("period").textContent = `per ${unit.name}`;
byId("filters").addEventListener("input", update);
// The fields are cleared only after this event.
byId("filters").addEventListener("reset", () => setTimeout(update));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", showMore);
update();
