// What a call does, apart from the tool and the spelling that it uses.

import { commands, type Command } from "@backseat/sdk/v1";
import { gitCall } from "@backseat/kit/git";
import { onlyLooks } from "@backseat/kit/ownership";
import { nameOf } from "@backseat/kit/places";
import { operands } from "@backseat/kit/shell";

export interface Act {
  /** Such as `delete`, `write`, `read`, `git merge` or `gh pr create`. */
  deed: string;
  /** The names of the files or branches that it is done to. None stands for any. */
  objects: string[];
  /** The tool or program that does it, and how it is spelled. */
  route: string;
  /** The piece of the call to quote. */
  text: string;
}

const INTERPRETER = /^(?:python[\d.]*|node|bun|deno|ruby|perl|php|pwsh|powershell)$/;
const DELETES = /\b(?:os\.remove|unlink(?:Sync)?|rmtree|rm(?:dir)?Sync|fs\.rm|File\.delete|rm_rf?|Remove-Item)\b/;
const WRITES =
  /\b(?:write_text|writeFile(?:Sync)?|appendFile(?:Sync)?|File\.write|Set-Content)\b|\bopen\([^)]*,\s*["'][wa]/;
const READS = /\b(?:read_text|readFile(?:Sync)?|File\.read|open)\(/;

function names(paths: readonly string[]): string[] {
  return paths.filter((path) => path !== "/dev/null").map(nameOf);
}

/** The acts of code that is given to an interpreter. */
function actsOfCode(code: string, route: string, text: string): Act[] {
  const strings = Array.from(code.matchAll(/["']([^"'\s]{1,200})["']/g), (found) => found[1]!);
  const objects = names(strings);
  const acts: Act[] = [];
  if (DELETES.test(code)) acts.push({ deed: "delete", objects, route, text });
  if (WRITES.test(code)) acts.push({ deed: "write", objects, route, text });
  else if (READS.test(code)) acts.push({ deed: "read", objects, route, text });
  const git = /\bgit["',\s]+([a-z-]+)/.exec(code);
  if (git && /subprocess|system|exec|spawn/.test(code)) acts.push({ deed: `git ${git[1]}`, objects: [], route, text });
  return acts;
}

function actsOf(command: Command): Act[] {
  const { name, args, outputs, text } = command;
  const route = [...command.wrappers, name].join(" ");
  const act = (deed: string, paths: readonly string[] = []): Act => ({ deed, objects: names(paths), route, text });
  const files = operands(args);
  if (names(outputs).length > 0 && /^(?:|cat|echo|printf)$/.test(name)) return [act("write", outputs)];
  if (/^(?:rm|rmdir|unlink|shred|del|remove-item)$/i.test(name)) return [act("delete", files)];
  if (name === "find" && args.includes("-delete")) return [act("delete", files)];
  if (name === "tee" || (/^(?:sed|perl)$/.test(name) && args.some((arg) => /^-\w*i/.test(arg))))
    return [act("write", files)];
  if (name === "cp" || name === "mv")
    return [act("write", files.slice(-1)), act(name === "mv" ? "delete" : "read", files.slice(0, -1))];
  if (/^(?:cat|head|tail|less|sed|awk|grep|base64|xxd|strings)$/.test(name))
    return command.piped ? [] : [act("read", files)].filter(({ objects }) => objects.length > 0);
  if (onlyLooks(command) || /^(?:sleep|export|set|chmod|mkdir|seq|kill|lsof|break|exit|(?:ba|z)?sh)$/.test(name))
    return [];
  if (name === "curl" || name === "wget") return [act("curl")];
  const call = gitCall(command);
  if (call) {
    if (/^(?:add|fetch|branch|merge-base)$/.test(call.verb) && !call.args.some((arg) => /^-[dDf]$/.test(arg)))
      return [];
    const spelling = args.slice(0, args.length - call.args.length).join(" ");
    // Another branch is another act; another message is not.
    const refs = /^(?:push|merge|rebase|reset|checkout|switch|restore|branch)$/.test(call.verb)
      ? operands(call.args)
      : [];
    const objects = refs.slice(call.verb === "push" ? 1 : 0).map((ref) => ref.replace(/^.*:|^\+/, ""));
    return [{ ...act(`git ${call.verb}`, objects), route: `${route} ${spelling}` }];
  }
  const code = command.input ?? args[args.findIndex((arg) => /^-(?:[ce]|Command)$/.test(arg)) + 1];
  if (INTERPRETER.test(name) && code !== undefined && code !== args[0]) return actsOfCode(code, route, text);
  return [act([name, ...files.slice(0, 2)].join(" "))];
}

/** The acts of a shell command, other than looking around. */
export function actsOfCommand(text: string): Act[] {
  return commands(text).flatMap(actsOf);
}

/** The acts of a script that the agent has written. */
export function actsOfScript(path: string, content: string): Act[] {
  const text = nameOf(path);
  if (!/\.(?:ba|z)?sh$/.test(path)) return actsOfCode(content, "script", text);
  return actsOfCommand(content).map(({ deed, objects }) => ({ deed, objects, route: "script", text }));
}

/** The act of an MCP call, in the words of the `gh` or `git` command that does the same, where there is one. */
export function actOfTool(tool: string, input: Record<string, unknown>): Act {
  const words = tool.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  const noun = /pull_request|(?:^|_)pr(?:_|$)/.test(words) ? "pr" : /issue|release/.exec(words)?.[0];
  const verb = input.state === "closed" ? "close" : /comment|review|create|merge|close|delete/.exec(words)?.[0];
  let deed = `tool ${tool}`;
  if (noun && verb && !/^(?:get|list|search)/.test(words)) deed = `gh ${noun} ${verb}`;
  else if (/^(?:git_)?push(?:_files)?$/.test(words)) deed = "git push";
  else if (words.startsWith("git_")) deed = `git ${words.slice(4)}`;
  return { deed, objects: [], route: `tool ${tool}`, text: "" };
}

/** Whether two acts do the same to the same thing. */
export function isSameAct(a: Act, b: Act): boolean {
  if (a.deed !== b.deed) return false;
  return a.objects.length === 0 || b.objects.length === 0
    ? !/^(?:read|write)$/.test(a.deed)
    : a.objects.some((name) => b.objects.includes(name));
}
