import { expect, test } from "vitest";
import { command, detect } from "@wellactually/sdk/v5/test";

test.each(["pkill -f node", "killall -9 python3", "sudo pkill java || true", "taskkill /F /IM node.exe", "kill -9 -1"])(
  "flags %s",
  (text) => {
    expect(detect(command(text))).toHaveLength(1);
  },
);

test.each([
  "kill 4242",
  "kill -1 4242",
  'pkill -f "node scripts/my-server.js"',
  "pkill -P $$ node",
  "pkill -0 node",
  "pgrep node",
  'echo "killall node"',
  "cat <<EOF\npkill node\nEOF",
])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});
