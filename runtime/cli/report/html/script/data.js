// What the page was given: findings as rows, the sessions, and the work that was done in them.

/**
 * @typedef {{whole: number, partial: number, unseen: number, skipped: number}} Counts
 * @typedef {{id: string, principle: string, level: string, event: string, path?: string, line?: number, match?: string,
 *   file?: string, text?: string, status?: "open" | "fixed", resolution?: "blocked" | "ignored", partial?: boolean,
 *   host?: string, model?: string, time?: string, session?: string, subagent?: string, transcript?: string,
 *   record?: number}} Finding
 * @typedef {{start: number, lines: string[], flagged: {start: number, end: number}}} Excerpt
 * @typedef {{verb: string, text: string, ending?: string, output?: string, record?: number}} Step
 * @typedef {{finding: Finding, subject: string, action?: string, excerpt?: Excerpt, numbered?: boolean,
 *   steps?: Step[]}} Item
 * @typedef {string | [string, ...unknown[]]} Advice
 * @typedef {{id: string, title: string, summary: string, level: string, advice?: Advice[]}} Principle
 * @typedef {[minute: number | null, model: string | null, checked: number, unchecked: number]} Minute
 * @typedef {{host: string, session: string, time?: string, models: string[], work: Minute[]}} Session
 * @typedef {{ignored: number, known?: number, events: Counts, unknownRecords: Record<string, number>,
 *   unknownTools: Record<string, number>}} Summary
 * @typedef {{version: string, source: "sessions" | "files" | "journal", summary?: Summary, errors: string[],
 *   sessions: Session[], principles: Principle[], items: Item[]}} Data
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
export const principles = new Map(data.principles.map((principle) => [principle.id, principle]));

/** Findings on files have no status, host or time. */
export const hasSessions = data.source !== "files";
/** Only transcripts tell how much work was done, so only they give rates. */
export const hasWork = data.source === "sessions";

/** What became of a finding. Its status says only whether it is open; an ignored one is, and a blocked one is not. */
export const FATES = /** @type {const} */ (["open", "ignored", "unconfirmed", "fixed", "blocked"]);
/** @typedef {(typeof FATES)[number]} Fate */

/** Stands for a host or a model that is not on record. */
const UNKNOWN = "(unknown)";

export const rows = data.items.map((item) => {
  const { partial, status = "open", resolution, host = UNKNOWN, model = UNKNOWN, session = "", time } = item.finding;
  return {
    ...item,
    status: partial ? "unconfirmed" : status,
    fate: /** @type {Fate} */ (partial ? "unconfirmed" : (resolution ?? status)),
    host,
    model,
    session,
    time: Date.parse(time ?? ""),
  };
});
/** @typedef {(typeof rows)[number]} Row */

// What is still wrong comes first, and of that the newest.
rows.sort((a, b) => FATES.indexOf(a.fate) - FATES.indexOf(b.fate) || (b.time || 0) - (a.time || 0));

/** One entry for each minute and model in which a session was active, with its numbers of changes to files. */
export const work = data.sessions.flatMap(({ host, session, work: minutes }) =>
  minutes.map(([minute, model, checked, unchecked]) => ({
    host,
    model: model ?? UNKNOWN,
    session,
    time: minute === null ? NaN : minute * 60_000,
    checked,
    unchecked,
  })),
);
/** @typedef {(typeof work)[number]} Work */

export const hosts = [...new Set([...rows, ...work].map((each) => each.host))].toSorted();
/** Those with a finding or a change. A prompt, for one, has no model. */
export const models = [
  ...new Set([...rows, ...work.filter((each) => each.checked > 0)].map((each) => each.model)),
].toSorted();
/** The journal does not know them. */
export const hasModels = [...rows, ...work].some((each) => each.model !== UNKNOWN);

export const sessionKey = (/** @type {{host: string, session: string}} */ { host, session }) => `${host} ${session}`;
