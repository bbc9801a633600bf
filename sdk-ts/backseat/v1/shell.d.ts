// What `commands` and `checks` give.

/** One program that a shell command runs. Nothing is expanded: `$HOME` and `*` stay as typed. */
export interface Command {
  /** The program, without its folder or wrappers. It is `""` for a bare assignment or redirection. */
  name: string;
  /** Without quotes or redirections. */
  args: string[];
  /** The `NAME=value` words before it. */
  env: string[];
  /** What it runs through, outermost first, such as `["sudo", "xargs"]`. */
  wrappers: string[];
  /** Its piece of the whole command, as typed. */
  text: string;
  /** Where it runs after the `cd`s before it: `"."` at the start, and null where that is unknown. */
  cwd: string | null;
  /** Its here-document or here-string. */
  input: string | null;
  /** The files that its output is redirected to. */
  outputs: string[];
  /** The command whose output it reads. */
  piped: Command | null;
  /** The commands in its own `$(…)`, backticks and `<(…)`. */
  inner: Command[];
}

/** One run of tests, a type checker, a linter or a build. */
export interface Check {
  kind: "test" | "types" | "lint" | "build";
  /** Such as `"vitest"` or `"cargo clippy"`, or a task such as `"npm test"` where only that is known. */
  tool: string;
  /** By its output and the exit code. It is `"empty"` if it checked nothing. */
  result: "passed" | "failed" | "empty" | "unknown";
  /** False if it surely did not run. */
  started: boolean;
  /** Whether its arguments pick some files, packages or tests. */
  partial: boolean;
  /** Whether it ran within `git commit` or `git push`. */
  hook: boolean;
  /** The `text` of the command that ran it. */
  text: string;
  /** The `cwd` of that command. */
  cwd: string | null;
}
