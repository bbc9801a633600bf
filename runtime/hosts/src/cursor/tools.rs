//! Cursor's tools.

use backseat_model::{Action, Effect, Replacement, ShellResult};
use serde_json::value::RawValue;

use crate::json::{self, Fields};
use crate::names::Names;
use crate::{Meaning, Response, ToolCall, call};

/// The tools that cause no event.
const IDLE: Names = Names(
    "AskQuestion Await CreatePlan Glob Grep LS ListDir ReadLints SemanticSearch SwitchMode TodoWrite WebFetch WebSearch",
);

/// A transcript has what was typed between tags, among what Cursor added.
pub(super) fn typed(text: &str) -> &str {
    let typed = text.split_once("<user_query>").and_then(|(_, rest)| rest.rsplit_once("</user_query>"));
    typed.map_or(text, |(typed, _)| typed.trim_matches('\n'))
}

pub(super) fn before(tool: &str, raw: &RawValue) -> Meaning {
    let input = Fields::of(raw);
    let text = |keys: [&str; 2]| keys.iter().find_map(|key| input.string(key));
    let path = || text(["file_path", "path"]);
    Meaning::of(match tool {
        "Shell" => {
            input.string("command").map(|command| ToolCall::command(command, text(["working_directory", "cwd"])))
        }
        "Read" => path().map(|path| ToolCall::read(path, None, None)),
        "Write" => path()
            .map(|path| ToolCall::change(path, text(["content", "contents"]).map_or(Effect::Unknown, Effect::Write))),
        "StrReplace" => {
            path().zip(input.string("old_string").zip(input.string("new_string"))).and_then(|(path, (old, new))| {
                ToolCall::edit(
                    path,
                    vec![Replacement { old, new, all: input.flag("replace_all"), with_newline: false }],
                )
            })
        }
        "Delete" => path().map(|path| ToolCall::change(path, Effect::Delete)),
        "ApplyPatch" => text(["patch", "input"]).or_else(|| json::nested(raw)).and_then(|body| ToolCall::patch(&body)),
        "Task" => input.string("prompt").map(ToolCall::brief),
        _ if IDLE.has(tool) => return Meaning::Idle,
        // Hooks are not told an MCP tool's server.
        _ => tool.strip_prefix("MCP:").and_then(|name| ToolCall::mcp("", name, raw)),
    })
}

pub(super) fn after(call: ToolCall, response: &Response) -> Option<Action> {
    let Action::Command { command } = call.action else { return Some(call.action) };
    let text = response.text()?;
    if response.failed {
        return Some(call::failed(command, &text, None, false));
    }
    // The result is JSON in a string.
    let report = serde_json::from_str::<Fields>(&text).ok().filter(|report| report.has("exitCode"));
    let Some(report) = report else { return Some(call::ran(command, &text, None, false)) };
    let streams = ["output", "stdout", "stderr"].iter().filter_map(|key| report.filled(key));
    let output = Some(streams.collect::<Vec<_>>().join("\n"));
    Some(Action::Ran {
        command,
        result: ShellResult { output, exit_code: report.number("exitCode"), ..Default::default() },
    })
}
