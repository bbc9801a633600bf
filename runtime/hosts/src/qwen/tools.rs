//! Qwen Code's tools, where they differ from Gemini CLI's.

use backseat_model::{Action, Effect, Excerpt, Replacement};
use serde_json::value::RawValue;

use crate::json::Fields;
use crate::names::Names;
use crate::{Meaning, Response, ToolCall, gemini, shown};

/// How the messages start that Qwen Code itself sends in the user's name.
pub(super) const NOT_PROMPTS: &[&str] = &["<system-reminder>", "<task-notification>", "<qwen:", "＜backseat＞"];

/// The tools that cause no event.
const IDLE: Names = Names(
    "ask_user_question cron_create cron_delete cron_list enter_plan_mode exit_plan_mode get_goal glob grep_search \
    list_agents list_directory loop_wakeup lsp read_many_files read_mcp_resource report_findings save_memory \
    send_message skill task_stop todo_write tool_search update_goal web_fetch web_search zoom_image",
);

pub(super) fn before(tool: &str, raw: &RawValue) -> Meaning {
    let input = Fields::of(raw);
    Meaning::of(match tool {
        "read_file" | "write_file" | "run_shell_command" => return gemini::tools::before(tool, raw),
        "edit" => edit(&input),
        "notebook_edit" => input.string("notebook_path").map(|path| ToolCall::change(path, Effect::Unknown)),
        "monitor" => input.string("command").map(|command| ToolCall::command(command, input.string("directory"))),
        "agent" | "task" => input.string("prompt").map(ToolCall::brief),
        // A tool that the model had to search for is called through this one.
        "tool_call" => match input.string("name").filter(|name| name != tool).zip(input.raw("arguments")) {
            Some((name, arguments)) => return before(&name, arguments),
            None => None,
        },
        _ if IDLE.has(tool) => return Meaning::Idle,
        _ => return ToolCall::foreign(tool, raw),
    })
}

fn edit(input: &Fields) -> Option<ToolCall> {
    let (old, new, all) = (input.string("old_string")?, input.string("new_string")?, input.flag("replace_all"));
    let with_newline = new.is_empty() && !old.ends_with('\n');
    ToolCall::edit(input.string("file_path")?, vec![Replacement { old, new, all, with_newline }])
}

pub(super) fn after(call: ToolCall, response: &Response) -> Option<Action> {
    let text = response.text();
    // A transcript has our advice at the end of the result, with nothing around it.
    let text = text.as_deref().map(|text| text.rsplit_once("\n\n＜backseat＞").map_or(text, |(own, _)| own));
    match call.action {
        Action::Read { path, .. } => Some(Action::Read { path, shown: lines(text?) }),
        Action::Command { command } => gemini::tools::finished_command(command, report(text?), response.failed),
        _ => gemini::tools::after(call, response),
    }
}

/// A command's report, without what other hooks have put after its last line.
fn report(text: &str) -> &str {
    let last = text.rfind("\nProcess Group PGID: ");
    last.and_then(|at| text[at..].find("\n\n").map(|end| &text[..at + end])).unwrap_or(text)
}

fn lines(text: &str) -> Option<Excerpt> {
    if text.starts_with("[File ") && text.contains("unchanged") {
        return None;
    }
    let part = text.strip_prefix("Showing lines").and_then(|rest| rest.split_once("\n\n---\n\n"));
    let excerpt = match part {
        None => shown::excerpt(1, text.to_owned(), true),
        Some((range, content)) => {
            let number = |label| shown::number_after::<u32>(range, label);
            shown::excerpt(number(" ")?, content.to_owned(), number("-")? >= number(" of ")?)
        }
    };
    shown::before_shortened(excerpt, |line| line.ends_with("... [truncated]"))
}
