import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { File } from "@wellactually/sdk/v5";
import type { Hit } from "@backseat/kit/changes";
import { languageOf } from "@backseat/kit/files";

// Bounds on the search, which has to fit into a detector's time and its allowance of file reads.
const MAX_FILES = 60;
const MAX_FOLDERS = 20;
const MAX_ENTRIES = 300;
const MAX_TEXT = 350_000;

/** Text that a declaration starts with, and a sticky pattern for its name from there. */
const DECLARATION = {
  js: { marks: ["it(", "test("], name: /\w+\(\s*["'`](.{1,300}?)["'`],/y },
  python: { marks: ["def test"], name: /def (\w+)/y },
  rust: { marks: ["test]", "test("], name: /[^{]{0,200}?fn (\w+)/y },
  go: { marks: ["func "], name: /func (?:\([^)]*\) )?(\w+)/y },
};

/** The tests whose names no file nearby declares, and whether every such file could be searched. */
export function notInNeighbours(file: File, tests: Hit[]): { tests: Hit[]; isCertain: boolean } {
  const missing = new Set(tests.map(({ match }) => match));
  const { marks, name } = DECLARATION[languageOf(file.ext)];
  const paths = tests.length > 0 ? likeliestFirst(neighbours(file), [file.name, ...missing]) : [];
  let read = 0;
  for (const path of paths.slice(0, MAX_FILES)) {
    if (missing.size === 0 || read > MAX_TEXT) break;
    const text = attempt(() => readFileSync(path, "utf8")) ?? "";
    read += text.length;
    for (const mark of marks) {
      for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) {
        name.lastIndex = at;
        missing.delete(name.exec(text)?.[1] ?? "");
      }
    }
  }
  const isCertain = paths.length <= MAX_FILES && read <= MAX_TEXT;
  return { tests: tests.filter(({ match }) => missing.has(match)), isCertain };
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
    .filter((path) => path !== file.path && path.endsWith(file.ext) && /test|spec|\.rs$/.test(path));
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
