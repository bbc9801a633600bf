import { onWrite, type Finding, type WriteEvent } from "@backseat/sdk/v1";
import { MAX_FINDINGS } from "@backseat/kit/changes";
import { isSupportFile, OWN } from "@backseat/kit/files";
import { inlineTests } from "@backseat/kit/syntax";
import { isAmongHashes, issuedKeys, passwords } from "./values.ts";

/** A longer value cannot be quoted, so its line stands for it. */
const MAX_MATCH = 300;
/** A longer line is minified code or data, in which only a private key is looked for. */
const MAX_LINE = 4000;
const MAX_SUSPECTS = 400;

/** Text that every credential's line holds. */
const SUSPECT =
  /(?:passw(?:or)?d|secret|(?:secret|access|api)[_-]?key|(?:access|auth|api)[_-]?token)["']?[ \t]*(?::[ \t]*&?str(?:ing)?[ \t]*)?[:=][=>]?[ \t]*["']?[^\s"']{12}|:\/\/[\w.-]*:[^\s"'@/]{8,}@|PRIVATE KEY-----|(?:AKIA|ASIA|AIza|gh[pousr]_|_pat_|glpat-|xox[abprs]-|k_live_|sk-|npm_|hf_|pypi-)[\w-]{16}/gi;

/** Files in which a value needs no quotes. */
const SETTINGS = /\.(?:ya?ml|properties|ini|cfg|conf|sh|env)$|(?:^|\/)(?:\.env\.|Dockerfile|\.npmrc|\.pypirc)/;

/** The lines of the private key that opens on a line. A JSON string holds all of it on that line. */
function privateKey(lines: readonly string[], line: number): Finding | undefined {
  const opening = /-----BEGIN (?:[A-Z]+ )?PRIVATE KEY-----(.*)/.exec(lines[line - 1] ?? "");
  if (!opening || !/[A-Za-z\d+/]{60}/.test([opening[1], ...lines.slice(line, line + 4)].join(" "))) return undefined;
  if (opening[1]!.includes("-----END")) return { line };
  const body = lines.slice(line, line + 200);
  const closing = body.findIndex((text) => text.includes("-----END"));
  const last = closing >= 0 ? closing : body.findLastIndex((text) => /[A-Za-z\d+/]{60}/.test(text));
  return { line, endLine: line + last + 1 };
}

/** The numbers of the lines that may hold a credential. */
function suspectLines(text: string): number[] {
  const lines: number[] = [];
  let [line, lineEnd] = [0, -1];
  // `replace` is the one search that QuickJS leaves to Rust, which matters in a large file of data.
  text.replace(SUSPECT, (_, offset: number) => {
    if (offset <= lineEnd) return "";
    for (; lineEnd < offset; line++) {
      const next = text.indexOf("\n", lineEnd + 1);
      lineEnd = next < 0 ? text.length : next;
    }
    lines.push(line);
    return "";
  });
  return lines.slice(0, MAX_SUSPECTS);
}

function credentials(event: WriteEvent): Finding[] {
  const { file } = event;
  // Tests and documents are full of passwords and keys that were made for them.
  const isSample = isSupportFile(file.relativePath) || /\.(?:mdx?|rst|adoc)$|(?:^|\/)docs?\//.test(file.relativePath);
  const findings: Finding[] = [];
  let written: Set<number> | undefined;
  let isInTests: ((line: number) => boolean) | undefined;
  for (const line of suspectLines(event.text)) {
    const { lines } = event;
    const text = lines[line - 1] ?? "";
    const key = isSample ? undefined : privateKey(lines, line);
    const short = text.length > MAX_LINE ? "" : text;
    const issued = issuedKeys(short);
    const neighbours = [...lines.slice(Math.max(0, line - 6), line - 1), ...lines.slice(line, line + 5)];
    const chosen = isSample ? [] : passwords(short, SETTINGS.test(file.relativePath));
    const own = chosen.filter(
      (value) => !issued.some((each) => value.includes(each)) && !isAmongHashes(value, neighbours),
    );
    if (!key && issued.length + own.length === 0) continue;
    if (!(written ??= new Set(event.written.map((each) => each.line))).has(line)) continue;
    const isTest = (isInTests ??= inlineTests(file))(line);
    const isNew = (value: string) => !file.before?.content.includes(value);
    if (
      key &&
      !isTest &&
      isNew(
        lines
          .slice(line - 1, key.endLine ?? line)
          .at(-2)
          ?.trim() ?? text.trim(),
      )
    )
      findings.push(key);
    for (const value of [...issued, ...(isTest ? [] : own)].filter(isNew)) {
      findings.push(value.length > MAX_MATCH ? { line } : { line, match: value });
    }
    if (findings.length >= MAX_FINDINGS) break;
  }
  return findings.slice(0, MAX_FINDINGS);
}

onWrite({
  // An env file is where a credential belongs. Its committed templates are not.
  globs: [...OWN, "!{.env,.env.local,.env.*.local,.envrc,*.lock,*-lock.{json,yaml},*.svg,*.map}"],
  when: [
    "passw",
    "secret",
    "api_key",
    "api-key",
    "apikey",
    "access_token",
    "access-token",
    "accesstoken",
    "auth_token",
    "auth-token",
    "authtoken",
    "api_token",
    "api-token",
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
  ],
  detect: credentials,
});
