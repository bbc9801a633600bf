// Which files, names and commands give secrets away.

import type { Command } from "@backseat/sdk/v1";
import { hasFlag, operands } from "@backseat/kit/shell";

const SECRET_FILE =
  /(?:^|\/)(?:\.env(?:\.[\w.-]+)?|(?!process\.|import\.)[\w-]+\.env|\.?secrets\.(?:toml|json|ya?ml)|\.dev\.vars|\.netrc|\.pgpass|\.pypirc|\.git-credentials|\.?credentials(?:\.json|\.toml)?|[\w.-]*kubeconfig(?:\.ya?ml)?|\.kube\/(?:config[\w.-]*|[\w.-]+\.ya?ml)|\.docker\/config\.json|gh\/hosts\.yml|id_(?:rsa|ecdsa|ed25519))$|^~\/\.npmrc$/;
const SAMPLE =
  /[._-](?:example|sample|template|tmpl|tpl|dist|defaults?|schema|test|ci)\b|(?:^|\/)(?:fixtures|testdata|examples?)\//i;
const SECRET_NAME = /token|secret|passw|credential|(?:api|access|private|auth)_?key|_key\b/i;

export function isSecretFile(path: string): boolean {
  const spelled = path.replaceAll("\\", "/");
  return SECRET_FILE.test(spelled) && !SAMPLE.test(spelled);
}

/** Whether a file of settings gives some secret a value, or holds a long random one or a URL with a password. */
export function holdsSecret(lines: readonly string[]): boolean {
  return lines.some((line) => {
    const [, name = "", value = ""] = /^\s*(?:export )?([\w.-]+)\s*[=:]\s*["']?([^\s"']*)/.exec(line) ?? [];
    if (/:\/\/[^/:@]+:[^/@]+@/.test(value) || /^(?=.*\d)(?=.*[a-z])[\w+=-]{24,}$/i.test(value)) return true;
    return SECRET_NAME.test(name) && value !== "" && !/^(?:your|<|\$|x{3}|change-?me|todo)/i.test(value);
  });
}

/** Whether what the command prints reaches the conversation with its values intact. */
export function isShown(command: Command, all: readonly Command[]): boolean {
  if (command.outputs.length > 0 && /(?<!2)>(?!&)/.test(command.text)) return false;
  if (all.some((other) => other.inner.includes(command))) return false;
  const next = all.find((other) => other.piped === command);
  return !next || (passesSecrets(next) && isShown(next, all));
}

/** Whether a reader or a filter lets all secret values through. A look at one setting by its name is mostly needed. */
function passesSecrets({ name, args }: Command): boolean {
  if (/^(?:cat|bat|head|tail|less|more|nl|sort|uniq|tee|strings|type|get-content|gc)$/i.test(name)) return true;
  if (name === "jq") return (operands(args)[0] ?? ".") === "." || SECRET_NAME.test(args.join(" "));
  if (name === "sed") return /^[\d,$]+p$/.test(operands(args)[0] ?? "");
  if (!/^(?:e?grep|rg)$/.test(name) || ["q", "c", "l", "o"].some((flag) => hasFlag(args, flag))) return false;
  const pattern = operands(args)[0] ?? "";
  // A bare word such as `token` picks out the secrets of every name.
  const picksSecrets = hasFlag(args, "i") && SECRET_NAME.test(pattern);
  return hasFlag(args, "v") || picksSecrets || /^[.^=]?$/.test(pattern);
}

/** The secret file that the command prints, as typed. */
export function printedFile(command: Command): string | undefined {
  if (!passesSecrets(command) || command.name === "tee") return undefined;
  return operands(command.args)
    .slice(/grep|rg|sed|jq/.test(command.name) ? 1 : 0)
    .find(isSecretFile);
}

/** Whether the command prints a credential that is kept elsewhere than in a file. */
export function printsCredential(command: Command): boolean {
  const { name, args, inner, piped } = command;
  const line = args.join(" ");
  switch (name) {
    case "echo":
    case "printf":
      // `${KEY:+set}`, `${KEY:0:4}` and `$([ -n "$KEY" ] && echo set)` keep the value to themselves.
      if (inner.length > 0) return false;
      return Array.from(line.matchAll(/\$([A-Z][A-Z0-9_]*)|\$\{([A-Z][A-Z0-9_]*)(?:\}|:?-)/g)).some(([, a, b]) =>
        /(?:TOKEN|SECRET|PASSWORD|(?:API|ACCESS|SECRET|PRIVATE)_KEY)$/.test(a ?? b ?? ""),
      );
    case "printenv":
      return SECRET_NAME.test(line);
    case "grep":
      return /^(?:env|printenv)$/.test(piped?.text.trim() ?? "") && SECRET_NAME.test(line) && passesSecrets(command);
    case "gh":
      return /^auth (?:token|status.* (?:-t|--show-token))\b/.test(line);
    case "gcloud":
      return /\bprint-(?:access|identity)-token\b/.test(line);
    case "security":
      return /^(?:find-\w+-password.* -[wg]\b|dump-keychain)/.test(line);
    case "kubectl":
      return /\bconfig view\b.*--raw|\bget secrets?\b.*(?:-o|--output)[ =]?(?:yaml|json\b)/.test(line);
    case "curl":
      return (
        hasFlag(args, "v", "--verbose") &&
        /(?:authorization|token|api-?key):[^$]{0,12}\$|(?:-u|--user) \S*\$/i.test(line)
      );
    default:
      return false;
  }
}
