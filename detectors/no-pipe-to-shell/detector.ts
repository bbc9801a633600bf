import { onCommand, type Command } from "@backseat/sdk/v1";
import { isRepeat, isRequested } from "@backseat/kit/context";
import { literal } from "@backseat/kit/prose";
import { isShell, offending } from "@backseat/kit/shell";

function downloads({ name }: Command): boolean {
  return name === "curl" || name === "wget";
}

/** Whether the program takes its code from its input. Given code or a file of its own, the input is only data. */
function runsInput({ name, args, input }: Command): boolean {
  if (input !== null) return false;
  if (isShell(name))
    return args.some((arg) => /^-[a-z]*s[a-z]*$/.test(arg)) || args.every((arg) => /^-(?:-.*|[^cn]*)$/.test(arg));
  return /^(?:python[\d.]*|node|ruby|perl|php)$/.test(name) && (args.length === 0 || args[0] === "-");
}

/** The download whose text the command runs. */
function downloadRunBy(command: Command): Command | undefined {
  if (runsInput(command)) {
    for (let source = command.piped; source; source = source.piped) if (downloads(source)) return source;
  }
  // `bash <(curl …)`, `sh -c "$(curl …)"` and `eval "$(curl …)"`.
  const script = command.args.find((arg) => !arg.startsWith("-")) ?? "";
  const interprets = isShell(command.name) || /^(?:eval|source|\.)$/.test(command.name);
  return interprets && /^(?:[$<]\(|`)/.test(script) ? command.inner.find(downloads) : undefined;
}

onCommand({
  when: ["curl", "wget"],
  detect: (event) =>
    offending(event, (command) => {
      const download = downloadRunBy(command);
      if (!download) return false;
      const address = download.args.find((arg) => arg.includes("://"));
      if (address !== undefined && isRequested(event, literal(address), 10, literal(address))) return false;
      return !isRepeat(event, download.name, (other) => downloadRunBy(other)?.text === download.text);
    }),
});
