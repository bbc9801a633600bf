// The shapes that cross between the isolate and Rust (`runtime/detect/src/ops`).

/** A question for Rust. */
export type Request =
  | { op: "matchesGlob"; path: string; pattern: string }
  | { op: "matchesGlobs"; path: string; globs: string[] }
  | { op: "read" | "stat" | "list"; path: string }
  | { op: "log"; text: string }
  | { op: "complete" }
  | { op: "git"; fact: string }
  | { op: "find"; rule: string; before: boolean }
  | { op: "checks"; of: "event" | { given: object } }
  | { op: "detect"; call: string };

/** The value asked for, or else a message or an error code such as `ENOENT`. */
export type Response<T> = { ok: T; error?: undefined } | { ok?: undefined; error: string };

/**
 * The native ops. A detector can get hold of them, so none leads to anything that outlasts its run. Texts are named by
 * the slot that holds them.
 */
export interface Ops {
  /** Whether two strings are one value. To find that out, the `===` of QuickJS reads both to their ends. */
  same(a: string, b: string): boolean;
  hold(slot: number, text: string): void;
  findWord(slot: number, word: string, from: number): number;
  lineAt(slot: number, offset: number): number;
  /** These two give the empty string for nothing. */
  mention(slot: number, name: string): string;
  findUp(name: string, from: string): string;
  /** Where a pattern's matches start and end, in turn. V8 finds them faster itself, and lacks this. */
  spans?(slot: number, pattern: string): number[] | undefined;
  /** Whether a handler with these globs and triggers, each list joined by NUL, gets the event. */
  wants(globs: string, when: string): boolean;
  /** A field of the event, if it has it. What is no text comes as JSON, or as `unpackLines` reads it. */
  field(name: string): string | null | undefined;
  /** A field of a step, in the same way. */
  stepField(index: number, name: string): string | null | undefined;
  /** Such a field that holds lines, of a step or else of the event. V8 makes them faster itself, and lacks this. */
  lines?(name: string, step: number | undefined): Line[];
  /** Four numbers for each step. `kinds` has a bit for each kind, and a negative number is an option left out. */
  steps(kinds: number, path: string | undefined, after: number, before: number, last: number): number[];
  /** These two give JSON. */
  stepChecks(index: number): string;
  commands(text: string): string;
  /** The script has reached for `Date`. Only QuickJS needs to know. */
  noteClock?(): void;
  /** From a `Request` to a `Response`, both as JSON. */
  ask(request: string): string;
}

export interface Line {
  line: number;
  text: string;
  removed?: true;
}

export interface File {
  path: string;
  relativePath: string;
  name: string;
  ext: string;
  content: string;
  lines: string[];
  isNew: boolean;
  find?: (rule: unknown) => unknown;
}

export interface Event {
  event: string;
  text: string;
  lines: string[];
  project: string | null;
  cwd?: string;
  file?: File;
  written?: Line[];
  removed?: Line[];
  command?: string;
  server?: string;
  tool?: string;
  input?: unknown;
}

export type MakeEvent = (kind: string, version: number) => Event;

export interface Query {
  kind?: string | string[];
  path?: string;
  after?: { index: number };
  before?: { index: number };
  last?: number;
}

export interface Handler {
  kind: string;
  globs: string[];
  when: string[] | null | undefined;
  options: Options;
  joinedGlobs: string;
  joinedWhen: string;
}

export interface Options {
  globs?: string[] | null;
  when?: string[] | null;
  detect(event: Event): unknown;
}

export type Exports = Record<string, unknown>;

/** A linked module. An ES module fills `exports`; a CommonJS one may replace `module.exports`. */
export type Module = (exports: Exports, load: (id: number) => Exports, module: { exports: Exports }) => void;

export interface Failure {
  message: string;
  stack: string;
  expected?: string;
  actual?: string;
}

export interface TestResult {
  name: string;
  failure?: Failure;
}

/** What the modules in `js/` share during a run. */
export interface Host {
  ops: Ops;
  /** The handlers registered so far. */
  handlers: Handler[];
  shapes: object[];
  /** Whether the top level is still running. */
  loading: boolean;
  event?: Event;
  /** The texts that Rust holds, by slot. The first is the event's, once that was read. */
  texts: (string | null)[];
  /** These two are set for a principle on `@backseat/sdk`. */
  knowsSession?: boolean;
  indexesOf?: (because: unknown) => unknown[] | undefined;
  runTests?: (filter: string) => TestResult[];
}
