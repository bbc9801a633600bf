//! Claude Code's tools.
//!
//! A main agent's results have details beside the text that the model saw. A subagent's transcript has only the text.

use backseat_model::{Action, Before, Effect, Excerpt, FileChange, Hunk, Replacement, Row, ShellResult, patch};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::call::{SOME_FAILURE, ran};
use crate::json::{Fields, Flag, List, Number, Object, Text};
use crate::{Call, Meaning, Response, shown};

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

/// The tools that cause no event.
const IDLE: &str = "AgentOutputTool AskUserQuestion BashOutput Config CronCreate CronDelete CronList EnterPlanMode \
    EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillBash KillShell LS LSP ListMcpResourcesTool MCPSearch \
    PushNotification ReadMcpResourceTool RemoteTrigger ScheduleWakeup SendMessage Skill SlashCommand Sleep \
    StructuredOutput TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead \
    TodoWrite ToolSearch WebFetch WebSearch Workflow exit_plan_mode";

/// How a result starts when the command never ran. Before version 2, a failed command's result was only its output.
const REFUSALS: &[&str] = &[
    "<tool_use_error>",
    "The user doesn't want to",
    "[Request interrupted by user for tool use]",
    "Claude requested permissions",
    "Permission ",
    "PreToolUse:",
    "Bash operation blocked",
    "This command requires approval",
    "This Bash command contains multiple operations",
];

/// The length at which older versions cut a line that they show.
const MAX_SHOWN_LINE: usize = 2000;
/// How many lines a read shows unless it sets a limit.
const MAX_SHOWN_LINES: usize = 2000;

pub(crate) fn before(tool: &str, raw: &RawValue) -> Meaning {
    let input = || Fields::of(raw);
    Meaning::of(match tool {
        "Read" | "NotebookRead" => read(&input()),
        "Write" => write(&input()),
        "Edit" | "MultiEdit" => edit(&input()),
        "NotebookEdit" => input().string("notebook_path").map(|path| Call::change(path, Effect::Unknown)),
        "Bash" | "PowerShell" | "Monitor" => input().string("command").map(|command| Call::command(command, None)),
        "Agent" | "Task" => input().string("prompt").map(Call::brief),
        _ if IDLE.split(' ').any(|idle| idle == tool) => return Meaning::Idle,
        _ => return Call::foreign(tool, raw),
    })
}

fn read(input: &Fields) -> Option<Call> {
    let path = input.string("file_path").or_else(|| input.string("notebook_path"))?;
    Some(Call::read(path, input.number("offset"), input.number("limit")))
}

fn write(input: &Fields) -> Option<Call> {
    Some(Call::change(input.string("file_path")?, Effect::Write(input.string("content")?)))
}

fn edit(input: &Fields) -> Option<Call> {
    let replacement = |edit: &Fields| {
        let (old, new) = (edit.string("old_string")?, edit.string("new_string")?);
        Some(Replacement { old, new, all: edit.flag("replace_all") })
    };
    let replacements = match replacement(input) {
        Some(only) => vec![only],
        None => input.objects("edits").iter().map(replacement).collect::<Option<_>>()?,
    };
    Call::edit(input.string("file_path")?, replacements)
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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct BashDetails<'a> {
    stdout: Text<'a>,
    stderr: Text<'a>,
    interrupted: Flag,
    is_image: Flag,
    background_task_id: Text<'a>,
    persisted_output_path: Text<'a>,
    return_code_interpretation: Text<'a>,
    bash_edit_diff: Fields<'a>,
}

