import { onWrite, type WriteEvent, type WrittenLine } from "@wellactually/sdk/v5";
import { cancel, hinted, MAX_FINDINGS } from "@backseat/kit/changes";
import { isSupportFile, OWN } from "@backseat/kit/files";

/** Keys whose issuers gave them a shape of their own. */
const ISSUED =
  /\b(?:(?:AKIA|ASIA)[A-Z2-7]{16}\b|gh[pousr]_[A-Za-z\d]{36}|github_pat_\w{60,}|glpat-[\w-]{20,}|xox[abprs]-\d+-[A-Za-z\d-]{20,}|[sr]k_live_[A-Za-z\d]{20,}|sk-(?:ant-|proj-)[\w-]{40,}|sk-[A-Za-z\d]{32,}|AIza[\w-]{35}|npm_[A-Za-z\d]{36}|hf_[A-Za-z]{34}\b|pypi-AgE[\w-]{50,})/;
const ASSIGNED =
  /(?:passw(?:or)?d|secret(?:_?(?:access_?)?key)?|api[_-]?key|(?:access|auth|api)[_-]?token)["']?(?:\s*:\s*&?(?:str|string))?\s*(?::=|[:=])\s*["']([^\s"'<>{}]{12,})["']/i;
const IN_URL = /\b[a-z+]{3,20}:\/\/[\w.-]+:([^\s"'@/<>{}$]{8,})@(?!localhost|127\.|[\w.-]*example\.)[\w-]+\.[\w-]/;
const PRIVATE_KEY = /-----BEGIN (?:[A-Z]+ )?PRIVATE KEY-----/;

const FAKE =
  /example|sample|dummy|fake|placeholder|change.?me|your|redacted|test|xxxx|\*\*\*|\.\.\.|123456|abcdef|(.)\1{5}/i;

/** Names, paths and words have no digits, or keep them at one end. */
function looksRandom(value: string): boolean {
  return (
    /[A-Za-z]\d+[A-Za-z]/.test(value) &&
    /[a-z]/.test(value) &&
    !/^[$/.~]|:\/\/|^[a-z\d]{1,10}(?:[_.-][a-z\d]{1,10})+$/.test(value)
  );
}

function holdsCredential({ line, text }: WrittenLine, event: WriteEvent, isSample: boolean): boolean {
  const issued = ISSUED.exec(text)?.[0];
  if (issued) return !FAKE.test(issued);
  // Tests and documents are full of passwords and keys that were made for them.
  if (isSample) return false;
  if (PRIVATE_KEY.test(text)) return /[A-Za-z\d+/]{60}/.test(text + (event.lines[line] ?? ""));
  const value = (ASSIGNED.exec(text) ?? IN_URL.exec(text))?.[1];
  return value !== undefined && looksRandom(value) && !FAKE.test(value);
}

const HINTS = [
  ["passw", "secret", "api_key", "api-key", "apikey", "token", "://", "private key"],
  [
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
  ],
].flat();

onWrite({
  // An env file is where a credential belongs. Its committed templates are not.
  globs: [...OWN, "!{.env,.env.local,.env.*.local,.envrc,*.lock,*-lock.{json,yaml},*.svg,*.map}"],
  detect(event) {
    const suspects = hinted(event.written, HINTS).filter(({ text }) => /\d|AKIA|ASIA|hf_|-----/.test(text));
    if (suspects.length === 0) return [];
    const path = event.file.relativePath;
    const isSample = isSupportFile(path) || /\.(?:mdx?|rst|adoc)$|(?:^|\/)docs?\//.test(path);
    const found = suspects.filter((written) => holdsCredential(written, event, isSample));
    return cancel(found, event.removed, ({ text }) => text.trim())[0].slice(0, MAX_FINDINGS);
  },
});
