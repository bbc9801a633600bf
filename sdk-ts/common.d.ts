// What versions 3, 4 and 5 share. Lines count from 1, and offsets are UTF-16 code units.

/** The file that an event is about. */
export interface File {
  /** Absolute, with forward slashes. */
  path: string;
  /** From the project's root. This is what `globs` are matched against. */
  relativePath: string;
  /** The last segment of the path. */
  name: string;
  /** The lower-case extension with its dot, or `""`. */
  ext: string;
  /** The whole text; the same as the event's `text`. */
  content: string;
  /** The same array as the event's `lines`. */
  lines: string[];
  /** True only for the write that created the file. */
  isNew: boolean;
}

/** A line that a write added or changed. It can be yielded as a finding. */
export interface WrittenLine {
  /** Its number in the new file. */
  line: number;
  /** The whole line, untrimmed. */
  text: string;
}

/** What every event has. */
export interface BaseEvent<Name extends string> {
  /** The kind of event. */
  event: Name;
  /** The whole file, the message, the command, its output, or a tool's input as JSON. */
  text: string;
  /** `text` split at `\n`. A `\r` stays, and a final newline gives a last `""`. */
  lines: string[];
  /** The project's root folder, or null outside a project. */
  project: string | null;
}

/** The agent read a file. `text` is all of it, even if the agent saw only a part. */
export interface ReadEvent extends BaseEvent<"read"> {
  file: File;
}

/** The agent got a message, or gave one to a subagent. */
export interface PromptEvent extends BaseEvent<"prompt"> {
  /** The session's folder. */
  cwd: string;
}

/** A shell command is about to run. */
export interface CommandEvent extends BaseEvent<"command"> {
  /** The session's folder. */
  cwd: string;
  /** The command as typed; the same as `text`. */
  command: string;
}

/** A shell command printed `text`. */
export interface OutputEvent extends BaseEvent<"output"> {
  /** The session's folder. */
  cwd: string;
  /** The command that printed it. */
  command: string;
}

/** How much advice a finding calls for: the summary, or the whole `principle.md` the first time. */
export type Depth = "pointer" | "full";

/** A finding without line numbers, as prompts, commands and tool calls need. `{}` points at the event as a whole. */
export interface TextFinding {
  /** Text to quote. It must occur in the event, on one line, and be at most 300 characters long. */
  match?: string | undefined;
  /** A file or folder that the finding is about. It must exist, or be named in the event's text. */
  file?: string | undefined;
  /** The default is `"full"`. */
  depth?: Depth | undefined;
}

/** Where a principle applies. It can only point: no text that a detector composes reaches the agent. */
export interface Finding extends TextFinding {
  /** A line of the event's text. With it, `match` must occur on the named lines. */
  line?: number | undefined;
  /** The last line of a range. */
  endLine?: number | undefined;
  /** From v4: the line numbers name entries of the event's `removed`. */
  removed?: boolean | undefined;
}

/** What `detect` returns: an array, a synchronous generator, or nothing. The first 20 findings count. */
export type Findings<Item = Finding> = Iterable<Item> | null | undefined | void;

/** A handler of events that have no file. */
export interface Options<Event, Item = Finding> {
  /** Looks at one event, within 100 ms. No state survives between events. */
  detect(event: Event): Findings<Item>;
}

/** A handler of events about a file. */
export interface FileOptions<Event> extends Options<Event> {
  /**
   * Which files to look at, by their `relativePath`: see {@link matchesGlobs}. The default is every file.
   * The detector is not even started for others.
   */
  globs?: readonly string[] | null | undefined;
}

/** Registers a handler for files that the agent reads. */
export function onRead(options: FileOptions<ReadEvent>): void;

/** Registers a handler for messages to the agent. */
export function onPrompt(options: Options<PromptEvent, TextFinding>): void;

/** Registers a handler for shell commands, before they run. */
export function onCommand(options: Options<CommandEvent, TextFinding>): void;

/** Registers a handler for what shell commands print. */
export function onOutput(options: Options<OutputEvent>): void;

/** The path of the nearest file or folder called `name`, in the folder `from` or above it; else null. */
export function findUp(name: string, from: string): string | null;

/** The offset of `word` at or after `from`, where no ASCII letter, digit, `_` or `$` touches it; else -1. */
export function findWord(text: string, word: string, from?: number): number;

/** The number of the line that holds `offset`. */
export function lineAt(text: string, offset: number): number;

/**
 * A pointer finding for the first of `names` that the text mentions, or `[]`. Case is ignored, and so are `_`, `-` and
 * `.` inside a name: `"json_serializable"` finds `JsonSerializable`.
 */
export function mentioned(event: { text: string }, names: readonly string[]): TextFinding[];

/**
 * Whether the whole path matches. `*` and `?` stay within a segment, `**` crosses them, and `{a,b}` is either.
 * A pattern without a slash matches a file's name at any depth.
 */
export function matchesGlob(path: string, pattern: string): boolean;

/** Whether the path matches no `!pattern`, and one of the plain patterns if there are any. */
export function matchesGlobs(path: string, globs: readonly string[]): boolean;
