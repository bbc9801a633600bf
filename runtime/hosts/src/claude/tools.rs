//! Claude Code's tools.
//!
//! A main agent's results have details beside the text that the model saw. A subagent's transcript has only the text.

use backseat_model::history::{Outcome, Speaker};
use backseat_model::{Action, Before, Effect, Excerpt, FileChange, Hunk, Replacement, patch};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::shell;
use crate::json::{Fields, List, Number, Object, Text};
use crate::names::Names;
use crate::{Meaning, Response, ToolCall, call, shown};

/// How the messages start that Claude Code itself sends in the user's name.
pub(crate) const NOT_PROMPTS: &[&str] = &[
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<task-notification>",
    "<system-reminder>",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<ide_opened_file>",
    "<ide_selection>",
    "<user-memory-input>",
    "<user-prompt-submit-hook>",
    "[Request interrupted by user",
];

/// How the reason starts when the user, a permission rule or a hook has refused a call.
const REFUSALS: &[&str] = &[
    "The user doesn't want to",
    "[Request interrupted by user for tool use]",
    "Claude requested permissions",
    "Permission to ",
    "Permission for this",
    "PreToolUse:",
    "Hook PreToolUse:",
    "Blocked: ",
    "This command requires approval",
    "This Bash command contains multiple operations",
];
/// What the first line of the other refusals holds.
const REFUSAL_WORDS: &[&str] = &["operation blocked by hook", "denied by your permission settings"];

/// The tools that cause no event.
const IDLE: Names = Names(
    "AgentOutputTool AskUserQuestion BashOutput Config CronCreate CronDelete CronList EnterPlanMode \
    EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillBash KillShell LS LSP ListMcpResourcesTool MCPSearch \
    PushNotification ReadMcpResourceTool RemoteTrigger ReportFindings ScheduleWakeup SendMessage Skill SlashCommand Sleep \
    StructuredOutput TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead \
    TodoWrite ToolSearch WebFetch WebSearch Workflow exit_plan_mode",
);

/// The length at which older versions cut a line that they show.
const MAX_SHOWN_LINE: usize = 2000;
/// How many lines older versions show of a long file.
const MAX_SHOWN_LINES: usize = 2000;

/// Who wrote a prompt in a thread whose prompts are `usually` that speaker's.
pub(crate) fn speaker(prompt: &str, usually: Speaker) -> Speaker {
    let agents = ["<teammate-message", "<cross-session-message", "<agent-message"];
    if call::opens_with(prompt.trim_start(), &agents) { Speaker::Agent } else { usually }
}

pub(crate) fn before(tool: &str, raw: &RawValue) -> Meaning {
    let input = || Fields::of(raw);
    Meaning::of(match tool {
        "Read" | "NotebookRead" => read(&input()),
        "Write" => write(&input()),
        "Edit" | "MultiEdit" => edit(&input()),
        "NotebookEdit" => input().string("notebook_path").map(|path| ToolCall::change(path, Effect::Unknown)),
        "Bash" | "PowerShell" | "Monitor" => input().string("command").map(|command| ToolCall::command(command, None)),
        "Agent" | "Task" => input().string("prompt").map(ToolCall::brief),
        _ if IDLE.has(tool) => return Meaning::Idle,
        _ => return ToolCall::foreign(tool, raw),
    })
}

fn read(input: &Fields) -> Option<ToolCall> {
    let path = input.string("file_path").or_else(|| input.string("notebook_path"))?;
    Some(ToolCall::read(path, input.number("offset"), input.number("limit")))
}

fn write(input: &Fields) -> Option<ToolCall> {
    Some(ToolCall::change(input.string("file_path")?, Effect::Write(input.string("content")?)))
}

fn edit(input: &Fields) -> Option<ToolCall> {
    let replacement =
        |edit: &Fields| Some(replace(edit.string("old_string")?, edit.string("new_string")?, edit.flag("replace_all")));
    let replacements = match replacement(input) {
        Some(only) => vec![only],
        None => input.objects("edits").iter().map(replacement).collect::<Option<_>>()?,
    };
    ToolCall::edit(input.string("file_path")?, replacements)
}

/// Claude Code takes a text that is replaced by nothing to mean its line.
fn replace(old: String, new: String, all: bool) -> Replacement {
    Replacement { with_newline: new.is_empty() && !old.ends_with('\n'), old, new, all }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ReadDetails<'a> {
    r#type: Text<'a>,
    file: Object<ReadFile<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ReadFile<'a> {
    content: Text<'a>,
    start_line: Number,
    num_lines: Number,
    total_lines: Number,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ChangeDetails<'a> {
    r#type: Text<'a>,
    #[serde(alias = "updated_file")]
    content: Text<'a>,
    #[serde(alias = "originalFileContents", alias = "original_file")]
    original_file: Text<'a>,
    old_string: Text<'a>,
    new_string: Text<'a>,
    structured_patch: Option<&'a RawValue>,
    error: Text<'a>,
}

