// The events of `@backseat/sdk/v1`: those of v5, with the session, the repository, options and syntax trees.

import { jsonField, lazy, makeEvent as makeV5Event, textField } from "../event.js";
import { host, stringify, wellFormed } from "../runtime.js";
import { answer, indexesOf, makeSession } from "./session.js";

host.knowsSession = true;
host.indexesOf = indexesOf;

/**
 * @param {unknown} rule
 * @param {boolean} before Whether to search the old file.
 */
function find(rule, before) {
  if (typeof rule !== "string" && (typeof rule !== "object" || rule === null)) {
    throw new TypeError(`find needs a pattern or a rule object, and got ${String(rule)}`);
  }
  return answer({ op: "find", rule: stringify(rule, wellFormed), before });
}

function oldFile() {
  if (!jsonField("hasBefore")) return null;
  const file = { find: (/** @type {unknown} */ rule) => find(rule, true) };
  lazy(file, "content", () => textField("before"));
  return file;
}

function makeGit() {
  const git = {};
  for (const name of ["branch", "defaultBranch", "changed", "changedBefore"]) {
    lazy(git, name, (fact) => answer({ op: "git", fact }));
  }
  return git;
}

/**
 * @param {string} kind
 * @param {number} version
 */
export function makeEvent(kind, version) {
  const event = makeV5Event(kind, version);
  lazy(event, "session", makeSession);
  lazy(event, "git", makeGit);
  lazy(event, "level", textField);
  lazy(event, "options", jsonField);
  if (kind === "output") {
    lazy(event, "exitCode", jsonField);
    lazy(event, "outcome", jsonField);
  }
  if (event.file !== undefined) {
    event.file.find = (rule) => find(rule, false);
    lazy(event.file, "language", textField);
    lazy(event.file, "before", oldFile);
  }
  return event;
}
