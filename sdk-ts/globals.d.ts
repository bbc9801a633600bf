// What a detector has beyond the ECMAScript built-ins.

interface Console {
  log(...values: unknown[]): void;
  info(...values: unknown[]): void;
  debug(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
}

/** Shown by `backseat test` and with `--verbose`. It never reaches an agent. */
declare var console: Console;
