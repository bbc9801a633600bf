import { onCommand } from "@wellactually/sdk/v5";
import { isShell, offending, type Command } from "@backseat/kit/shell";

function downloads({ name }: Command): boolean {
  return name === "curl" || name === "wget";
}

/** Whether the program takes its code from its input. Given code or a file of its own, the input is only data. */
function runsInput({ name, args, input }: Command): boolean {
  if (input !== undefined) return false;
  if (isShell(name))
    return args.some((arg) => /^-[a-z]*s[a-z]*$/.test(arg)) || args.every((arg) => /^-(?:-.*|[^cn]*)$/.test(arg));
  return /^(?:python[\d.]*|node|ruby|perl|php)$/.test(name) && (args.length === 0 || args[0] === "-");
}

function runsDownload(command: Command): boolean {
  if (runsInput(command)) {
    for (let source = command.piped; source; source = source.piped) if (downloads(source)) return true;
  }
  // `bash <(curl …)`, `sh -c "$(curl …)"` and `eval "$(curl …)"`.
  const script = command.args.find((arg) => !arg.startsWith("-")) ?? "";
  const interprets = isShell(command.name) || /^(?:eval|source|\.)$/.test(command.name);
  return interprets && /^(?:[$<]\(|`)/.test(script) && command.inner.some(downloads);
}

onCommand({ detect: (event) => offending(event, /curl|wget/, runsDownload) });