pub(crate) fn after(call: ToolCall, response: &Response) -> Option<Action> {
    match call.action {
        Action::Read { path, .. } => match response.details::<ReadDetails>() {
            Some(details) if matches!(details.r#type.as_str(), "image" | "pdf" | "parts") => None,
            Some(details) => Some(Action::Read { path, shown: details.file.0.and_then(recorded_lines) }),
            // An image has no text part.
            None if response.content.is_some() => {
                response.text()?;
                Some(Action::Read { path, shown: listed_lines(&response.whole_text(), call.limit) })
            }
            None => Some(Action::Read { path, shown: None }),
        },
        Action::Change(mut changes) => {
            let failure = complete_change(changes.first_mut()?, response).err();
            let change = Action::Change(changes);
            Some(if let Some(reason) = failure { call::ended(change, Outcome::Failed, &reason) } else { change })
        }
        Action::Command { command } if response.failed => {
            response.content.and_then(|_| shell::failed(command, &response.whole_text()))
        }
        Action::Command { command } => Some(shell::finished(command, response)),
        _ => None,
    }
}

/// How a call ended that gave only this reason.
pub(crate) fn outcome(asked: &Action, reason: &str) -> Outcome {
    let reason = reason.strip_prefix("<tool_use_error>").unwrap_or(reason);
    let first_line = reason.lines().next().unwrap_or_default();
    let is_refusal = call::opens_with(reason, REFUSALS) || REFUSAL_WORDS.iter().any(|words| first_line.contains(words));
    if is_refusal { Outcome::Refused } else { call::unrefused(asked) }
}

fn recorded_lines(file: ReadFile) -> Option<Excerpt> {
    let start = file.start_line.get().unwrap_or(1_u32).max(1);
    let (count, total) = (file.num_lines.get::<u32>()?, file.total_lines.get::<u32>()?);
    let reaches_end = (start - 1).saturating_add(count) >= total;
    (count > 0 || total == 0).then_some(shown::excerpt(start, file.content.owned()?, reaches_end))
}

fn listed_lines(listing: &str, limit: Option<usize>) -> Option<Excerpt> {
    if listing.starts_with("<system-reminder>Warning: the file exists but the contents are empty") {
        return Some(shown::excerpt(1, String::new(), true));
    }
    let (start, lines) = shown::unnumber(listing, |row| row.split_once(['\t', '→']))?;
    let rest = listing.split('\n').skip(lines.len()).find(|line| !line.is_empty());
    let is_cut = rest.is_some_and(|note| !note.starts_with("<system-reminder>"));
    let reaches_end = !is_cut && lines.len() != limit.unwrap_or(MAX_SHOWN_LINES);
    let excerpt = shown::excerpt(start, lines.join("\n"), reaches_end);
    shown::before_shortened(excerpt, |line| {
        line.len() >= MAX_SHOWN_LINE && line.encode_utf16().count() == MAX_SHOWN_LINE
    })
}

fn complete_change(change: &mut FileChange, response: &Response) -> Result<(), String> {
    let Some(details) = response.details::<ChangeDetails>() else {
        let text = response.text().unwrap_or_default();
        if text.starts_with("File created") {
            change.before = Before::Absent;
        } else if !text.is_empty() && change.before == Before::Unknown {
            change.before = Before::Present;
        }
        return Ok(());
    };
    // A notebook edit reports its failure in a result that is not marked as one.
    if let Some(error) = details.error.owned().filter(|error| !error.is_empty()) {
        return Err(error);
    }
    let is_write = matches!(change.effect, Effect::Write(_));
    change.before = match (details.r#type.get(), details.original_file.owned()) {
        (Some("create"), _) => Before::Absent,
        // An edit that created the file.
        (None, original) if change.before == Before::Absent && original.as_ref().is_none_or(String::is_empty) => {
            Before::Absent
        }
        (_, Some(original)) if is_write || !original.is_empty() => Before::Content(original),
        (_, None) if is_write => {
            let diff = details.structured_patch.map(hunks).filter(|diff| !diff.is_empty());
            diff.map_or(Before::Present, Before::Diffed)
        }
        _ => Before::Present,
    };
    // The details hold what was really written, after the user's changes and the host's tidying.
    if let Some(content) = details.content.owned() {
        change.effect = Effect::Write(content);
    } else if let Effect::Edit { replacements, hints } = &mut change.effect {
        *hints = details.structured_patch.map(hunks).unwrap_or_default();
        if let ([only], Some(old), Some(new)) = (&mut replacements[..], details.old_string.0, details.new_string.0) {
            *only = replace(old.into_owned(), new.into_owned(), only.all);
        }
    }
    Ok(())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct StructuredHunk<'a> {
    old_start: Number,
    lines: Vec<Text<'a>>,
}

/// The hunks of a `structuredPatch`.
pub(super) fn hunks(patch: &RawValue) -> Vec<Hunk> {
    let hunk = |hunk: StructuredHunk| Hunk {
        old_start: hunk.old_start.get().map(|start: u32| start.max(1)),
        at_end: hunk.lines.iter().any(|line| line.as_str().starts_with('\\')),
        rows: hunk.lines.iter().filter_map(|line| patch::parse_row(line.get()?)).collect(),
        ..Hunk::default()
    };
    crate::json::nested::<List<StructuredHunk>>(patch).unwrap_or_default().0.into_iter().map(hunk).collect()
}
