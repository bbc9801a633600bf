// Builders that the detectors' tests share.

import { edit, ran } from "@backseat/sdk/v1/test";

/** An edit that replaces all of `before` with `after`. */
export function change(path: string, before: string, after: string) {
  return edit(path, after, { before, removed: before, written: after });
}

/** An edit that replaces one piece of `before`, or only removes it. */
export function replace(path: string, before: string, removed: string, written = "") {
  return edit(
    path,
    before.replace(removed, written),
    written === "" ? { before, removed } : { before, removed, written },
  );
}

/** A command that failed. */
export function failed(command: string, output: string) {
  return ran(command, { output, exitCode: 1 });
}
