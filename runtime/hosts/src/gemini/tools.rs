//! Gemini CLI's tools.

use backseat_model::history::Outcome;
use backseat_model::{Action, Before, Effect, Excerpt, FileChange, Replacement, ShellResult};
use serde_json::value::RawValue;

use crate::call::{self, SOME_FAILURE, ran};
use crate::json::Fields;
use crate::names::Names;
use crate::{Meaning, Response, ToolCall, shown};

/// How the messages start that Gemini CLI itself sends in the user's name.
pub(crate) const NOT_PROMPTS: &[&str] =
    &["<session_context>", "<hook_context>", "<state_snapshot>", "This is the Gemini CLI. We are setting up"];

/// The tools that cause no event.
const IDLE: Names = Names(
    "activate_skill ask_user cli_help codebase_investigator complete_task enter_plan_mode \
    exit_plan_mode get_internal_docs glob google_web_search grep_search list_background_processes list_directory \
    list_mcp_resources read_background_output read_many_files read_mcp_resource save_memory search_file_content \
    update_topic web_fetch write_todos",
);

/// What starts the files that a prompt's `@` mentions bring in.
pub(super) const ATTACHMENTS: &str = "--- Content from referenced files ---";

/// A prompt without the files that its `@` mentions brought in.
pub(crate) fn without_attachments(text: &str) -> &str {
    text.split_once(ATTACHMENTS).map_or(text, |(typed, _)| typed.trim_end_matches('\n'))
}

pub(crate) fn before(tool: &str, raw: &RawValue) -> Meaning {
    let input = Fields::of(raw);
    let path = || input.string("file_path").or_else(|| input.string("absolute_path"));
    Meaning::of(match tool {
        "read_file" => path().map(|path| ToolCall::read(path, None, None)),
        "write_file" => {
            path().zip(input.string("content")).map(|(path, text)| ToolCall::change(path, Effect::Write(text)))
        }
        "replace" => path().and_then(|path| ToolCall::edit(path, vec![replacement(&input)?])),
        "run_shell_command" => {
            let folder = input.string("dir_path").or_else(|| input.string("directory"));
            input.string("command").map(|command| ToolCall::command(command, folder))
        }
        "invoke_agent" => input.string("prompt").map(ToolCall::brief),
        _ if IDLE.has(tool) || tool.starts_with("tracker_") => return Meaning::Idle,
        // Gemini CLI names MCP tools `mcp_SERVER_TOOL`, and itself splits that at the first underscore.
        _ => match tool.strip_prefix("mcp_").map_or_else(|| tool.split_once("__"), |rest| rest.split_once('_')) {
            Some((server, name)) if !server.is_empty() => ToolCall::mcp(server, name, raw),
            _ => return ToolCall::foreign(tool, raw),
        },
    })
}

fn replacement(input: &Fields) -> Option<Replacement> {
    let all = input.flag("allow_multiple") || input.number("expected_replacements").is_some_and(|count: u32| count > 1);
    Some(Replacement { old: input.string("old_string")?, new: input.string("new_string")?, all, with_newline: false })
}

pub(crate) fn after(call: ToolCall, response: &Response) -> Option<Action> {
    let text = response.text();
    // A transcript has what hooks added at the end of the result.
    let text = text.as_deref().map(|text| match text.rsplit_once("\n\n<hook_context>") {
        Some((own, added)) if added.ends_with("</hook_context>") => own,
        _ => text,
    });
    match call.action {
        Action::Read { path, .. } => {
            let not_text = ["Binary content of type ", "Cannot display content of binary file"];
            let text = text.filter(|text| !not_text.iter().any(|note| text.starts_with(note)))?;
            Some(Action::Read { path, shown: lines(text) })
        }
        Action::Change(mut changes) => {
            complete_change(changes.first_mut()?, &response.details().unwrap_or_default(), text.unwrap_or_default());
            Some(Action::Change(changes))
        }
        Action::Command { command } => finished_command(command, text?, response.failed),
        _ => None,
    }
}

/// How a call ended that gave only this reason.
pub(crate) fn outcome(asked: &Action, reason: &str) -> Outcome {
    let refusals = ["Tool execution blocked", "Tool execution denied", "Tool execution for ", "[Operation Cancelled]"];
    if call::opens_with(reason, &refusals) { Outcome::Refused } else { call::unrefused(asked) }
}

