import type { Command } from "@backseat/sdk/v1";

/** The words with which frameworks and clients empty a database. */
const RESET =
  /^(?:prisma (?:migrate reset|db push .*--force-reset)|(?:rails|rake) (?:.* )?db:(?:drop|reset|purge|truncate_all|migrate:reset)|(?:(?:python[\d.]* \S*)?manage\.py|django-admin) (?:flush|reset_db)|(?:php |sail )?artisan (?:migrate:(?:fresh|refresh|reset)|db:wipe)|(?:php \S*)?console doctrine:(?:database|schema):drop|supabase db reset|sequelize(?:-cli)? db:(?:drop|migrate:undo:all)|typeorm\S* (?:.* )?schema:drop|knex migrate:rollback .*--all|dotnet ef database drop|mix ecto\.(?:drop|reset)|(?:diesel|sqlx|cargo sqlx) (?:database|db) (?:drop|reset)|alembic downgrade base|flyway (?:.* )?clean|liquibase (?:.* )?drop-?all|dropdb|redis-cli (?:.* )?flush(?:all|db)|mongo(?:sh)? .*dropDatabase)\b/i;
const DROP = /(?:^|;)\s*(?:drop (?:database|schema|table)|truncate) (?![^;]*(?:test|te?mp))/im;

export function emptiesDatabase({ name, args, env, input, piped }: Command): boolean {
  if (/^(?:psql|mysql|mariadb)$/.test(name)) {
    const echoed = piped?.name === "echo" ? piped.args : [];
    return [...args, ...echoed, input ?? ""].some((sql) => DROP.test(sql));
  }
  if (!RESET.test([name, ...args].join(" ").slice(0, 500))) return false;
  return ![...args, ...env].some((word) => /(?<![a-z])(?:test|te?mp|scratch)|^--help$|^--dry-run$/i.test(word));
}
