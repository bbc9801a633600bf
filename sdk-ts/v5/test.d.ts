// Builds events and runs the detector on them. Everything happens in `/project`, and paths are relative to it.

import type { CommandEvent, DeleteEvent, Finding, OutputEvent, PromptEvent } from "../v5.js";
import type { ReadEvent, ToolEvent, WriteEvent } from "../v5.js";

/** Any event that a builder makes. */
export type TestEvent = WriteEvent | ReadEvent | DeleteEvent | PromptEvent | CommandEvent | OutputEvent | ToolEvent;

/** What an edit changed. Each piece of text stands for the lines of its first occurrence. */
export interface Change {
  /** Text to look for in the new content. */
  written?: string | readonly string[];
  /** Text to look for in `before`. */
  removed?: string | readonly string[];
  /** The old content, which `removed` needs. */
  before?: string;
}

/**
 * Runs the principle's detector under its normal limits. Throws if the run fails or a finding is invalid.
 *
 * `project` names a folder of the principle, such as `"fixtures/app"`, for the detector to see as `/project`.
 * Without it, only the event's own file exists.
 */
export function detect(event: TestEvent, options?: { project?: string }): Finding[];

/** A write of every line. `isNew` is false unless given. */
export function write(path: string, content: string, options?: { isNew?: boolean }): WriteEvent;

/** A write of some lines, which leaves the file as `after`. Throws if a piece of text is not found. */
export function edit(path: string, after: string, change: Change): WriteEvent;

/** A read of a file. */
export function read(path: string, content: string): ReadEvent;

/** The deletion of a file that held `content`. */
export function deleted(path: string, content: string): DeleteEvent;

/** A message to the agent. */
export function prompt(text: string): PromptEvent;

/** A shell command that is about to run. */
export function command(text: string): CommandEvent;

/** What a shell command printed. */
export function output(command: string, text: string): OutputEvent;

/** A call to an MCP tool. */
export function tool(server: string, name: string, input?: Record<string, unknown>): ToolEvent;

/**
 * A template tag for code samples. It removes the common indent and a blank first and last line. Backslashes stay as
 * typed, except before a backtick, `$` or another backslash.
 */
export function source(strings: TemplateStringsArray, ...values: unknown[]): string;
