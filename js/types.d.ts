// The shapes that cross between the isolate and Rust (`runtime/detect/src/ops`).

/** A question for Rust. */
export type Request =
  | { op: "matchesGlob"; path: string; pattern: string }
  | { op: "matchesGlobs"; path: string; globs: string[] }
  | { op: "read" | "stat" | "list"; path: string }
  | { op: "log"; text: string }
  | { op: "detect"; call: string };

/** The value asked for, or an error code such as `ENOENT`. */
export type Response<T> = { ok: T; error?: undefined } | { ok?: undefined; error: string };

/**
 * The native ops. A detector can get hold of them, so none leads to anything that it shares with another. Texts are
 * named by the slot that holds them.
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
  /** Whether the globs, joined by NUL, select the event's file. */
  selects(globs: string): boolean;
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

export interface Options {
  globs?: string[] | null;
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
  handlers: { kind: string; globs: string[]; joined?: string; options: Options }[];
  shapes: object[];
  /** Whether the top level is still running. */
  loading: boolean;
  project: string | null;
  /** The texts that Rust holds, by slot. The first is the event's. */
  texts: string[];
  runTests?: (filter: string) => TestResult[];
}
