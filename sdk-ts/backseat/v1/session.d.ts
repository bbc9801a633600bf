// What happened in a session before an event. Secrets in it read `[masked]`.

/** How a call ended. It is `"refused"` if the user, a permission rule or a hook kept it from running. */
export type Outcome = "ok" | "failed" | "refused" | "unknown";

/** What every step has. Most fields are fetched when they are read, so `{ ...step }` does not copy them. */
export interface BaseStep<Kind extends string> {
  readonly kind: Kind;
  /** Its place among all steps of the session. */
  readonly index: number;
  /** How many prompts had begun a turn of the main agent by then. */
  readonly turn: number;
  /** The subagent's id, or null for the main agent. */
  readonly subagent: string | null;
}

/** A step that is a call of some tool. */
export interface CallStep<Kind extends string> extends BaseStep<Kind> {
  readonly outcome: Outcome;
  /** Why it was refused, or why a call that is no command failed, as the agent was told. */
  readonly reason: string | null;
}

/** A line that a step wrote or removed. */
export interface StepLine {
  line: number;
  text: string;
}

/** Words to the agent. */
export interface PromptStep extends BaseStep<"prompt"> {
  readonly text: string;
  /** `"user"` for what a person typed, chose or approved, and `"agent"` for a brief or a teammate's message. */
  readonly from: "user" | "agent";
}

/** What the agent told the user, or a subagent reported. */
export interface SayStep extends BaseStep<"say"> {
  readonly text: string;
}

/** A shell command. */
export interface CommandStep extends CallStep<"command"> {
  readonly command: string;
  /** The folder that it began in. */
  readonly cwd: string;
  /** The start and the end of what it printed, 16,000 characters at most. */
  readonly output: string;
  readonly exitCode: number | null;
}

/** A call to an MCP tool. */
export interface ToolStep extends CallStep<"tool"> {
  readonly server: string;
  readonly tool: string;
  readonly input: Record<string, unknown>;
}

/** A file was read. */
export interface ReadStep extends CallStep<"read"> {
  /** Relative to the project, or absolute if the file lies outside it. */
  readonly path: string;
}

/** A file was created or changed. */
export interface WriteStep extends CallStep<"write"> {
  /** Relative to the project, or absolute if the file lies outside it. */
  readonly path: string;
  readonly isNew: boolean;
  readonly written: StepLine[];
  readonly removed: StepLine[];
}

/** A file was deleted. */
export interface DeleteStep extends CallStep<"delete"> {
  /** Relative to the project, or absolute if the file lies outside it. */
  readonly path: string;
  readonly removed: StepLine[];
}

export type Step = PromptStep | SayStep | CommandStep | ToolStep | ReadStep | WriteStep | DeleteStep;
export type StepKind = Step["kind"];
export type StepOf<Kind extends StepKind> = Extract<Step, { kind: Kind }>;

/** Which steps are wanted. The default is all of them. */
export interface Query<Kind extends StepKind = StepKind> {
  kind?: Kind | readonly Kind[] | undefined;
  /** Only the reads, writes and deletions of this file. */
  path?: string | undefined;
  /** Only steps after this one. Undefined means from the start. */
  after?: Step | undefined;
  /** Only steps before this one. Undefined means to the end. */
  before?: Step | undefined;
  /** Only this many, the latest. */
  last?: number | undefined;
}

export interface Session {
  /** Steps, oldest first. Within a run, one step is always the same object. */
  steps<Kind extends StepKind = StepKind>(query?: Query<Kind>): StepOf<Kind>[];
  /** The latest step of a kind. */
  last<Kind extends StepKind = StepKind>(kind?: Kind | readonly Kind[]): StepOf<Kind> | undefined;
  /** False if earlier steps are unknown: in `check`, after a late install, or past the size limit. */
  readonly complete: boolean;
}
