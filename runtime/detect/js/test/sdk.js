// The SDK's `/test` module: builders for events, and `detect`, which has Rust run the real detector.

/** @import { Event, Line } from "../types.js" */
import { basename, extname } from "../node/path.js";
import { PROJECT, base, runDetector, toCall } from "./call.js";

/**
 * @param {string} kind
 * @param {string} given
 * @param {string} content
 * @param {boolean} isNew
 * @returns {Event}
 */
function fileEvent(kind, given, content, isNew = false) {
  const relativePath = given.replace(/^\.?\//, "");
  if (relativePath === "" || relativePath.split("/").includes("..")) {
    throw new Error(`the path ${JSON.stringify(given)} must name a file inside the project`);
  }
  const event = base(kind, content);
  const [path, name, ext] = [`${PROJECT}/${relativePath}`, basename(relativePath), extname(relativePath).toLowerCase()];
  return { ...event, file: { path, relativePath, name, ext, content, lines: event.lines, isNew } };
}

/** @param {string[]} lines */
const numbered = (lines) => lines.map((text, at) => ({ line: at + 1, text }));

/**
 * @param {Line} line
 * @returns {Line}
 */
const asRemoved = (line) => ({ ...line, removed: true });

/**
 * The lines of `content` that the pieces stand in: at a piece's first occurrence, or else line by line, trimmed.
 *
 * @param {string} content
 * @param {string | string[]} pieces
 * @param {string} what Names the option in the error.
 */
function locate(content, pieces, what) {
  const lines = content.split("\n");
  /** @type {Set<number>} */
  const taken = new Set();
  for (const piece of [pieces].flat()) {
    if (piece.trim() === "") continue;
    const offset = content.indexOf(piece);
    const first = content.slice(0, offset).split("\n").length - 1;
    piece.split("\n").forEach((text, step) => {
      if (offset !== -1) taken.add(first + step);
      else if (text.trim() !== "") {
        const at = lines.findIndex((line, index) => !taken.has(index) && line.trim() === text.trim());
        if (at !== -1) taken.add(at);
      }
    });
  }
  if (taken.size === 0) throw new Error(`edit(): none of the ${what} text occurs in the file's content`);
  return numbered(lines).filter(({ line }) => taken.has(line - 1));
}

/**
 * @param {string} path
 * @param {string} content
 * @param {{ isNew?: boolean }} [options]
 * @returns {Event}
 */
export function write(path, content, options) {
  const event = fileEvent("write", path, content, options?.isNew ?? false);
  return { ...event, written: numbered(event.lines), removed: [] };
}

/**
 * @param {string} path
 * @param {string} after
 * @param {{ written?: string | string[], removed?: string | string[], before?: string }} [options]
 * @returns {Event}
 */
export function edit(path, after, { written, removed, before } = {}) {
  if (written === undefined && removed === undefined) throw new Error("edit() needs `written`, `removed` or both");
  if (removed !== undefined && before === undefined) throw new Error("edit() needs `before` to find `removed` in");
  return {
    ...fileEvent("write", path, after),
    written: written === undefined ? [] : locate(after, written, "written"),
    removed: removed === undefined ? [] : locate(before ?? "", removed, "removed").map(asRemoved),
  };
}

/**
 * @param {string} path
 * @param {string} content
 */
export function read(path, content) {
  return fileEvent("read", path, content);
}

/**
 * @param {string} path
 * @param {string} content
 * @returns {Event}
 */
export function deleted(path, content) {
  const event = fileEvent("delete", path, content);
  return { ...event, removed: numbered(event.lines).map(asRemoved) };
}

/** @param {string} text */
export function prompt(text) {
  return { ...base("prompt", text), cwd: PROJECT };
}

/** @param {string} text */
export function command(text) {
  return { ...base("command", text), cwd: PROJECT, command: text };
}

/**
 * @param {string} ran
 * @param {string} text
 */
export function output(ran, text) {
  return { ...base("output", text), cwd: PROJECT, command: ran };
}

/**
 * @param {string} server
 * @param {string} name
 * @param {object} [input]
 */
export function tool(server, name, input = {}) {
  return { ...base("tool", JSON.stringify(input, null, 2)), cwd: PROJECT, server, tool: name, input };
}

/**
 * A template tag for code: raw text, without its common indent or a blank first and last line.
 *
 * @param {TemplateStringsArray} strings
 * @param {unknown[]} values
 */
export function source(strings, ...values) {
  const raw = strings.raw.map((part) => part.replace(/\\([`$\\])/g, "$1"));
  const lines = String.raw({ raw }, ...values).split("\n");
  if (lines[0].trim() === "") lines.shift();
  if (lines.at(-1)?.trim() === "") lines.pop();
  const indents = lines.filter((line) => line.trim() !== "").map((line) => line.length - line.trimStart().length);
  const indent = indents.reduce((least, each) => Math.min(least, each), indents[0] ?? 0);
  return lines.map((line) => line.slice(indent)).join("\n");
}

/**
 * @param {Event} event
 * @param {{ project?: string }} [options]
 * @returns {unknown[]}
 */
export function detect(event, options) {
  return runDetector({ event: toCall(event), fixture: options?.project });
}
