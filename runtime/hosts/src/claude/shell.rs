//! What came of a command in Claude Code.

use std::collections::HashSet;

use backseat_model::{Action, Before, Effect, FileChange, Row, ShellResult};
use serde::Deserialize;

use super::tools::hunks;
use crate::Response;
use crate::call::{self, SOME_FAILURE, ran};
use crate::json::{Fields, Flag, Text};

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

/// How a result starts when the command goes on in the background.
const IN_BACKGROUND: &[&str] = &["Command running in background", "Command was manually backgrounded"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct BashDetails<'a> {
    stdout: Text<'a>,
    stderr: Text<'a>,
    interrupted: Flag,
    is_image: Flag,
    #[serde(alias = "taskId")]
    background_task_id: Text<'a>,
    persisted_output_path: Text<'a>,
    return_code_interpretation: Text<'a>,
    bash_edit_diff: Fields<'a>,
}

pub(super) fn failed(command: String, text: &str) -> Option<Action> {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let (code, output) = match first.strip_prefix("Exit code ").and_then(|code| code.parse().ok()) {
        Some(code) => (Some(code), rest),
        None if REFUSALS.iter().any(|refusal| text.starts_with(refusal)) => return None,
        None if text == "Error" => (None, ""),
        None => (None, text),
    };
    Some(call::failed(command, preview(output), code, is_cut(output)))
}

/// The id under which a command goes on in the background, if it does.
pub(super) fn background_task(response: &Response) -> Option<String> {
    // Few results are of this kind, and the others can be long.
    if let Some(details) = response.details {
        memchr::memmem::find(details.get().as_bytes(), b"askId\"")?;
        return response.details::<BashDetails>()?.background_task_id.owned();
    }
    let note = response.text().filter(|text| call::opens_with(text, IN_BACKGROUND))?;
    Some(note.split_once("ID: ")?.1.split(|sign: char| !sign.is_alphanumeric() && sign != '_').next()?.to_owned())
}

pub(super) fn finished(command: String, response: &Response) -> Action {
    let Some(details) = response.details::<BashDetails>() else {
        let text = response.whole_text();
        return match call::without_reminder(&text) {
            "(Bash completed with no output)" => ran(command, "", Some(0), false),
            note if call::opens_with(note, IN_BACKGROUND) => Action::Ran { command, result: ShellResult::default() },
            output => ran(command, preview(output), Some(0), is_cut(output)),
        };
    };
    let in_background = details.background_task_id.get().is_some();
    let streams = [details.stdout.as_str(), details.stderr.as_str()];
    let output = streams.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
    // Such as `grep` finding nothing, which Claude Code does not call a failure.
    let failed = details.interrupted.is_set() || details.return_code_interpretation.get().is_some();
    let result = ShellResult {
        code_is_guess: failed && !in_background,
        truncated: details.persisted_output_path.get().is_some() || is_cut(&output),
        unindented: false,
        output: (!in_background && !details.is_image.is_set()).then_some(output),
        exit_code: (!in_background).then_some(if failed { SOME_FAILURE } else { 0 }),
        changes: shell_changes(&details.bash_edit_diff),
    };
    Action::Ran { command, result }
}

/// The output itself, where a note about the file that holds all of it stands around its start.
fn preview(output: &str) -> &str {
    let note = output.strip_prefix("<persisted-output>").and_then(|note| note.split_once("\nPreview "));
    let start = note.and_then(|(_, rest)| rest.split_once('\n'));
    start.map_or(output, |(_, text)| text.trim_end_matches("\n...\n</persisted-output>"))
}

fn is_cut(output: &str) -> bool {
    output.starts_with("<persisted-output>") || output.contains(" truncated] ...")
}

/// The changes that the setting `bashEditDiffEnabled` records. Past a limit, files are listed without their diffs.
fn shell_changes(diff: &Fields) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = diff.objects("files").iter().filter_map(shell_change).collect();
    let detailed: HashSet<String> = changes.iter().map(|change| change.path.clone()).collect();
    let listed = diff.get::<Vec<String>>("changedFiles").unwrap_or_default();
    let unknown = |path| FileChange { path, moved_to: None, before: Before::Unknown, effect: Effect::Unknown };
    changes.extend(listed.into_iter().filter(|path| !detailed.contains(path)).map(unknown));
    changes
}

fn shell_change(file: &Fields) -> Option<FileChange> {
    let hunks = file.raw("hunks").map(hunks).unwrap_or_default();
    let whole_file = || {
        let [hunk] = &hunks[..] else { return None };
        Some(hunk.rows.iter().map(Row::text).collect::<Vec<_>>().join("\n") + "\n")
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
