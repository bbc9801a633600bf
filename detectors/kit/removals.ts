// Code that the session, or the same diff, took out of the project.

import type { DeleteEvent, DeleteStep, Session, WriteEvent, WriteStep, WrittenLine } from "@backseat/sdk/v1";
import { findWord } from "@backseat/sdk/v1";
import { joined } from "./changes.ts";
import { isCodeFile, isTestFile } from "./files.ts";
import { tookPlace } from "./ownership.ts";
import { nameOf } from "./places.ts";

export type Change = WriteStep | DeleteStep;
type Edit = Pick<WriteStep, "kind" | "path" | "written" | "removed"> | DeleteStep;

// Bounds on the reading, which has to fit into a detector's time.
const MAX_CHANGES = 400;
const MAX_LINES = 8000;

const DEFINITION =
  /\b(?:function\*?|def|fn|class|struct|enum|interface|trait|func(?: \([^)\n]*\))?) (?:self\.)?(\w+)|^(?:export |pub )?(?:const|let|var|type|static) (\w+)|^[ \t]*(?:public|private|protected|internal) [^=(\n]*?(\w+)\(/gm;

/** A file's name without its extension and without what marks it as a test. */
export function stemOf(path: string): string {
  return nameOf(path)
    .replace(/\..*/, "")
    .replace(/^test_|_(?:test|spec)$|Tests?$/, "");
}

/** The recent changes to files that `isWanted` takes. If there is too much to read, those most like `path` stay. */
export function changesNear(session: Session, path: string, isWanted: (path: string) => boolean): Change[] {
  const [stem, folder] = [stemOf(path), path.slice(0, path.lastIndexOf("/") + 1)];
  const likeness = (step: Change) => 2 * Number(stemOf(step.path) === stem) + Number(step.path.startsWith(folder));
  const ranked = session
    .steps({ kind: ["write", "delete"], last: MAX_CHANGES })
    .filter((step) => tookPlace(step) && isWanted(step.path))
    .map((step) => ({ step, likeness: likeness(step) }))
    .toSorted((a, b) => b.likeness - a.likeness || b.step.index - a.step.index);
  const changes: Change[] = [];
  let lines = 0;
  for (const { step } of ranked) {
    changes.push(step);
    lines += step.removed.length + (step.kind === "write" ? step.written.length : 0);
    if (lines > MAX_LINES) break;
  }
  return changes;
}

export function isSourceFile(path: string): boolean {
  return isCodeFile(path) && !isTestFile(path);
}

/** What was taken out of the source, and what was put in. */
export class Removals {
  readonly #removed: string;
  readonly #written: string;
  readonly #defined: Set<string | undefined>;
  readonly #deletedStems: string[];
  readonly #verdicts = new Map<string, boolean>();

  constructor(changes: readonly Edit[], written: string) {
    this.#removed = changes.map(({ removed }) => joined(removed)).join("\n");
    this.#written = written;
    this.#defined = new Set(
      Array.from(this.#removed.matchAll(DEFINITION), (found) => found[1] ?? found[2] ?? found[3]),
    );
    this.#deletedStems = changes.filter(({ kind }) => kind === "delete").map(({ path }) => stemOf(path));
  }

  /** Whether a source file was deleted that the test file is named for, or imports. */
  tookFileOf(path: string, text: string): boolean {
    const imports = text.slice(0, 4000).match(/^.*\b(?:import|from|require|use)\b.*/gm) ?? [];
    const named = new Set([stemOf(path), ...(imports.join(" ").match(/[\w-]+/g) ?? [])]);
    return this.#deletedStems.some((stem) => named.has(stem));
  }

  /** Whether a piece of a test uses a name that went from the source. `rest` is what remains of the test's file. */
  tookNameIn(piece: string, rest: string): boolean {
    if (this.#removed === "") return false;
    const names = [...new Set(piece.match(/[A-Za-z_]\w{2,}/g))].slice(0, 150);
    return names.some((name) => {
      let isGone = this.#verdicts.get(name);
      if (isGone === undefined) {
        // A field or an option has no definition to go by. Its name counts if no other test uses it.
        const isRare = /[a-z][A-Z_]/.test(name) && this.#removed.includes(name) && !rest.includes(name);
        isGone = (isRare || this.#defined.has(name)) && findWord(this.#written, name) < 0;
        this.#verdicts.set(name, isGone);
      }
      return isGone;
    });
  }
}

/** What was lately taken out of the source files, as far as it may bear on the tests in the event's file. */
export function removalsNear(event: WriteEvent | DeleteEvent): Removals {
  const path = event.file.relativePath;
  const changes: Edit[] = changesNear(event.session, path, isSourceFile).toSorted((a, b) => a.index - b.index);
  // Rust's tests sit beside their code, so this very write may take a function away.
  if (event.event === "write" && isSourceFile(path)) {
    const outer = (lines: WrittenLine[]) => lines.filter(({ text }) => /^(?:\S|\s+pub )/.test(text));
    changes.push({ kind: "write", path, written: outer(event.written), removed: outer(event.removed) });
  }
  // A line that the session wrote and then took out again is not in the source.
  const written = new Map<string, string>();
  for (const step of changes) {
    const { path: file } = step;
    for (const { text } of step.removed) written.delete(file + text);
    if (step.kind === "write") for (const { text } of step.written) written.set(file + text, text);
  }
  return new Removals(changes, [...written.values()].join("\n"));
}
