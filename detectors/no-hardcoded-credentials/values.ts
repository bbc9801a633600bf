// What a credential looks like. No pattern here matches across lines.

import type { WriteEvent } from "@backseat/sdk/v1";

/** Every line with a credential holds one of these. */
export const HINTS = [
  "passw",
  "secret",
  "api_key",
  "api-key",
  "apikey",
  "_token",
  "-token",
  "accesstoken",
  "authtoken",
  "apitoken",
  "://",
  "private key",
  "akia",
  "asia",
  "aiza",
  "ghp_",
  "gho_",
  "ghu_",
  "ghs_",
  "ghr_",
  "_pat_",
  "glpat-",
  "xox",
  "k_live_",
  "sk-",
  "npm_",
  "hf_",
  "pypi-",
];

/** Keys whose issuers gave them a shape of their own. */
const ISSUED =
  /\b(?:(?:AKIA|ASIA)[A-Z2-7]{16}\b|gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{60,}|glpat-[\w-]{20,}|xox[abprs]-\d+-[A-Za-z\d-]{20,}|[sr]k_live_[A-Za-z\d]{20,}|sk-(?:ant-|proj-)[\w-]{40,}|sk-[A-Za-z\d]{32,}|AIza[\w-]{35}|npm_[A-Za-z\d]{36}|hf_[A-Za-z]{34}\b|pypi-AgE[\w-]{50,})/g;
const NAME =
  /(?:passw(?:or)?d|secret(?:_?(?:access_?)?key)?|api[_-]?key|(?:access|auth|api)[_-]?token)["']?(?:\s*:\s*&?(?:str|string))?\s*(?::=|=>|[:=])\s*/gi;
const IN_URL = /:\/\/[\w.-]*:([^\s"'@/<>{}$]{8,})@(?!localhost|127\.|[\w.-]*example\.)[\w-]/g;

const FAKE =
  /example|sample|dummy|fake|placeholder|change.?me|your|redacted|test|xxxx|\*\*\*|\.\.\.|123456|abcdef|(.)\1{5}/i;

/** Names, paths and words have no digits, or keep them at one end. */
function looksRandom(value: string): boolean {
  return (
    /[A-Za-z]\d+[A-Za-z]/.test(value) &&
    /[a-z]/.test(value) &&
    !/^[$/.~]|:\/\/|^[a-z\d]{1,10}(?:[_.-][a-z\d]{1,10})+$/.test(value) &&
    !FAKE.test(value)
  );
}

export function issuedKeys(text: string): string[] {
  return (text.match(ISSUED) ?? []).filter((key) => !FAKE.test(key));
}

/** Random-looking values under a secret's name or in an address. In code, only a quoted value is no expression. */
export function passwords(text: string, mayBeBare: boolean): string[] {
  const assigned = Array.from(text.matchAll(NAME), (name) => {
    const rest = text.slice(name.index + name[0].length);
    const bare = mayBeBare ? /^([^\s"'<>{}()*&!$%][^\s"'<>{}()]{11,})(?:\s|$)/.exec(rest) : null;
    return (/^["']([^\s"'<>{}]{12,})["']/.exec(rest) ?? bare)?.[1] ?? "";
  });
  return [...assigned, ...Array.from(text.matchAll(IN_URL), (found) => found[1]!)].filter(looksRandom);
}

/** Whether the value is one hash in a table of them: its neighbours are as long, under names that are no secret's. */
export function isAmongHashes(value: string, event: WriteEvent, line: number): boolean {
  if (!/^[\da-f]+$/.test(value)) return false;
  const neighbours = event.lines.slice(Math.max(0, line - 6), line + 5);
  const alike = new RegExp(`["' ][\\da-f]{${value.length}}(?:["']|\\s*$)`);
  return neighbours.filter((text) => alike.test(text) && !/passw|secret|key|token|\bid\b|_id/i.test(text)).length >= 2;
}
