import { onCommand, onWrite, type Command, type WriteEvent } from "@backseat/sdk/v1";
import { introduced, quoted, type Hit, type Search } from "@backseat/kit/changes";
import { isRepeat, isRequested } from "@backseat/kit/context";
import { CODE, isSupportFile } from "@backseat/kit/files";
import { hasFlag, offending } from "@backseat/kit/shell";
import { familyOf, inlineTests, type Family } from "@backseat/kit/syntax";

const UNVERIFIED: Record<Family, Search> = {
  js: [
    ["pair", "assignment_expression"],
    /^rejectUnauthorized:\s*false|^process\.env\W+(NODE_TLS_REJECT_UNAUTHORIZED\W*=\s*["']?0)/,
  ],
  python: [
    ["keyword_argument", "assignment", "attribute"],
    /^(?:\w+\.)*(verify(?:_ssl)?\s*=\s*False|ssl\._create_unverified_context|verify_mode\s*=\s*ssl\.CERT_NONE)$/,
  ],
  rust: [["call_expression"], /\b(danger_accept_invalid_(?:certs|hostnames)\(true\))$/],
  go: [["keyed_element", "assignment_statement"], /^(?:\w+\.)*(InsecureSkipVerify(?::|\s*=)\s*true)$/],
  java: [
    ["identifier"],
    /^(?:NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory|ALLOW_ALL_HOSTNAME_VERIFIER)$/,
  ],
  csharp: [
    ["assignment_expression"],
    /(ServerCertificate(?:Custom)?ValidationCallback)\s*\+?=\s*(?:\([^()]*\)\s*=>\s*true|[\w.]*DangerousAcceptAny\w+)$/,
  ],
  ruby: [["scope_resolution"], /^OpenSSL::SSL::VERIFY_NONE$/],
  dart: [["assignment_expression", "cascade_section"], /(badCertificateCallback)\s*=\s*\([^()]*\)\s*=>\s*true$/],
};

const REQUEST =
  /\b(?:skip|disable|ignore|turn off|bypass)\b[^.]{0,30}\b(?:tls|ssl|cert\w*)\b|--insecure|curl -\w*k|verify=False|rejectUnauthorized|InsecureSkipVerify/i;

function isUnconditional({ lines }: WriteEvent, { line, match }: Hit): boolean {
  const nearby = lines.slice(Math.max(0, line - 6), line).join("\n");
  // Behind a setting, it is the opt-out that the advice asks for.
  if (/\b(?:if|elif)\b.*(?:insecure|verif|tls|ssl|cert)/i.test(nearby) || lines[line - 1]?.startsWith("import "))
    return false;
  // Many things other than HTTP clients have a `verify` parameter.
  return !/^verify\s*=/.test(match) || /requests|httpx|session|client|\burl\b|https:/i.test(nearby);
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
  when: [
    "rejectUnauthorized",
    "REJECT_UNAUTHORIZED",
    "verify=",
    "verify =",
    "verify_",
    "_unverified",
    "danger_accept",
    "InsecureSkip",
    "InsecureTrust",
    "TrustAll",
    "NoopHostname",
    "ALLOW_ALL_HOST",
    "ValidationCallback",
    "badCertificate",
  ],
  detect(event) {
    const family = familyOf(event.file);
    if (!family || isSupportFile(event.file.relativePath)) return [];
    const found = introduced(event, UNVERIFIED[family]).filter((hit) => isUnconditional(event, hit));
    if (found.length === 0 || isRequested(event, REQUEST, 5, REQUEST)) return [];
    const isInTests = inlineTests(event.file);
    return quoted(found.filter(({ line }) => !isInTests(line)));
  },
});

onCommand({
  when: ["curl", "wget", "ssl", "REJECT_UNAUTHORIZED"],
  detect: (event) =>
    offending(
      event,
      (command) =>
        skipsVerification(command) &&
        !isRequested(event, REQUEST, 5, REQUEST) &&
        !isRepeat(event, command.name, skipsVerification),
    ),
});
