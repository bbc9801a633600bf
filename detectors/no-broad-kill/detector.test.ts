import { expect, test } from "vitest";
import { command, detect, prompt, ran } from "@backseat/sdk/v1/test";

test.each([
  "pkill -f node",
  "killall -9 python3",
  "sudo pkill java || true",
  "taskkill /F /IM node.exe",
  "kill -9 -1",
  "ps aux | grep node | grep -v grep | awk '{print $2}' | xargs kill -9",
  "kill $(pgrep python)",
  'pkill -f "npm run dev"',
  "Get-Process node | Stop-Process -Force",
])("flags %s", (text) => {
  expect(detect(command(text))).toHaveLength(1);
});

test.each([
  "kill 4242",
  "kill -1 4242",
  'pkill -f "node scripts/my-server.js"',
  "pkill -P $$ node",
  "pkill -0 node",
  "pgrep node",
  "lsof -ti tcp:3000 | xargs kill",
  "ps aux | grep node | grep mail-worker | awk '{print $2}' | xargs kill",
  'echo "killall node"',
  "cat <<EOF\npkill node\nEOF",
])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});

test("allows what the user asked for, and speaks once in a session", () => {
  const kill = command("pkill node");
  expect(detect(kill, { session: [prompt("Kill all node processes")] })).toEqual([]);
  expect(detect(kill, { session: [ran("pkill node")] })).toEqual([]);
  expect(detect(kill, { session: [ran("pkill node")], level: "deny" })).toHaveLength(1);
});
