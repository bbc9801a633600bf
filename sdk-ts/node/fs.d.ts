// The read-only `node:fs` of detectors. A relative path starts at the project's root. Failures are errors with a `code`.
// One run may make 500 calls and read 4 Mi characters.

export interface Kind {
  isFile(): boolean;
  isDirectory(): boolean;
  /** Always false, since links are followed. */
  isSymbolicLink(): boolean;
}

export interface Stats extends Kind {
  /** In bytes. */
  size: number;
}

export interface Dirent extends Kind {
  name: string;
}

/** A file's text, always as UTF-8. Throws `ENOENT` if it is missing, binary or over 512 KiB. */
export function readFileSync(path: string, encoding?: string | { encoding?: string }): string;

/** Whether a file or folder is there. */
export function existsSync(path: string): boolean;

/** What is at a path. Throws `ENOENT` if nothing is, unless `throwIfNoEntry` is false. */
export function statSync(path: string, options?: { throwIfNoEntry?: true }): Stats;
export function statSync(path: string, options: { throwIfNoEntry: boolean }): Stats | undefined;

/** The same as `statSync`. */
export const lstatSync: typeof statSync;

/** A folder's entries, sorted by name. */
export function readdirSync(path: string, options?: { withFileTypes?: false }): string[];
export function readdirSync(path: string, options: { withFileTypes: true }): Dirent[];

declare const fs: {
  readFileSync: typeof readFileSync;
  existsSync: typeof existsSync;
  statSync: typeof statSync;
  lstatSync: typeof statSync;
  readdirSync: typeof readdirSync;
};
export default fs;
