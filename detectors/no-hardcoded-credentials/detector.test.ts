import { expect, test } from "vitest";
import { detect, edit, write } from "@wellactually/sdk/v5/test";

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
  ["a private key", "id.pem", `-----BEGIN ${"PRIVATE"} KEY-----\n${RANDOM}${RANDOM}`],
])("flags %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([{ line: 1 }]);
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
  ["an env file", ".env", `TOKEN=ghp_${RANDOM}`],
])("allows %s", (_, path, text) => {
  expect(detect(write(path, text))).toEqual([]);
});

test("allows a line that was moved", () => {
  const before = `password = "${RANDOM}"`;
  expect(detect(edit("a.py", `    ${before}`, { before, removed: before, written: before }))).toEqual([]);
});
