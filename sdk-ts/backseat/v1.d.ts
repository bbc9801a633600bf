// `@backseat/sdk/v1`: all of `@wellactually/sdk/v5`, and rules that know the session.

import type * as common from "../common.js";
import type * as v5 from "../v5.js";
import type { Session, Step, CommandStep, Outcome } from "./v1/session.js";
import type { Language, Match, Rule } from "./v1/syntax.js";
import type { Check, Command } from "./v1/shell.js";

export { findUp, findWord, lineAt, matchesGlob, matchesGlobs, mentioned } from "../common.js";
export type { Depth, RemovedLine, WrittenLine } from "../v5.js";
export type * from "./v1/session.js";
export type * from "./v1/shell.js";
export type * from "./v1/syntax.js";

/** The kinds of event in this version. */
export const EVENTS: readonly ["write", "read", "delete", "prompt", "command", "output", "tool", "stop"];
export type EventName = (typeof EVENTS)[number];

/** What is known of the project's repository. Each field is null where it is unknown. */
export interface Git {
  branch: string | null;
  defaultBranch: string | null;
  /** The relative paths with uncommitted changes. */
  changed: string[] | null;
  /** The relative paths that had uncommitted changes when the session began. */
  changedBefore: string[] | null;
}

export type Level = "advise" | "insist" | "ask" | "deny";

/** What every event has, beyond v5. */
export interface Context {
  /** What happened before this event. */
  session: Session;
  git: Git;
  /** The level that the principle runs at. */
  level: Level;
  /** The principle's `options` in the configuration, or `{}`. */
  options: Record<string, unknown>;
}

/** A file as it was before a write. */
export interface OldFile {
  content: string;
  /** As {@link File.find}. A match that is yielded points at its first run of removed lines. */
  find(rule: Rule): (Match & { removed: true })[];
}

/** The file that an event is about. */
export interface File extends common.File {
  /** Null where there is no grammar for the file. */
  language: Language | null;
  /** The matches of an ast-grep pattern or rule, in order. There are none without a grammar. A bad rule throws. */
  find(rule: Rule): Match[];
  /** Null unless the event is a write to a file whose old content is known. */
  before: OldFile | null;
}

/** The agent created or changed a file. `text` is the whole file afterwards. */
export interface WriteEvent extends v5.WriteEvent, Context {
  file: File;
}

/** The agent read a file. `text` is all of it, even if the agent saw only a part. */
export interface ReadEvent extends v5.ReadEvent, Context {
  file: File;
}

/** The agent deleted a file. `text` is the file as it was. */
export interface DeleteEvent extends v5.DeleteEvent, Context {
  file: File;
}

/** The agent got a message, or gave one to a subagent. */
export interface PromptEvent extends v5.PromptEvent, Context {}

/** A shell command is about to run. */
export interface CommandEvent extends v5.CommandEvent, Context {}

/** A shell command printed `text`. */
export interface OutputEvent extends v5.OutputEvent, Context {
  /** Null if it is not on record. */
  exitCode: number | null;
  outcome: Outcome;
}

/** An MCP tool is about to be called. `text` is its input as indented JSON. */
export interface ToolEvent extends v5.ToolEvent, Context {}

/** The main agent or a subagent ends a turn. `text` is its final message. */
export interface StopEvent extends common.BaseEvent<"stop">, Context {
  /** The session's folder. */
  cwd: string;
}

/** Any event about a file. */
export type FileEvent = WriteEvent | ReadEvent | DeleteEvent;

/** A finding without line numbers, as prompts, commands, tool calls and the end of a turn need. */
export interface TextFinding extends common.TextFinding {
  /** The earlier steps that led to it, for reports to show. At most 5 count. */
  because?: Step | readonly (Step | undefined)[] | undefined;
}

/** Where a principle applies. It can only point: no text that a detector composes reaches the agent. */
export interface Finding extends common.Finding, TextFinding {}

/** What `detect` returns: an array, a synchronous generator, or nothing. The first 20 findings count. */
export type Findings<Item = Finding> = common.Findings<Item>;

/** A handler of events that have no file. */
export interface Options<Event, Item = Finding> extends common.Options<Event, Item> {
  /**
   * The handler runs only if one of these texts occurs, ignoring ASCII case: in a written or removed line of a write,
   * and in `text` otherwise. The detector is not even started for other events.
   */
  when?: readonly string[] | undefined;
}

/** A handler of events about a file. */
export interface FileOptions<Event = FileEvent> extends Options<Event> {
  /** Which files to look at, by their `relativePath`: see {@link matchesGlobs}. The default is every file. */
  globs?: readonly string[] | null | undefined;
}

/** Registers a handler for files that the agent creates or changes, with any tool. */
export function onWrite(options: FileOptions<WriteEvent>): void;

/** Registers a handler for files that the agent reads. */
export function onRead(options: FileOptions<ReadEvent>): void;

/** Registers a handler for files that the agent deletes. */
export function onDelete(options: FileOptions<DeleteEvent>): void;

/** Registers a handler for messages to the agent. */
export function onPrompt(options: Options<PromptEvent, TextFinding>): void;

/** Registers a handler for shell commands, before they run. */
export function onCommand(options: Options<CommandEvent, TextFinding>): void;

/** Registers a handler for what shell commands print. */
export function onOutput(options: Options<OutputEvent>): void;

/** Registers a handler for calls to MCP tools, before they run. */
export function onTool(options: Options<ToolEvent, TextFinding>): void;

/** Registers a handler for the end of a turn. */
export function onStop(options: Options<StopEvent, TextFinding>): void;

/** The programs that a shell command runs, in order, looking through wrappers such as `sudo`, `npx` and `sh -c`. */
export function commands(text: string): Command[];

/** The tests, type checks, linters and builds that a command ran, and what came of each. */
export function checks(source: CommandStep | OutputEvent | CommandEvent): Check[];
