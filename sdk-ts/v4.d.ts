// Version 4 adds removed lines and deleted files.

import type { BaseEvent, File, FileOptions as Options, ReadEvent } from "./common.js";
import type { WriteEvent as WriteEventV3 } from "./v3.js";

export { findUp, findWord, lineAt, matchesGlob, matchesGlobs, mentioned } from "./common.js";
export { onCommand, onOutput, onPrompt, onRead } from "./common.js";
export type { CommandEvent, OutputEvent, PromptEvent, ReadEvent } from "./common.js";
export type { Depth, File, Finding, Findings, TextFinding, WrittenLine } from "./common.js";

/** The kinds of event in this version. */
export const EVENTS: readonly ["write", "read", "delete", "prompt", "command", "output"];
export type EventName = (typeof EVENTS)[number];

/** A line that is gone or was changed. It can be yielded as a finding. */
export interface RemovedLine {
  /** Its number in the old file. */
  line: number;
  /** The whole line, untrimmed. */
  text: string;
  removed: true;
}

/** The agent created or changed a file. `text` is the whole file afterwards. */
export interface WriteEvent extends WriteEventV3 {
  /** The old file's lines that are gone, ascending. A changed line is both here and in `written`. */
  removed: RemovedLine[];
}

/** The agent deleted a file. `text` is the file as it was. */
export interface DeleteEvent extends BaseEvent<"delete"> {
  file: File;
  /** All its lines. */
  removed: RemovedLine[];
}

/** Any event about a file. */
export type FileEvent = WriteEvent | ReadEvent | DeleteEvent;
/** A handler of events about a file. */
export type FileOptions<Event = FileEvent> = Options<Event>;

/** Registers a handler for files that the agent creates or changes, with any tool. */
export function onWrite(options: FileOptions<WriteEvent>): void;

/** Registers a handler for files that the agent deletes. */
export function onDelete(options: FileOptions<DeleteEvent>): void;
