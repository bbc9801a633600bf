import { onCommand, onWrite } from "@wellactually/sdk/v5";
import { introduced } from "@backseat/kit/changes";
import { CODE, isSupportFile, languageOf } from "@backseat/kit/files";
import { hasFlag, offending, type Command } from "@backseat/kit/shell";
import type { Source } from "@backseat/kit/source";

const HINTS = { js: ["unauthorized"], python: ["verif"], rust: ["danger_"], go: ["insecureskip"] };

const UNVERIFIED = {
  js: /\brejectUnauthorized:\s*false|\bNODE_TLS_REJECT_UNAUTHORIZED\s*=\s*["']?0/g,
  python: /\bverify(?:_ssl)?\s*=\s*False|\bssl\._create_unverified_context|\bverify_mode\s*=\s*ssl\.CERT_NONE/g,
  rust: /\bdanger_accept_invalid_(?:certs|hostnames)\(true\)/g,
  go: /\bInsecureSkipVerify(?::|\s*=)\s*true/g,
};

function unverified(source: Source, line: number): string | undefined {
  const found = source.find(line, UNVERIFIED[source.language])?.[0];
  if (!found) return undefined;
  const nearby = source.lines.slice(Math.max(0, line - 6), line).join("\n");
  // Behind a setting, it is the opt-out that the advice asks for.
  if (/\b(?:if|elif)\b.*(?:insecure|verif|tls|ssl|cert)/i.test(nearby)) return undefined;
  // Many things other than HTTP clients have a `verify` parameter.
  return /^verify\s*=/.test(found) && !/requests|httpx|session|client|\burl\b|https:/i.test(nearby) ? undefined : found;
}

function skipsVerification({ name, args, env }: Command): boolean {
  const settings = name === "export" ? args : env;
  if (settings.some((word) => /^(?:NODE_TLS_REJECT_UNAUTHORIZED=0|GIT_SSL_NO_VERIFY=(?:1|true))$/.test(word)))
    return true;
  if (name === "git" || name === "npm") {
    return /(?:^|-c |config (?:\S+ )?|--)(?:http\.sslverify|strict-ssl)[= ]false/i.test(args.join(" "));
  }
  const insecure =
    name === "curl" ? hasFlag(args, "k", "--insecure") : name === "wget" && args.includes("--no-check-certificate");
  // A development server on this machine has no certificate to check.
  return (
    insecure && args.some((arg) => /^https:\/\/(?!(?:[\w.-]+\.)?localhost\b|127\.|\[::1\]|0\.0\.0\.0|\$)/.test(arg))
  );
}

onWrite({
  globs: CODE,
  detect: (event) =>
    isSupportFile(event.file.relativePath) ? [] : introduced(event, HINTS[languageOf(event.file.ext)], unverified),
});

onCommand({ detect: (event) => offending(event, /curl|wget|ssl|SSL|TLS/, skipsVerification) });
