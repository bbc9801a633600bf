// `node:fs`, read-only. Rust resolves the paths and keeps the budgets.

/** @import { Response } from "../types.js" */
import { ask } from "../runtime.js";
import { asText } from "../sdk/core.js";

/** @type {Record<string, string>} */
const REASONS = {
  EFBIG: "this run has read too much",
  EINVAL: "invalid argument",
  EISDIR: "illegal operation on a directory",
  EMFILE: "this run has made too many file system calls",
  ENOENT: "no such file or directory",
  ENOTDIR: "not a directory",
  EROFS: "read-only file system",
};

/**
 * @param {string} code
 * @param {string} call
 * @param {unknown} path
 */
function failure(code, call, path) {
  return Object.assign(new Error(`${code}: ${REASONS[code]}, ${call} '${String(path)}'`), { code });
}

/**
 * @template T
 * @param {"read" | "stat" | "list"} op
 * @param {unknown} path
 * @returns {Response<T>}
 */
function query(op, path) {
  return ask({ op, path: asText(path) });
}

/** @param {boolean} isDir */
function kind(isDir) {
  return { isFile: () => !isDir, isDirectory: () => isDir, isSymbolicLink: () => false };
}

/** @param {unknown} path */
export function readFileSync(path) {
  /** @type {Response<string>} */
  const { ok, error } = query("read", path);
  if (error !== undefined) throw failure(error, "open", path);
  return ok;
}

/** @param {unknown} path */
export function existsSync(path) {
  return query("stat", path).error === undefined;
}

/**
 * @param {unknown} path
 * @param {{ throwIfNoEntry?: boolean }} [options]
 */
export function statSync(path, options) {
  /** @type {Response<{ is_dir: boolean, size: number }>} */
  const { ok, error } = query("stat", path);
  if (error === undefined) return { size: ok.size, ...kind(ok.is_dir) };
  if (options?.throwIfNoEntry === false) return undefined;
  throw failure(error, "stat", path);
}

export const lstatSync = statSync;

/**
 * @param {unknown} path
 * @param {{ withFileTypes?: boolean }} [options]
 */
export function readdirSync(path, options) {
  /** @type {Response<{ name: string, is_dir: boolean }[]>} */
  const { ok, error } = query("list", path);
  if (error !== undefined) throw failure(error, "scandir", path);
  return ok.map(({ name, is_dir: isDir }) => (options?.withFileTypes ? { name, ...kind(isDir) } : name));
}

/**
 * @param {string} call
 * @param {unknown} path
 */
function refuse(call, path) {
  throw failure("EROFS", call, path);
}

export const writeFileSync = (/** @type {unknown} */ path) => refuse("open", path);
export const appendFileSync = (/** @type {unknown} */ path) => refuse("open", path);
export const mkdirSync = (/** @type {unknown} */ path) => refuse("mkdir", path);
export const rmSync = (/** @type {unknown} */ path) => refuse("rm", path);
export const unlinkSync = (/** @type {unknown} */ path) => refuse("unlink", path);
export const renameSync = (/** @type {unknown} */ path) => refuse("rename", path);
export const copyFileSync = (/** @type {unknown} */ path) => refuse("copyfile", path);

export default {
  readFileSync,
  existsSync,
  statSync,
  lstatSync,
  readdirSync,
  writeFileSync,
  appendFileSync,
  mkdirSync,
  rmSync,
  unlinkSync,
  renameSync,
  copyFileSync,
};
