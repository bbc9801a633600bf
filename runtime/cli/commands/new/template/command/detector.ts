import { type Command, commands, onCommand } from "@backseat/sdk/v1";

// Flags each command that runs this, with any further arguments and wherever it stands in a script.
const EXAMPLE = "{{example}}";

const isFlag = (arg = "") => arg.length > 1 && arg.startsWith("-");

/** `--force` is also there as `--force=yes`, and `-rf` as `-fr` or `-r -f`. */
function hasFlag(args: string[], flag: string): boolean {
  if (args.some((arg) => arg === flag || arg.startsWith(`${flag}=`))) return true;
  const letters = args.filter((arg) => /^-[a-z]{1,4}$/i.test(arg)).join("");
  return /^-[a-z]{1,4}$/i.test(flag) && flag.split("").every((letter) => letters.includes(letter));
}

/** The words are there in order, and only flags and their values come before the first. */
function hasWords(args: string[], words: string[]): boolean {
  let found = 0;
  for (const [at, arg] of args.entries()) {
    if (arg === words[found]) found++;
    else if (found === 0 && !isFlag(arg) && !isFlag(args[at - 1])) break;
  }
  return found === words.length;
}

function isLike(ran: Command, example: Command): boolean {
  const extras = (each: Command) => [each.name, ...each.wrappers, ...each.env, ...each.outputs].filter(Boolean);
  return (
    extras(example).every((extra) => extras(ran).includes(extra)) &&
    example.args.filter(isFlag).every((flag) => hasFlag(ran.args, flag)) &&
    hasWords(ran.args, example.args.filter((arg) => !isFlag(arg))) &&
    (example.piped === null || (ran.piped !== null && isLike(ran.piped, example.piped)))
  );
}

onCommand({
  when: ["{{trigger}}"],
  *detect({ command }) {
    const ran = commands(command);
    const found = commands(EXAMPLE).map((example) => ran.find((each) => isLike(each, example)));
    // A quote is one line of at most 300 characters.
    if (found.every(Boolean)) yield { match: found.at(-1)?.text.match(/^.{1,150}/u)?.[0] };
  },
});