/// The user's answers to `ask_user`, which are numbered like its questions.
pub(super) fn answers(input: &Fields, output: &str) -> String {
    let answers = serde_json::from_str::<Fields>(output).unwrap_or_default().object("answers");
    let questions = input.objects("questions");
    let pair = |(place, asked): (usize, &Fields)| asked.string("question").zip(answers.string(&place.to_string()));
    crate::transcript::answers(questions.iter().enumerate().filter_map(pair))
}

/// The report that a subagent hands to `complete_task`.
pub(super) fn report(input: &Fields) -> String {
    let Some((_, report)) = input.0.first() else { return String::new() };
    let text = crate::json::nested(report).or_else(|| Fields::of(report).string("response"));
    text.unwrap_or_else(|| report.get().to_owned())
}

fn lines(text: &str) -> Option<Excerpt> {
    let cut = text.strip_prefix("\nIMPORTANT: The file content has been truncated.");
    let excerpt = match cut.map(|rest| rest.split_once("--- FILE CONTENT (truncated) ---\n")) {
        None if is_cut(text) => return None,
        None => shown::excerpt(1, text.to_owned(), true),
        Some(parts) => {
            let (note, content) = parts?;
            let range = note.split_once("Showing lines")?.1;
            let number = |label| shown::number_after::<u32>(range, label);
            shown::excerpt(number(" ")?, content.to_owned(), number("-")? >= number(" of ")?)
        }
    };
    shown::before_shortened(excerpt, |line| line.ends_with("... [truncated]"))
}

fn is_cut(text: &str) -> bool {
    ["Output too large.", "Tool output was too large", "<tool_output_masked>"].iter().any(|note| text.starts_with(note))
}

fn complete_change(change: &mut FileChange, display: &Fields, text: &str) {
    let created = display.flag("isNewFile")
        || ["Successfully created", "Created new file"].iter().any(|note| text.starts_with(note));
    change.before = match display.string("originalContent") {
        _ if created => Before::Absent,
        Some(original) => Before::Content(original),
        None => Before::Present,
    };
    // Gemini CLI corrects an edit that does not quite fit, so the result is not always what was asked for.
    if let Some(content) = display.string("newContent") {
        change.effect = Effect::Write(content);
    }
}

/// The labels of the lines that follow a command's output.
const TRAILERS: &[&str] = &["Error: ", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "];

pub(crate) fn finished_command(command: String, text: &str, failed: bool) -> Option<Action> {
    let inner = text.strip_prefix("<untrusted_context>\n").and_then(|rest| rest.rsplit_once("\n</untrusted_context>"));
    let report = inner.map_or(text, |(inner, _)| inner);
    let labelled = report.strip_prefix("Output: ").or_else(|| Some(report.split_once("\nOutput: ")?.1));
    let Some(mut output) = labelled else {
        let result = ShellResult::default();
        return (!failed).then(|| {
            if is_cut(text) { ran(command.clone(), text, None, true) } else { Action::Ran { command, result } }
        });
    };
    let (mut exit_code, mut failed) = (None, failed);
    // Only the oldest reports, which start with the command, always have an `Error:` line. Elsewhere it is output.
    let labels = if report.starts_with("Command: ") { TRAILERS } else { &TRAILERS[1..] };
    for label in labels.iter().rev() {
        if let Some((rest, value)) =
            output.rsplit_once('\n').and_then(|(rest, last)| Some((rest, last.strip_prefix(label)?)))
        {
            output = rest;
            match *label {
                "Exit Code: " => exit_code = value.parse().ok(),
                "Signal: " if !matches!(value, "(none)" | "0") => failed = true,
                _ => {}
            }
        }
    }
    let (output, truncated) = (Some(if output == "(empty)" { "" } else { output }.to_owned()), is_cut(text));
    let result = ShellResult {
        code_is_guess: failed && exit_code.is_none(),
        output,
        truncated,
        unindented: true,
        exit_code: exit_code.or(Some(if failed { SOME_FAILURE } else { 0 })),
        changes: Vec::new(),
    };
    Some(Action::Ran { command, result })
}
