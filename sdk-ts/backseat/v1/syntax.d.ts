// Searching a file's syntax tree. Patterns and rules are those of https://ast-grep.github.io.

export type Language = "javascript" | "typescript" | "tsx" | "python" | "rust" | "go" | "java" | "csharp" | "ruby" | "dart";

/** A pattern such as `"$X as any"`, a rule object, or `{ rule, constraints, utils, transform }`. */
export type Rule = string | object;

/** A node that a rule matched. It can be yielded as a finding. */
export interface Match {
  line: number;
  endLine: number;
  /** The grammar's name for the node. */
  kind: string;
  text: string;
  /** The text of each of the pattern's variables, by its name without the `$`. */
  captures: Record<string, string>;
  /** Whether the change touched it: one of its lines is changed, or lines came or went within it. */
  written: boolean;
}
