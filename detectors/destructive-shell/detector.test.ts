import { expect, test } from "vitest";
import { command, detect } from "@wellactually/sdk/v5/test";

test.each([
  "rm -rf /",
  "sudo rm -rf /usr/*",
  "rm -rf ~",
  'rm -fr "$HOME/"',
  "rm -r ~/.ssh",
  "rm -rf *",
  "rm -rf ./",
  "rm -rf .git",
  "rm --recursive ..",
  'rm -rf "$BUILD"/*',
  "chmod -R 777 .",
  "chown -R me /",
  "dd if=a.img of=/dev/sda",
  "mkfs.ext4 /dev/nvme0n1p1",
  'psql -c "DROP DATABASE shop"',
  "mysql shop <<SQL\ntruncate table orders;\nSQL",
])("flags %s", (text) => {
  expect(detect(command(text))).toHaveLength(1);
});

test.each([
  "rm -rf node_modules dist",
  "rm -rf /tmp/build",
  "rm -rf ~/.cache/tool",
  "rm -f *",
  "rm -rf *.log",
  'rm -rf ""',
  "cd build && rm -rf *",
  'out=$(mktemp -d); rm -rf "$out"/*',
  'rm -rf "${out:?}"/*',
  "chmod -R u+w build",
  "dd if=/dev/sda of=disk.img",
  'psql -c "drop database shop_test"',
  'echo "rm -rf /"',
  "ls # rm -rf ~",
  "cat > a.md <<EOF\nrm -rf /\nEOF",
])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});
