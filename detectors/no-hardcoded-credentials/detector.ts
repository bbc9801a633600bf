import { onWrite, type Finding, type WriteEvent, type WrittenLine } from "@backseat/sdk/v1";
import { MAX_FINDINGS } from "@backseat/kit/changes";
import { isSupportFile, OWN } from "@backseat/kit/files";
import { writtenWith } from "@backseat/kit/search";
import { inlineTests } from "@backseat/kit/syntax";
import { HINTS, isAmongHashes, issuedKeys, passwords } from "./values.ts";

/** A longer value cannot be quoted, so its line stands for it. */
const MAX_MATCH = 300;
/** A longer line is minified code or data, in which only a private key is looked for. */
const MAX_LINE = 4000;

/** Files in which a value needs no quotes. */
const SETTINGS = /\.(?:ya?ml|properties|ini|cfg|conf|sh|env)$|(?:^|\/)(?:\.env\.|Dockerfile|\.npmrc|\.pypirc)/;
const KEY_BODY = /[A-Za-z\d+/]{60}/;

/** The lines of the new private key that opens on a line. A JSON string holds all of it on that line. */
function privateKey(event: WriteEvent, { line, text }: WrittenLine): Finding[] {
  const rest = /-----BEGIN (?:[A-Z]+ )?PRIVATE KEY-----(.*)/.exec(text)?.[1];
  if (rest === undefined) return [];
  const below = rest.includes("-----END") ? [] : event.lines.slice(line, line + 200);
  const body = KEY_BODY.exec([rest, ...below.slice(0, 4)].join(" "))?.[0];
  if (body === undefined || event.file.before?.content.includes(body)) return [];
  const closing = below.findIndex((each) => each.includes("-----END"));
  const last = closing >= 0 ? closing : below.findLastIndex((each) => KEY_BODY.test(each));
  return [last < 0 ? { line } : { line, endLine: line + last + 1 }];
}

function credentials(event: WriteEvent): Finding[] {
  const { file } = event;
  // Tests and documents are full of passwords and keys that were made for them. An issued key is real anywhere.
  const isSample = isSupportFile(file.relativePath) || /\.(?:mdx?|rst|adoc)$|(?:^|\/)docs?\//.test(file.relativePath);
  const mayBeBare = SETTINGS.test(file.relativePath);
  // An address holds a password only before an `@`, which is far rarer in a list of links.
  const hints = HINTS.map((hint) => (hint === "://" ? "@" : hint));
  const suspects = writtenWith(event, hints, (text) => {
    if (text.includes("PRIVATE KEY-----")) return true;
    if (text.length < 18 || text.length > MAX_LINE) return false;
    const mayHoldPassword = !isSample && /:\/\/.*@|passw|secret|key|token/i.test(text);
    return issuedKeys(text).length > 0 || (mayHoldPassword && passwords(text, mayBeBare).length > 0);
  });
  if (suspects.length === 0) return [];

  const isInTests = inlineTests(file);
  const findings = suspects.flatMap((suspect) => {
    const { line, text } = suspect;
    const isShipped = !isSample && !isInTests(line);
    const issued = issuedKeys(text);
    const chosen = (isShipped ? passwords(text, mayBeBare) : []).filter(
      (value) => !issued.some((key) => value.includes(key)) && !isAmongHashes(value, event, line),
    );
    const values = [...issued, ...chosen].filter((value) => !file.before?.content.includes(value));
    return [
      ...(isShipped ? privateKey(event, suspect) : []),
      ...values.map((match) => (match.length > MAX_MATCH ? { line } : { line, match })),
    ];
  });
  return findings.slice(0, MAX_FINDINGS);
}

onWrite({
  // An env file is where a credential belongs. Its committed templates are not.
  globs: [...OWN, "!{.env,.env.local,.env.*.local,.envrc,*.lock,*-lock.{json,yaml},*.svg,*.map}"],
  when: HINTS,
  detect: credentials,
});
