import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { File } from "@backseat/sdk/v1";
import { textOf } from "@backseat/kit/disk";
import type { Test } from "./lost.ts";

// Bounds on the search, which has to fit into a detector's time and its allowance of file reads.
const MAX_FILES = 60;
const MAX_FOLDERS = 20;
const MAX_ENTRIES = 300;
const MAX_TEXT = 350_000;

/** Whether the text has the name as a whole title or function name. */
export function declares(text: string, name: string): boolean {
  return [`"${name}"`, `'${name}'`, `\`${name}\``, ` ${name}(`].some((spelling) => text.includes(spelling));
}

/** The tests whose names no file nearby declares, and whether every such file could be searched. */
export function notInNeighbours(file: File, tests: Test[]): { tests: Test[]; isCertain: boolean } {
  const paths = tests.length > 0 ? likeliestFirst(neighbours(file), [file.name, ...tests.map(({ name }) => name)]) : [];
  let missing = tests;
  let searched = 0;
  for (const path of paths.slice(0, MAX_FILES)) {
    if (missing.length === 0 || searched > MAX_TEXT) break;
    const text = textOf(path) ?? "";
    searched += text.length * Math.ceil(missing.length / 8);
    missing = missing.filter(({ name }) => !text.includes(name) || !declares(text, name));
  }
  return { tests: missing, isCertain: paths.length <= MAX_FILES && searched <= MAX_TEXT };
}

/** Files of the same language in the file's folder and one level below it, and for a crate's `tests/` in its `src/`. */
function neighbours(file: File): string[] {
  const list = (folder: string) =>
    (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [])
      .slice(0, MAX_ENTRIES)
      .filter((entry) => !entry.name.startsWith(".") && entry.name !== "node_modules")
      .map((entry) => ({ path: `${folder}/${entry.name}`, isFolder: entry.isDirectory() }));
  const beside = list(dirname(file.path));
  const folders = beside.length > MAX_FILES ? [] : beside.filter(({ isFolder }) => isFolder).slice(0, MAX_FOLDERS);
  const below = folders.flatMap(({ path }) => list(path));
  const crate = /^(.*)\/tests\/[^/]+\.rs$/.exec(file.path)?.[1];
  return [...beside, ...below, ...(crate ? list(`${crate}/src`) : [])]
    .map(({ path }) => path)
    .filter((path) => path !== file.path && path.endsWith(file.ext) && /test|spec|\.rs$/i.test(path));
}

/** Tests move to a file that is named like them, or like their old file. */
function likeliestFirst(paths: string[], names: string[]): string[] {
  const words = (text: string) => text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  const wanted = new Set(words(names.join(" ")));
  const scored = paths.map((path) => ({
    path,
    score: words(basename(path)).filter((word) => wanted.has(word)).length,
  }));
  return scored.toSorted((a, b) => b.score - a.score).map(({ path }) => path);
}

/** A folder may be gone with the file, and a neighbour may be too large to read. Neither holds a moved test. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
