// The `node:path` of detectors. It uses forward slashes on every system.

export const sep: "/";
export const delimiter: ":";

/** Whether the path starts with `/`, or with a drive such as `c:/`. */
export function isAbsolute(path: string): boolean;
/** Resolves `.` and `..`. Unlike Node's, it drops a trailing slash. */
export function normalize(path: string): string;
/** Joins the parts and normalises the result. */
export function join(...paths: string[]): string;
/** An absolute path. Relative parts start at the project's root. */
export function resolve(...paths: string[]): string;
/** The path without its last segment. */
export function dirname(path: string): string;
/** The last segment, less `suffix`. */
export function basename(path: string, suffix?: string): string;
/** The last segment from its last dot on, or `""`. */
export function extname(path: string): string;
/** The way from one path to another. */
export function relative(from: string, to: string): string;
/** The pieces of a path. */
export function parse(path: string): { root: string; dir: string; base: string; ext: string; name: string };

/** The same functions as one object. */
export const posix: {
  sep: typeof sep;
  delimiter: typeof delimiter;
  isAbsolute: typeof isAbsolute;
  normalize: typeof normalize;
  join: typeof join;
  resolve: typeof resolve;
  dirname: typeof dirname;
  basename: typeof basename;
  extname: typeof extname;
  relative: typeof relative;
  parse: typeof parse;
};
export default posix;
