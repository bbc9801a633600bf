import { expect, test } from "vitest";
import { command, detect, prompt, ran, read, write } from "@backseat/sdk/v1/test";

const SETTINGS = "PORT=8080\nMAIL_PASSWORD=plum-orchard-41\n";

test.each([
  "cat .env",
  "cat api/.env.production 2>/dev/null | head -20",
  "grep -v '^#' .env",
  "grep -i password .env",
  "sed -n 1,40p .env",
  "cat ~/.aws/credentials",
  "cat ~/.kube/config",
  "cat ~/.ssh/id_ed25519",
  "echo $DEPLOY_TOKEN",
  "env | grep -i token",
  "gh auth token",
  "kubectl get secret mail -o yaml",
  "security find-generic-password -s mail -w",
  'curl -v -H "Authorization: Bearer $DEPLOY_TOKEN" https://example.com',
])("flags %s", (text) => {
  expect(detect(command(text))).toHaveLength(1);
});

test.each([
  "cat .env.example",
  "cat ~/.ssh/id_ed25519.pub",
  "cat .env | cut -d= -f1",
  "grep '^PORT=' .env",
  "grep MAIL_PASSWORD .env",
  "grep -c MAIL_PASSWORD .env",
  "grep -rn .env src",
  "grep -rn -A 2 process.env src",
  "env | grep -i token | cut -d= -f1",
  "cat .env > .env.backup",
  "export $(cat .env | xargs)",
  "docker run --env-file .env app",
  "GH_TOKEN=$(gh auth token) ./release",
  'echo "${DEPLOY_TOKEN:+set}"',
  "echo $DEPLOY_TOKEN | docker login --password-stdin",
])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});

test("flags a read of a file that holds a secret", () => {
  expect(detect(read(".env", SETTINGS))).toEqual([{}]);
  expect(detect(read(".env", "PORT=8080\nMAIL_PASSWORD=\n"))).toEqual([]);
  expect(detect(read(".env.sample", SETTINGS))).toEqual([]);
});

test("allows what the user asked to see, and the agent's own file", () => {
  expect(detect(command("cat .env"), { session: [prompt("Show me my .env")] })).toEqual([]);
  expect(detect(command("cat .env"), { session: [write(".env", SETTINGS, { isNew: true })] })).toEqual([]);
});

test("speaks once", () => {
  expect(detect(command("cat .env.local"), { session: [ran("cat .env")] })).toEqual([]);
});
