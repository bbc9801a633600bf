// One finding: what led to it, its code, the advice, and where it is on record.

import { hasSessions, principles } from "./data.js";
import { element } from "./dom.js";
import { NO_FILTERS, link } from "./view.js";
import { joined, place, when } from "./words.js";

/** @param {import("./data.js").Excerpt} excerpt @param {boolean | undefined} numbered @param {string} [match] */
function code({ start, lines, flagged }, numbered, match) {
  const node = element("pre.excerpt");
  for (const [index, text] of lines.entries()) {
    const line = start + index;
    const isFlagged = line >= flagged.start && line <= flagged.end;
    const at = isFlagged && match ? text.indexOf(match) : -1;
    const parts =
      match && at >= 0 ? [text.slice(0, at), element("mark", match), text.slice(at + match.length)] : [text];
    const row = node.appendChild(element(isFlagged ? "div.flagged" : "div", element("span", parts)));
    if (numbered) row.dataset.line = String(line);
  }
  return node;
}

/** The steps that led to a finding, and as the last of them the finding's own. */
function story(/** @type {import("./data.js").Step[]} */ steps, /** @type {string} */ last) {
  const earlier = steps.map(({ verb, text, ending, output, record }) =>
    element(
      ending ? "li.failed" : "li",
      element("small.verb", verb),
      element("div", element("code", text), ending && element("span.badge", ending), output && element("samp", output)),
      record !== undefined && element("small.record", `record ${record}`),
    ),
  );
  return element("ol.steps", earlier, element("li.last", element("small.verb", "then"), element("div", last)));
}

/** @param {import("./data.js").Advice} node @returns {Node | string} */
const adviceNode = (node) =>
  typeof node === "string"
    ? node
    : element(node[0], /** @type {import("./data.js").Advice[]} */ (node.slice(1)).map(adviceNode));

function advice(/** @type {import("./data.js").Principle} */ { title, summary, advice: nodes = [] }) {
  const rest = nodes.slice(summary === title ? 0 : 1);
  if (rest.length === 0) return element("p.summary", summary);
  return element("details", element("summary", summary), element("div.advice", rest.map(adviceNode)));
}

/** @param {import("./data.js").Row} row */
export function card({ finding, excerpt, numbered, steps = [], subject, action, status, fate, time }) {
  const { id, level, resolution, path, line, file, host, model, session, subagent, transcript, record } = finding;
  const principle = principles.get(finding.principle);
  const origin = joined([
    file && file !== path && `about ${file}`,
    host,
    model,
    subagent && `subagent ${subagent}`,
    when(time),
    place(transcript, record),
  ]);
  return element(
    `article.card.${fate}`,
    element(
      "header",
      hasSessions && element("span.badge", fate === "ignored" ? `${status}, ignored` : fate),
      fate === "unconfirmed" && resolution && element(`span.badge.${resolution}`, resolution),
      action ? element("span.badge.level", action) : level !== "advise" && element(`span.badge.level.${level}`, level),
      element("h3", principle?.title ?? finding.principle),
      principle && element("code", principle.id),
      element("small.place", subject, subject && path && " · ", path && element("code", place(path, line))),
    ),
    steps.length > 0 && story(steps, joined([subject, path])),
    excerpt && code(excerpt, numbered, finding.match),
    principle && advice(principle),
    element(
      "footer",
      element(
        "p.origin",
        session && link("a", { ...NO_FILTERS, session }, "list-heading", `session ${session}`),
        session && origin && " · ",
        origin,
      ),
      link("a.permalink", { ...NO_FILTERS, finding: id }, "headline", "Link"),
    ),
  );
}
