// `node:path`, as the SDK defines it: POSIX everywhere, with drives counted as absolute and no trailing slashes.

import { host } from "../runtime.js";

export const sep = "/";
export const delimiter = ":";

/** @param {string} path */
export function isAbsolute(path) {
  return /^(?:[A-Za-z]:)?\//.test(path);
}

/** @param {string} path */
export function normalize(path) {
  const rooted = path.startsWith("/");
  /** @type {string[]} */
  const kept = [];
  for (const segment of path.split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment !== "..") kept.push(segment);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (!rooted) kept.push(segment);
  }
  return (rooted ? "/" : "") + kept.join("/") || ".";
}

/** @param {string[]} parts */
export function join(...parts) {
  return normalize(parts.filter((part) => part !== "").join("/"));
}

/** @param {string[]} parts */
export function resolve(...parts) {
  const all = [host.ops.field("project") ?? "/", ...parts];
  return join(...all.slice(Math.max(0, all.findLastIndex(isAbsolute))));
}

/** @param {string} path */
function trimSlashes(path) {
  let end = path.length;
  while (path[end - 1] === "/") end--;
  return path.slice(0, end);
}

/** @param {string} path */
export function dirname(path) {
  const trimmed = path === "/" ? path : trimSlashes(path);
  const slash = trimmed.lastIndexOf("/");
  return slash === -1 ? "." : trimmed.slice(0, slash) || "/";
}

/**
 * @param {string} path
 * @param {string} [suffix]
 */
export function basename(path, suffix) {
  const trimmed = trimSlashes(path);
  const name = trimmed.slice(trimmed.lastIndexOf("/") + 1);
  return suffix && name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
}

/** @param {string} path */
export function extname(path) {
  const name = basename(path);
  const dot = name.lastIndexOf(".");
  return dot > 0 ? name.slice(dot) : "";
}

/**
 * @param {string} from
 * @param {string} to
 */
export function relative(from, to) {
  const [start, end] = [from, to].map((path) => resolve(path).split("/").filter((segment) => segment !== ""));
  let shared = 0;
  while (shared < start.length && start[shared] === end[shared]) shared++;
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("/");
}

/** @param {string} path */
export function parse(path) {
  const [base, ext] = [basename(path), extname(path)];
  const [root, dir] = [path.startsWith("/") ? "/" : "", path.includes("/") ? dirname(path) : ""];
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

export const posix = { sep, delimiter, isAbsolute, normalize, join, resolve, dirname, basename, extname, relative, parse };

export default posix;
