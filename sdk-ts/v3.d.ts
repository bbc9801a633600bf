// Version 3: writes, reads, prompts, commands and their output.

import type { BaseEvent, File, FileOptions as Options, ReadEvent, WrittenLine } from "./common.js";

export { findUp, findWord, lineAt, matchesGlob, matchesGlobs, mentioned } from "./common.js";
export { onCommand, onOutput, onPrompt, onRead } from "./common.js";
export type { CommandEvent, OutputEvent, PromptEvent, ReadEvent } from "./common.js";
export type { Depth, File, Finding, Findings, TextFinding, WrittenLine } from "./common.js";

/** The kinds of event in this version. */
export const EVENTS: readonly ["write", "read", "prompt", "command", "output"];
export type EventName = (typeof EVENTS)[number];

/** The agent created or changed a file. `text` is the whole file afterwards. */
export interface WriteEvent extends BaseEvent<"write"> {
  file: File;
  /** The lines that were added or changed, ascending. */
  written: WrittenLine[];
}

/** Any event about a file. */
export type FileEvent = WriteEvent | ReadEvent;
/** A handler of events about a file. */
export type FileOptions<Event = FileEvent> = Options<Event>;

/** Registers a handler for files that the agent creates or changes, with any tool. */
export function onWrite(options: FileOptions<WriteEvent>): void;
