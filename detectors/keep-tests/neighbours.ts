import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { File } from "@wellactually/sdk/v5";
import type { Hit } from "@backseat/kit/changes";

// Bounds on the search, which has to fit into a detector's time and its allowance of file reads.
const MAX_FILES = 80;
const MAX_TEXT = 600_000;

/** The tests whose names no file nearby declares. The others were moved. */
export function notInNeighbours(file: File, tests: Hit[]): Hit[] {
  const missing = new Set(tests.map(({ match }) => match));
  const declaration = /\.[cm]?[jt]sx?$/.test(file.ext) ? /\b(?:it|test)\(\s*["'`](.+)["'`],/g : /\b(?:def|fn|func) (\w+)/g;
  let read = 0;
  for (const path of neighbours(file)) {
    if (missing.size === 0 || read > MAX_TEXT) break;
    const text = attempt(() => readFileSync(path, "utf8")) ?? "";
    read += text.length;
    for (const [, name] of text.matchAll(declaration)) missing.delete(name!);
  }
  return tests.filter(({ match }) => missing.has(match));
}

/** Files of the same language in the file's folder and one level below it. */
function neighbours(file: File): string[] {
  const list = (folder: string) =>
    (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [])
      .filter((entry) => !entry.name.startsWith(".") && entry.name !== "node_modules")
      .map((entry) => ({ path: join(folder, entry.name), isFolder: entry.isDirectory() }));
  const beside = list(dirname(file.path));
  const below = beside.filter(({ isFolder }) => isFolder).slice(0, MAX_FILES).flatMap(({ path }) => list(path));
  return [...beside, ...below]
    .map(({ path }) => path)
    .filter((path) => path !== file.path && path.endsWith(file.ext) && /test|spec|\.rs$/.test(path))
    .slice(0, MAX_FILES);
}

/** A folder may be gone with the file, and a neighbour may be too large to read. Neither holds a moved test. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
