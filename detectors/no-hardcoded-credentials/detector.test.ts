import { expect, test } from "vitest";
import { detect, edit, write } from "@backseat/sdk/v1/test";

// Made up, and joined here so that no scanner takes this file for a leak.
const RANDOM = ["q7Zr2LmX9", "vTb4Kd8Wn", "3HsY6pGc1", "FjU5eRa0B"].join("");

test.each([
  ["a GitHub token", "a.ts", `const t = "ghp_${RANDOM}";`],
  ["an issued key in a test", "a_test.go", `key := "sk_live_${RANDOM}"`],
  ["an AWS key", "deploy.sh", `export AWS_ACCESS_KEY_ID=AKIA${"Q7ZR2LMXVTB4KDWN"}`],
  ["a password", "settings.py", `DB_PASSWORD = "${RANDOM}"`],
  ["a typed constant", "a.rs", `const API_KEY: &str = "${RANDOM}";`],
  ["a password in a URL", "a.yaml", `url: postgres://app:${RANDOM}@db.corp.net/app`],
  ["a key in a comment", "a.ts", `// ghp_${RANDOM}`],
  ["a password without quotes", "values.yaml", `password: ${RANDOM}`],
  ["a password for a host without a domain", "compose.yaml", `url: amqp://svc:${RANDOM}@rabbit:5672`],
])("flags %s, and quotes just the value", (_, path, text) => {
  const [value] = /(?:ghp_|sk_live_)?q7Z\w+|AKIA\w+/.exec(text)!;
  expect(detect(write(path, text))).toEqual([{ line: 1, match: value }]);
});

const [BEGIN, END] = [`-----BEGIN ${"PRIVATE"} KEY-----`, `-----END ${"PRIVATE"} KEY-----`];

test("flags every line of a private key", () => {
  const text = `# Signing\n${BEGIN}\n${RANDOM}${RANDOM}\n${RANDOM}\n${END}\n# Done\n`;
  expect(detect(write("id.pem", text))).toEqual([{ line: 2, endLine: 5 }]);
});

test("flags the key in a service account's JSON", () => {
  const account = { type: "service_account", private_key: `${BEGIN}\n${`${RANDOM}${RANDOM}\n`.repeat(25)}${END}\n` };
  expect(detect(write("account.json", JSON.stringify(account, null, 2)))).toEqual([{ line: 3 }]);
});

test("tells a key from one hash in a table of them", () => {
  const row = (name: string, at: number) => `"${name}": "9f3a7c1e5b2d8e4${at}",`;
  expect(detect(write("a.json", ["Queue", "ApiKey", "Topic"].map(row).join("\n")))).toEqual([]);
  expect(detect(write("a.json", row("ApiKey", 1)))).toHaveLength(1);
});

test.each([
  ["a variable from the environment", "a.ts", "const apiKey = process.env.API_KEY;"],
  ["a placeholder", "a.py", 'api_key = "your-api-key-h3re"'],
  ["the key in AWS's manuals", "a.py", 'key = "AKIAIOSFODNN7EXAMPLE"'],
  ["the name of a setting", "a.go", 'const secretKey = "oauth2_client_secret"'],
  ["a template", "a.yaml", 'password: "${{ secrets.DB1PASS }}"'],
  ["a local database", "a.yaml", `url: postgres://app:${RANDOM}@localhost/app`],
  ["a password made for a test", "test_a.py", `password = "${RANDOM}"`],
  ["a key's header alone", "a.ts", 'text.startsWith("-----BEGIN PRIVATE KEY-----");'],
  ["an expression", "a.py", "password = load2factor(user)"],
  ["a reference in settings", "a.yaml", "password: $DB1PASS_FROM_VAULT"],
  ["a password in a test beside the code", "src/a.rs", `#[test]\nfn f() {\n    let password = "${RANDOM}";\n}`],
  ["an env file", ".env", `TOKEN=ghp_${RANDOM}`],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test("allows a line that was moved", () => {
  const before = `password = "${RANDOM}"`;
  expect(detect(edit("a.py", `    ${before}`, { before, removed: before, written: before }))).toEqual([]);
});
