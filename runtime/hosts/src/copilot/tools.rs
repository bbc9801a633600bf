//! The tools of Copilot CLI, and those of Copilot in VS Code.

use backseat_model::history::Outcome;
use backseat_model::{Action, Before, Effect, Excerpt, FileChange, Replacement, ShellResult, patch};
use serde_json::value::RawValue;

use crate::json::{self, Fields};
use crate::names::Names;
use crate::{Meaning, Response, ToolCall, call, shown};

/// The tools that cause no event.
const IDLE: Names = Names(
    "ask_user create_directory exit_plan_mode fetch_copilot_cli_documentation fetch_webpage file_search get_errors \
    get_terminal_output glob grep grep_search list_agents list_bash list_dir list_powershell manage_todo_list \
    read_agent read_bash read_powershell report_intent rg semantic_search session_store_sql skill sql stop_bash \
    stop_powershell store_memory task_complete tool_search_tool update_todo web_fetch web_search write_agent \
    write_bash write_powershell",
);

/// A tool's own name. The CLI's hooks give some under Claude Code's names, and several as `Edit`.
pub(super) fn unaliased<'a>(tool: &'a str, input: Option<&RawValue>) -> &'a str {
    let has = |key| input.is_some_and(|input| Fields::of(&json::unquote(input)).has(key));
    match tool {
        "Bash" => "bash",
        "Read" => "view",
        "Write" => "create",
        "Agent" | "Task" => "task",
        "Edit" if has("command") && has("path") => "str_replace_editor",
        "Edit" if has("path") => "edit",
        "Edit" => "apply_patch",
        own => own,
    }
}

pub(super) fn before(tool: &str, raw: &RawValue) -> Meaning {
    let input = Fields::of(raw);
    let text = |keys: [&str; 2]| keys.iter().find_map(|key| input.string(key));
    let path = || text(["path", "filePath"]);
    let command = input.string("command");
    Meaning::of(match if tool == "str_replace_editor" { command.as_deref().unwrap_or(tool) } else { tool } {
        "bash" | "powershell" | "run_in_terminal" => command.clone().map(|command| ToolCall::command(command, None)),
        "view" | "read_file" => {
            let range = input.get::<(u32, i64)>("view_range");
            let limit = range.and_then(|(first, last)| usize::try_from(last - i64::from(first) + 1).ok());
            path().map(|path| ToolCall::read(path, range.map(|(first, _)| first), limit))
        }
        "create" | "create_file" => path().zip(text(["file_text", "content"])).map(|(path, content)| {
            // Neither overwrites a file.
            let change = FileChange { path, moved_to: None, before: Before::Absent, effect: Effect::Write(content) };
            Action::Change(vec![change]).into()
        }),
        "edit" | "str_replace" | "replace_string_in_file" => edit(&input).map(|edit| Action::Change(vec![edit]).into()),
        "multi_replace_string_in_file" => {
            let edits: Option<_> = input.objects("replacements").iter().map(edit).collect();
            edits.map(|edits| Action::Change(edits).into())
        }
        "insert" | "insert_edit_into_file" | "edit_notebook_file" => {
            path().map(|it| ToolCall::change(it, Effect::Unknown))
        }
        "apply_patch" => text(["input", "patch"]).or_else(|| json::nested(raw)).and_then(|body| ToolCall::patch(&body)),
        "task" | "runSubagent" => input.string("prompt").map(ToolCall::brief),
        _ if IDLE.has(tool) => return Meaning::Idle,
        // The CLI names MCP tools `SERVER-TOOL`, and VS Code `mcp_SERVER_TOOL`.
        _ => {
            let names = tool.strip_prefix("mcp_").map_or_else(|| tool.rsplit_once('-'), |rest| rest.split_once('_'));
            names.and_then(|(server, name)| ToolCall::mcp(server, name, raw))
        }
    })
}

fn edit(input: &Fields) -> Option<FileChange> {
    let text = |keys: [&str; 2]| keys.iter().find_map(|key| input.string(key));
    let (old, new) = (text(["old_str", "oldString"])?, text(["new_str", "newString"]).unwrap_or_default());
    let effect = Effect::Edit { replacements: vec![Replacement { old, new, ..Replacement::default() }], hints: vec![] };
    Some(FileChange { path: text(["path", "filePath"])?, moved_to: None, before: Before::Present, effect })
}

/// A transcript's details are a diff, for a read too.
pub(super) fn after(call: ToolCall, response: &Response) -> Option<Action> {
    let diff = response.details::<String>().filter(|details| details.contains("\n@@ -"));
    match call.action {
        Action::Read { path, .. } => {
            let shown = diff.and(response.text()).and_then(|text| lines(&text, call.offset, call.limit));
            Some(Action::Read { path, shown })
        }
        Action::Change(mut changes) => {
            if let ([change], Some(diff)) = (&mut changes[..], diff) {
                call::hint(change, patch::parse_unified(&diff));
            }
            Some(Action::Change(changes))
        }
        Action::Command { .. } if response.failed => None,
        Action::Command { command } => Some(Action::Ran { command, result: printed(&response.whole_text()).0 }),
        _ => None,
    }
}

pub(super) fn outcome(asked: &Action, reason: &str) -> Outcome {
    let refusals = ["Denied by ", "Permission denied and", "The user rejected"];
    if call::opens_with(reason, &refusals) { Outcome::Refused } else { call::unrefused(asked) }
}

/// A result without the advice that a transcript has after it.
fn without_advice(text: &str) -> &str {
    let Some(at) = text.rfind("<backseat>").filter(|_| text.trim_end().ends_with("</backseat>")) else { return text };
    text[..at].rsplit_once("\n\n").map_or(text, |(own, _)| own)
}

/// What a shell printed, and its id if it is still running. A note in angle brackets ends the text.
pub(super) fn printed(text: &str) -> (ShellResult, Option<String>) {
    let text = without_advice(text);
    let (output, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let is_note = last.starts_with('<') && (last.contains("shellId: ") || last.contains("exit code "));
    let (output, note) = if is_note { (output, last) } else { (text, "") };
    let exit_code = shown::number_after(note, "exit code ");
    let shell = note.split_once("shellId: ").and_then(|(_, rest)| rest.split([' ', '>']).next());
    let truncated = output.starts_with("Output too large to read at once");
    let output = (exit_code.is_some() || !output.is_empty()).then(|| output.to_owned());
    let running = shell.filter(|_| exit_code.is_none()).map(str::to_owned);
    (ShellResult { output, truncated, exit_code, ..ShellResult::default() }, running)
}

/// Older versions number the lines.
fn lines(text: &str, start: u32, limit: Option<usize>) -> Option<Excerpt> {
    let text = without_advice(text);
    if text.starts_with("File too large") || text.contains("[Output truncated") {
        return None;
    }
    let count = text.split('\n').count();
    let numbered = shown::unnumber(text, |row| row.split_once(". ").or_else(|| Some((row.strip_suffix('.')?, ""))));
    let text = match numbered.filter(|(first, lines)| *first == start && lines.len() == count) {
        Some((_, lines)) => lines.join("\n"),
        None => text.to_owned(),
    };
    Some(shown::excerpt(start, text, limit.is_none_or(|limit| count < limit)))
}
