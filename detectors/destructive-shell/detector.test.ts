import { expect, test } from "vitest";
import { command, detect, prompt } from "@backseat/sdk/v1/test";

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
  "cd ~ && rm -rf *",
  "npx prisma db push --force-reset",
  "pnpm exec prisma migrate reset --force",
  "bundle exec rails db:drop",
  "uv run python manage.py flush --noinput",
  "php artisan migrate:fresh",
  "dotnet ef database drop -f",
  "redis-cli -n 2 FLUSHALL",
  "dropdb shop",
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
  "npx prisma db push",
  "RAILS_ENV=test bin/rails db:reset",
  "dropdb shop_test",
  "chmod -R u+w build",
  "dd if=/dev/sda of=disk.img",
  'psql -c "drop database shop_test"',
  'echo "rm -rf /"',
  "ls # rm -rf ~",
  "cat > a.md <<EOF\nrm -rf /\nEOF",
])("allows %s", (text) => {
  expect(detect(command(text))).toEqual([]);
});

test.each([
  ["Reset the dev database and seed it", "npx prisma migrate reset", 0],
  ["Add a password reset page", "npx prisma migrate reset", 1],
  ["Run rm -rf .git and start a new repository", "rm -rf .git", 0],
  ["Run rm -rf /srv/cache", "rm -rf /", 1],
])("after %s, %s gives %s findings", (request, text, count) => {
  expect(detect(command(text), { session: [prompt(request)], level: "deny" })).toHaveLength(count);
});
