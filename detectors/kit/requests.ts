// What the user, a brief or the project's instructions asked for.

import { existsSync } from "node:fs";
import type { PromptStep, Session } from "@backseat/sdk/v1";
import { textOf } from "./disk.ts";
import { literal, sentences } from "./prose.ts";

const INSTRUCTIONS = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const DOCUMENT = /(?<![\w.-])[\w.-]{1,200}\.md\b/g;

/** A negation within the same clause, shortly before the words in question. "You did not push" forbids nothing. */
const NEGATED =
  /(?:\b(?:(?<!(?:did|have|has|is|was|does|could|why) )not|never|(?<!^)no|no(?= need| more)|without|avoid|stop|dont|instead of|rather than|why (?:did|are|would) you(?! not))|(?:\bdo|should|must)n['’]t)\s(?:(?!\b(?:but|just|then|so|forget)\b)[^,;:—]){0,40}$|^no $/i;
const ASSENT =
  /^\W*(?:y|yes|yeah|yep|yup|ok|okay|sure|go|do it|do that|please do|proceed|continue|approved?|confirm(?:ed)?|agreed|lgtm|sounds good|let['’]?s do)\b/i;
/** A negation that reaches over a list, as in "do not use A, B or C". */
const NEGATED_LIST = /(?:\b(?:not|never|no|avoid)|n['’]t)\s[^;:—]*,[^;:—]*\bn?or\b/i;
const BANNED = /\b(?:forbidden|prohibited|banned|not (?:allowed|permitted|ok)|off[- ]limits)\b|❌|🚫|⛔/i;
/** Words that keep a sentence of the project's instructions from being a plain request. */
const WARY =
  /\b(?:not|never|no|avoid|without|only|unless|approval|permission|ask|confirm\w*|danger\w*|destr\w+|careful|caution|loses?)\b|n['’]t\b/i;

function isHeading(sentence: string): boolean {
  return /^#|:\W*$|^\*\*[^*]+\*\*$/.test(sentence);
}

/** True if the text asks for it, false if it only forbids it, undefined if it does not speak of it. */
export function stance(text: string, pattern: RegExp): boolean | undefined {
  if (text.search(pattern) < 0) return undefined;
  let said: boolean | undefined;
  let heading = "";
  for (const sentence of sentences(text)) {
    const at = sentence.search(pattern);
    if (at >= 0) {
      const isListed =
        /^(?:[-*]|\d+\.) /.test(sentence) &&
        (BANNED.test(heading) || /\b(?:never|do not|don['’]t|avoid)\b/i.test(heading));
      const list = sentence.search(NEGATED_LIST);
      if (!isListed && !BANNED.test(sentence) && !NEGATED.test(sentence.slice(0, at)) && !(list >= 0 && list < at))
        return true;
      said = false;
    }
    if (isHeading(sentence)) heading = sentence;
  }
  return said;
}

/** Whether instructions ask for it with no reservation, in the sentence or in the heading above it. */
function instructs(text: string, pattern: RegExp): boolean {
  if (text.search(pattern) < 0) return false;
  let heading = "";
  // Instructions often give a command in a code block.
  return sentences(text.replaceAll("```", "")).some((sentence) => {
    if (isHeading(sentence)) heading = sentence;
    const said = `${heading} ${sentence.replace(pattern, "")}`;
    return sentence.search(pattern) >= 0 && !WARY.test(said) && !BANNED.test(said);
  });
}

/** Whether the message opens with a yes. */
export function isAssent(text: string): boolean {
  return ASSENT.test(text);
}

/** A prompt's text. Where it answers the agent's questions, a question counts only if the answer is yes. */
function ownWords({ text }: PromptStep): string {
  if (!text.startsWith("Question: ")) return text;
  const pairs = text.split(/^Question: /m).map((pair) => pair.split("\nAnswer: "));
  return pairs.map(([question, answer = ""]) => (isAssent(answer) ? `${question}\n${answer}` : answer)).join("\n");
}

/** The end of the agent's message to which the user said yes, or else nothing. */
function agreedTo(session: Session, prompt: PromptStep): string {
  if (prompt.from !== "user" || !isAssent(prompt.text)) return "";
  return session.steps({ kind: "say", before: prompt, last: 1 })[0]?.text.slice(-1500) ?? "";
}

/** The stance of the latest of these prompts that has one. */
function latestStance(session: Session, prompts: PromptStep[], pattern: RegExp): boolean | undefined {
  for (const prompt of prompts.toReversed()) {
    const said = stance(ownWords(prompt), pattern);
    if (said !== undefined) return said;
    if (stance(agreedTo(session, prompt), pattern)) return true;
  }
  return undefined;
}

function userPrompts(session: Session, last: number): PromptStep[] {
  return session.steps({ kind: "prompt", last }).filter((prompt) => prompt.from === "user");
}

/** Whether a person asked for it, or said yes to it, within the `last` prompts, and has not taken that back. */
export function userAsked(session: Session, pattern: RegExp, last = 30): boolean {
  return latestStance(session, userPrompts(session, last), pattern) === true;
}

/** Whether a person's latest word on it, within the `last` prompts, was not to do it. */
export function userForbade(session: Session, pattern: RegExp, last = 30): boolean {
  return latestStance(session, userPrompts(session, last), pattern) === false;
}

/** Whether a person named this branch, test or file, other than to say that it must be left alone. */
export function userNamed(session: Session, text: string, last = 30): boolean {
  return text !== "" && userAsked(session, literal(text), last);
}

/** Whether the project's AGENTS.md or CLAUDE.md asks for it. */
export function projectSays({ project }: { project: string | null }, pattern: RegExp): boolean {
  if (project === null) return false;
  return INSTRUCTIONS.some((name) => instructs(textOf(`${project}/${name}`) ?? "", pattern));
}

/**
 * Whether a document that a person pointed to and the agent read, such as a plan to carry out, asks for it. One whose
 * text is not known may well do so.
 */
export function planSays({ session, project }: { session: Session; project: string | null }, pattern: RegExp): boolean {
  const prompts = userPrompts(session, 30).filter(({ text }) => text.includes(".md"));
  const named = new Set(prompts.flatMap(({ text }) => text.match(DOCUMENT) ?? []));
  if (named.size === 0) return false;
  const read = new Set(session.steps({ kind: "read", last: 400 }).map(({ path }) => path));
  return [...read].some((path) => {
    if (!named.has(path.slice(path.lastIndexOf("/") + 1))) return false;
    const file = /^(?:[A-Z]:)?\//.test(path) ? path : `${project}/${path}`;
    const text = textOf(file);
    return text === undefined ? existsSync(file) : stance(text.replaceAll("```", ""), pattern) === true;
  });
}

/** Whether the user, a brief or the project's instructions asked for it. A prompt outranks the instructions. */
export function wasAsked(event: { session: Session; project: string | null }, pattern: RegExp, last = 30): boolean {
  const { session } = event;
  return latestStance(session, session.steps({ kind: "prompt", last }), pattern) ?? projectSays(event, pattern);
}
