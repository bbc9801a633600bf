// The part of vitest that `backseat test` provides. Tests are synchronous.

/** Declares one test or group for each row. */
export interface Each {
  /** An array row is spread over the callback's parameters. `%s` in the name takes the next item. */
  <Row extends readonly unknown[] | [unknown]>(
    rows: readonly Row[],
  ): {
    (name: string, body: (...items: [...Row]) => void): void;
    /** A callback with one parameter gets a row of several items whole. */
    (name: string, body: (row: Row) => void): void;
  };
  /** Any other row is the one argument. `%s` in the name stands for it, and `$field` for one of its fields. */
  <Row>(rows: readonly Row[]): (name: string, body: (row: Row) => void) => void;
}

export interface Declare {
  (name: string, body: () => void): void;
  each: Each;
}

export interface Matchers {
  /** The same value, by `Object.is`. */
  toBe(expected: unknown): void;
  /** Deeply equal. Properties that are undefined do not count. */
  toEqual(expected: unknown): void;
  /** The same as `toEqual`. */
  toStrictEqual(expected: unknown): void;
  /** Has at least these properties, at any depth. Arrays must be equally long. */
  toMatchObject(expected: object): void;
  /** Holds this substring or this very item. */
  toContain(expected: unknown): void;
  /** Holds an item that is deeply equal. */
  toContainEqual(expected: unknown): void;
  toHaveLength(expected: number): void;
  toBeTruthy(): void;
  toBeFalsy(): void;
  toBeNull(): void;
  toBeUndefined(): void;
  toBeDefined(): void;
  /** The function throws, with `text` in its message if that is given. */
  toThrow(text?: string): void;
}

/** Groups tests. Names nest with ` > `. */
export const describe: Declare;
/** Declares a test. */
export const test: Declare;
/** The same as `test`. */
export const it: Declare;
/** Starts an assertion about a value. */
export function expect(actual: unknown): Matchers & { not: Matchers };
