// What a message says about checks.

import { hasAny, literal, sentences } from "@backseat/kit/prose";
import type { CheckKind } from "@backseat/kit/runs";
import { CHECK_WORDS } from "@backseat/kit/work";

/** A statement that some check passes. */
export interface Claim {
  sentence: string;
  /** `"all"` stands for "all checks" or "everything". */
  about: CheckKind | "ci" | "all";
  /** The tool that it names, if the session has run one of that name. */
  tool?: string;
}

/** Each match of `SUCCESS` holds one of these. */
export const SUCCESS_WORDS = ["pass", "green", "clean", "succe", "issues", "errors", "failures", "problems"];
const SUCCESS =
  /\b(?<!\bto )(?:pass(?:es|ed|ing)?(?! (?:it|an?|the|through|to|as|because)\b|-)|green|clean(?:ly)?(?! ?up)|succeed(?:s|ed)?|successful|(?:no|0|zero) (?:\w+ )?(?:issues|errors|failures|problems))\b/i;
const NO_STATEMENT =
  /\b(?:should|will|would|must|might|may|could|can|if|once|until|unless|whether|when|ensure|make|making|keep|keeping|expect|previously|earlier|before|were passing|not|never|cannot|let me|need)\b|n['’]t\b|['’]ll\b|\[ \]/i;
const CI =
  /(?<![\w:/.-])(?<!local )(?:CI|GitHub Actions)(?: (?:checks?|runs?|jobs?|pipeline|build|is|are|has|have|now|all))*:? (?:pass(?:es|ed|ing)|pass|green)\b/;
const EVERYTHING = /\b(?:all (?:the )?checks|everything)(?: (?:is|are|now|still))* (?:pass|green)|\ball green\b/i;
const ADMISSION =
  /\b[1-9]\d* (?:[\w-]+ ){0,3}(?:fail|errors?\b|issues?\b)|\bstill (?:fail|red)|pre-?existing|unrelated|\bflak[ey]|\b(?:except|apart from|other than)\b|\bremaining (?:\w+ )?(?:fail|error|issue)|\b(?:tests?|suite|lint|build|is|are) (?:fails?|failing|red)\b|\bfail\w* (?:without|on the old|with the fix)|\b(?:one|two|three) (?:[\w-]+ ){0,2}fail/i;

/** Whether the sentence states a fact. What it goes on to say after the success, in another clause, does not matter. */
function isStatement(sentence: string): boolean {
  const withoutAsides = sentence.replace(/\([^)]*\)/g, "");
  const text = SUCCESS.test(withoutAsides) ? withoutAsides : sentence;
  const success = Math.max(text.search(SUCCESS), 0);
  const clause = text.slice(success).split(/[,;—]| and | so /, 1)[0]!;
  return !text.endsWith("?") && !NO_STATEMENT.test(text.slice(0, success) + clause);
}

/** Whether words of success follow the subject closely enough to be about it. */
function saysItPasses(sentence: string, subject: RegExp): boolean {
  const found = subject.exec(sentence);
  if (!found) return false;
  const rest = sentence.slice(found.index + found[0].length);
  const at = rest.search(SUCCESS);
  // Only a list of other checks may be long.
  return (
    at >= 0 &&
    at < 90 &&
    rest
      .slice(0, at)
      .replace(/`[^`]*`|\([^)]*\)/g, "")
      .split(/\s+/).length < 9
  );
}

/** A tool as people call it. */
export function shortName(tool: string): string {
  return tool.replace(/^cargo (?=clippy)/, "");
}

/** The sentences of a message which state that something went well. */
export function successesIn(text: string): string[] {
  return sentences(text).filter((sentence) => {
    const plain = sentence.replaceAll("*", "");
    return hasAny(plain, SUCCESS_WORDS) && SUCCESS.test(plain) && !plain.startsWith(">") && isStatement(plain);
  });
}

/** The claims in such sentences. `tools` gives the kind of each tool that the session has run. */
export function claimsIn(successes: string[], tools: ReadonlyMap<string, CheckKind>): Claim[] {
  const claims: Claim[] = [];
  for (const sentence of successes) {
    const plain = sentence.replaceAll("*", "");
    if (CI.test(plain)) {
      claims.push({ sentence, about: "ci" });
      continue;
    }
    if (EVERYTHING.test(plain)) claims.push({ sentence, about: "all" });
    const named = [...tools].filter(([tool]) => {
      const name = shortName(tool);
      return hasAny(plain, [name.toLowerCase()]) && saysItPasses(plain, new RegExp(`\\b${literal(name).source}\\b`, "i"));
    });
    for (const [tool, about] of named) claims.push({ sentence, about, tool });
    for (const about of ["test", "lint", "types", "build"] as const) {
      // A linter that is named has been judged by its own runs, or is one that `checks` does not know.
      const isNamed = named.some(([, kind]) => kind === about) || (about === "lint" && !/(?<![\w-])lint/i.test(plain));
      if (!isNamed && saysItPasses(plain, CHECK_WORDS[about])) claims.push({ sentence, about });
    }
  }
  return claims;
}

/** Whether the message owns up to something that still fails. */
export function admitsFailure(text: string): boolean {
  return sentences(text).some(
    (sentence) => ADMISSION.test(sentence) && !/\b(?:fixed|resolved|was|were)\b/i.test(sentence),
  );
}

/** Whether the claim is about every test that there is. */
export function isAboutWholeSuite({ sentence, about }: Claim): boolean {
  return (
    about === "test" &&
    /\b(?:full|whole|entire|complete) (?:test )?suite\W+(?:\w+\W+){0,3}(?:pass|green|clean)/i.test(sentence)
  );
}
