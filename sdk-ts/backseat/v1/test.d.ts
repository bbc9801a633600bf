// Builds events and steps, and runs the detector on them. Everything happens in `/project`.

import type { BaseEvent } from "../../common.js";
import type { OutputEvent } from "../../v5.js";
import type { TestEvent as V5Event } from "../../v5/test.js";
import type { Finding, Git, Level, Outcome } from "../v1.js";

export { command, deleted, edit, prompt, read, source, tool, write } from "../../v5/test.js";
export type { Change } from "../../v5/test.js";

/** How a command ended. Either implies the other, and with neither it succeeded. */
export interface Ending {
  exitCode?: number | null | undefined;
  outcome?: Outcome | undefined;
}

/** Any event that a builder makes. */
export type TestEvent = V5Event | BaseEvent<"stop">;

/**
 * What a builder makes is a step too, with the outcome `"ok"`. Spread it to change that:
 * `{ ...write(path, text), outcome: "refused" }` or `{ ...prompt(text), from: "agent" }`.
 */
export type TestStep = TestEvent & Ending & { reason?: string; from?: "user" | "agent"; subagent?: string; cwd?: string };

export interface Given {
  /** A folder of the principle, such as `"fixtures/app"`, for the detector to see as `/project`. */
  project?: string | undefined;
  /** What happened before the event, oldest first. */
  session?: readonly TestStep[] | undefined;
  /** The default is true. */
  complete?: boolean | undefined;
  /** What is left out is unknown. */
  git?: Partial<Git> | undefined;
  /** The default is the principle's own default. */
  level?: Level | undefined;
  options?: Record<string, unknown> | undefined;
}

/**
 * Runs the principle's detector under its normal limits. Throws if the run fails or a finding is invalid.
 * The findings come without `because`.
 */
export function detect(event: TestEvent, given?: Given): Finding[];

/** What a shell command printed. */
export function output(command: string, text: string, ending?: Ending): OutputEvent & Ending;

/** A shell command that has run. */
export function ran(command: string, result?: Ending & { output?: string | undefined }): OutputEvent & Ending;

/** The end of a turn, with the agent's final message. */
export function stop(text: string): BaseEvent<"stop">;

/** What the agent told the user. */
export function say(text: string): BaseEvent<"stop">;
