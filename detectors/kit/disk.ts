// Reading files that may not be readable.

import { readFileSync } from "node:fs";

/** A file's text, unless it is missing or too large, or a replay knows only a part of it. */
export function textOf(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}