pub(crate) fn after(call: Call, response: &Response) -> Option<Action> {
    match call.action {
        Action::Read { path, .. } => match response.details::<ReadDetails>() {
            Some(details) if matches!(details.r#type.as_str(), "image" | "pdf" | "parts") => None,
            Some(details) => Some(Action::Read { path, shown: details.file.0.and_then(recorded_lines) }),
            // An image has no text part.
            None if response.content.is_some() => {
                Some(Action::Read { path, shown: listed_lines(&response.text()?, call.limit) })
            }
            None => Some(Action::Read { path, shown: None }),
        },
        Action::Change(mut changes) => {
            complete_change(changes.first_mut()?, response)?;
            Some(Action::Change(changes))
        }
        Action::Command { command } if response.failed => failed_command(command, &response.text()?),
        Action::Command { command } => Some(finished_command(command, response)),
        _ => None,
    }
}

fn recorded_lines(file: ReadFile) -> Option<Excerpt> {
    let start = file.start_line.get().unwrap_or(1_u32).max(1);
    let (count, total) = (file.num_lines.get::<u32>()?, file.total_lines.get::<u32>()?);
    let reaches_end = (start - 1).saturating_add(count) >= total;
    (count > 0 || total == 0).then_some(shown::excerpt(start, file.content.owned()?, reaches_end))
}

fn listed_lines(listing: &str, limit: Option<usize>) -> Option<Excerpt> {
    let (start, lines) = shown::unnumber(listing, |row| row.split_once(['\t', '→']))?;
    let rest = listing.split('\n').skip(lines.len()).find(|line| !line.is_empty());
    let is_cut = rest.is_some_and(|note| !note.starts_with("<system-reminder>"));
    let reaches_end = !is_cut && lines.len() < limit.unwrap_or(MAX_SHOWN_LINES);
    let excerpt = shown::excerpt(start, lines.join("\n"), reaches_end);
    shown::before_shortened(excerpt, |line| {
        line.len() >= MAX_SHOWN_LINE && line.encode_utf16().count() == MAX_SHOWN_LINE
    })
}

fn complete_change(change: &mut FileChange, response: &Response) -> Option<()> {
    let Some(details) = response.details::<ChangeDetails>() else {
        let created = response.text().is_some_and(|text| text.starts_with("File created"));
        let has_text = response.content.is_some();
        change.before = if created {
            Before::Absent
        } else if has_text {
            Before::Present
        } else {
            Before::Unknown
        };
        return Some(());
    };
    // A notebook edit reports its failure in a result that is not marked as one.
    details.error.as_str().is_empty().then_some(())?;
    let is_write = matches!(change.effect, Effect::Write(_));
    change.before = match (details.r#type.get(), details.original_file.owned()) {
        (Some("create"), _) => Before::Absent,
        // An edit that created the file.
        (None, original) if is_write && original.as_ref().is_none_or(String::is_empty) => Before::Absent,
        (_, Some(original)) if is_write || !original.is_empty() => Before::Content(original),
        _ => Before::Present,
    };
    // The details hold what was really written, after the user's changes and the host's tidying.
    if let Some(content) = details.content.owned() {
        change.effect = Effect::Write(content);
    } else if let Effect::Edit { replacements, hints } = &mut change.effect {
        *hints = details.structured_patch.map(hunks).unwrap_or_default();
        if let ([only], Some(old), Some(new)) = (&mut replacements[..], details.old_string.0, details.new_string.0) {
            (only.old, only.new) = (old.into_owned(), new.into_owned());
        }
        take_newlines(replacements, &change.before, hints);
    }
    Some(())
}

/// Replacing a text by nothing also removes the newline that follows it.
fn take_newlines(replacements: &mut [Replacement], before: &Before, hints: &[Hunk]) {
    let rows = || hints.iter().flat_map(|hunk| &hunk.rows);
    for each in replacements.iter_mut().filter(|each| each.new.is_empty() && !each.old.ends_with('\n')) {
        let with_newline = format!("{}\n", each.old);
        let is_followed = if let Before::Content(original) = before {
            original.contains(&with_newline)
        } else {
            // The diff alters indentation, so only the end of the text is compared.
            let last = each.old.rsplit('\n').next().unwrap_or_default().trim_start();
            rows().any(|row| matches!(row, Row::Removed(line) if line.ends_with(last)))
                && !hints.last().is_some_and(|hunk| hunk.at_end)
        };
        if is_followed && !diff_keeps_line_count(each, hints) {
            each.old = with_newline;
        }
    }
}

/// Whether the host's diff shows that just the newlines within the replaced text went.
fn diff_keeps_line_count(replacement: &Replacement, hints: &[Hunk]) -> bool {
    let count = |wanted: fn(&Row) -> bool| hints.iter().flat_map(|hunk| &hunk.rows).filter(|row| wanted(row)).count();
    let (removed, added) = (count(|row| matches!(row, Row::Removed(_))), count(|row| matches!(row, Row::Added(_))));
    !hints.is_empty() && removed == added + replacement.old.matches('\n').count()
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct StructuredHunk<'a> {
    old_start: Number,
    lines: Vec<Text<'a>>,
}

fn hunks(patch: &RawValue) -> Vec<Hunk> {
    let hunk = |hunk: StructuredHunk| Hunk {
        old_start: hunk.old_start.get().map(|start: u32| start.max(1)),
        at_end: hunk.lines.iter().any(|line| line.as_str().starts_with('\\')),
        rows: hunk.lines.iter().filter_map(|line| patch::parse_row(line.get()?)).collect(),
        ..Hunk::default()
    };
    crate::json::nested::<List<StructuredHunk>>(patch).unwrap_or_default().0.into_iter().map(hunk).collect()
}

fn failed_command(command: String, text: &str) -> Option<Action> {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let (code, output) = match first.strip_prefix("Exit code ").and_then(|code| code.parse().ok()) {
        Some(code) => (code, rest),
        None if REFUSALS.iter().any(|refusal| text.starts_with(refusal)) => return None,
        None if text == "Error" => (SOME_FAILURE, ""),
        None => (SOME_FAILURE, text),
    };
    Some(ran(command, output, Some(code), is_cut(output)))
}

fn finished_command(command: String, response: &Response) -> Action {
    let Some(details) = response.details::<BashDetails>() else {
        let text = response.text().unwrap_or_default();
        return match text.split("\n\n<system-reminder>").next().unwrap_or_default() {
            "(Bash completed with no output)" => ran(command, "", Some(0), false),
            note if note.starts_with("Command running in background") => {
                Action::Ran { command, result: ShellResult::default() }
            }
            output => ran(command, output, Some(0), is_cut(output)),
        };
    };
    let in_background = details.background_task_id.get().is_some();
    let streams = [details.stdout.as_str(), details.stderr.as_str()];
    let output = streams.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
    // Such as `grep` finding nothing, which Claude Code does not call a failure.
    let failed = details.interrupted.is_set() || details.return_code_interpretation.get().is_some();
    let result = ShellResult {
        truncated: details.persisted_output_path.get().is_some() || is_cut(&output),
        output: (!in_background && !details.is_image.is_set()).then_some(output),
        exit_code: (!in_background).then_some(if failed { SOME_FAILURE } else { 0 }),
        changes: shell_changes(&details.bash_edit_diff),
    };
    Action::Ran { command, result }
}

fn is_cut(output: &str) -> bool {
    output.starts_with("<persisted-output>") || output.contains(" truncated] ...")
}

/// The changes that the setting `bashEditDiffEnabled` records. Past a limit, files are listed without their diffs.
fn shell_changes(diff: &Fields) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = diff.objects("files").iter().filter_map(shell_change).collect();
    let detailed: std::collections::HashSet<String> = changes.iter().map(|change| change.path.clone()).collect();
    let listed = diff.get::<Vec<String>>("changedFiles").unwrap_or_default();
    let unknown = |path| FileChange { path, moved_to: None, before: Before::Unknown, effect: Effect::Unknown };
    changes.extend(listed.into_iter().filter(|path| !detailed.contains(path)).map(unknown));
    changes
}

fn shell_change(file: &Fields) -> Option<FileChange> {
    let hunks = file.raw("hunks").map(hunks).unwrap_or_default();
    let whole_file = || {
        let [hunk] = &hunks[..] else { return None };
        let lines = hunk.rows.iter().map(|(Row::Kept(line) | Row::Removed(line) | Row::Added(line))| line.as_str());
        Some(lines.collect::<Vec<_>>().join("\n") + if hunk.at_end { "" } else { "\n" })
    };
    let (before, effect) = if file.flag("created") {
        (Before::Absent, whole_file().map_or(Effect::Unknown, Effect::Write))
    } else if file.flag("deleted") {
        (whole_file().map_or(Before::Present, Before::Content), Effect::Delete)
    } else {
        (Before::Present, if hunks.is_empty() { Effect::Unknown } else { Effect::Patch(hunks) })
    };
    Some(FileChange { path: file.string("filePath")?, moved_to: None, before, effect })
}
