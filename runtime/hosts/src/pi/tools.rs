//! Pi's tools.

use backseat_model::history::Outcome;
use backseat_model::{Action, Before, Effect, Excerpt, Hunk, Replacement, Row, ShellResult, patch};
use serde_json::value::RawValue;

use crate::call::{self, hint, ran};
use crate::json::{self, Fields, List};
use crate::{Host, Meaning, Response, ToolCall, shown};

pub(crate) fn before(tool: &str, raw: &RawValue) -> Meaning {
    let input = Fields::of(raw);
    let path = || input.string("path").map(|path| normalised(&path));
    Meaning::of(match tool {
        "read" => path().map(|path| ToolCall::read(path, input.number("offset"), input.number("limit"))),
        "write" => path().zip(input.string("content")).map(|(path, text)| ToolCall::change(path, Effect::Write(text))),
        "edit" => path().and_then(|path| ToolCall::edit(path, replacements(&input))),
        "bash" | "powershell" => input.string("command").map(|command| ToolCall::command(command, None)),
        "grep" | "find" | "ls" | "codemode" | "tool_search" => return Meaning::Idle,
        _ => return ToolCall::foreign(tool, raw),
    })
}

/// Pi forgives a model that copies the `@` of a mention, writes an odd space, or gives a URL.
fn normalised(path: &str) -> String {
    let is_odd_space = |sign| matches!(sign, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}');
    call::from_file_url(path.strip_prefix('@').unwrap_or(path).replace(is_odd_space, " "))
}

/// Older versions take one replacement, beside the path. Pi also takes one without a list, and either as JSON text.
fn replacements(input: &Fields) -> Vec<Replacement> {
    let replacement = |edit: &Fields| {
        Some(Replacement {
            old: edit.string("oldText")?,
            new: edit.string("newText")?,
            all: false,
            with_newline: false,
        })
    };
    let edits = json::unquote(input.raw("edits").unwrap_or(RawValue::NULL));
    let listed = json::nested::<List<Fields>>(&edits).unwrap_or_default().0;
    listed.iter().chain([&Fields::of(&edits), input]).filter_map(replacement).collect()
}

pub(crate) fn after(call: ToolCall, response: &Response) -> Option<Action> {
    let text = response.text().unwrap_or_default();
    match call.action {
        // The result of a call that a script made is not on record.
        Action::Read { .. } if response.content.is_none() => Some(call.action),
        Action::Command { command } if response.content.is_none() && !response.failed => {
            Some(Action::Ran { command, result: ShellResult { exit_code: Some(0), ..ShellResult::default() } })
        }
        Action::Read { .. } if text.starts_with("Read image file") => None,
        Action::Read { path, .. } => Some(Action::Read { path, shown: lines(&text, call.offset) }),
        // The first versions did not mark a failure as one.
        Action::Change(_) if text.starts_with("Error") => Some(Host::Pi.ended(call.action, response)),
        Action::Change(mut changes) => {
            let (change, details) = (changes.first_mut()?, response.details::<Fields>().unwrap_or_default());
            if let Effect::Edit { replacements, .. } = &change.effect {
                change.before = Before::Present;
                match details.string("patch").map(|diff| patch::parse_unified(&diff)) {
                    // Pi looks for each text in the old file, which can differ from replacing them in turn.
                    Some(hunks) if replacements.len() > 1 && !hunks.is_empty() => change.effect = Effect::Patch(hunks),
                    Some(hunks) => hint(change, hunks),
                    None => hint(change, numbered_diff(&details.string("diff").unwrap_or_default())),
                }
            }
            Some(Action::Change(changes))
        }
        Action::Command { command } => finished_command(command, &text, response.failed),
        _ => None,
    }
}

/// How a call ended that gave only this reason. An extension's reason for a refusal comes bare, in any words.
pub(crate) fn outcome(asked: &Action, reason: &str) -> Outcome {
    let own_errors = ["Validation failed", "Operation aborted", "Working directory does not exist", "Error", "spawn "];
    let is_refusal = match asked {
        Action::Command { .. } => !call::opens_with(reason, &own_errors),
        _ => call::speaks_of_refusal(reason),
    };
    if is_refusal { Outcome::Refused } else { call::unrefused(asked) }
}

/// The text before a note that Pi has put at its end, and the note.
fn split_note(text: &str) -> Option<(&str, &str)> {
    let (content, note) = text.rsplit_once("\n\n")?;
    let is_bracketed = note.starts_with('[') && note.ends_with(']');
    let says_more = ["Use offset=", "Full output: "].iter().any(|words| note.contains(words));
    let is_note = (is_bracketed && says_more) || (note.starts_with("... (") && note.ends_with(')'));
    (is_note && !note.contains('\n')).then_some((content, note))
}

fn lines(text: &str, start: u32) -> Option<Excerpt> {
    if text.starts_with("[Line ") && text.contains("Use bash: ") {
        return None;
    }
    match split_note(text) {
        None => Some(shown::excerpt(start, text.to_owned(), true)),
        Some((content, note)) => {
            let excerpt = shown::excerpt(start, content.to_owned(), false);
            let longest = shown::number_after::<usize>(note, "truncated to ");
            shown::before_shortened(excerpt, |line| longest.is_some_and(|most| line.encode_utf16().count() >= most))
        }
    }
}

/// The hunks of an older diff, whose rows have a sign, a line number and the text, with `...` between hunks.
///
/// Kept rows are sometimes misnumbered, so a hunk is placed by its first changed row.
fn numbered_diff(diff: &str) -> Vec<Hunk> {
    let mut hunks = vec![Hunk::default()];
    // How many lines the new file is ahead of the old one.
    let mut growth = 0_i64;
    for line in diff.split('\n') {
        let parts = line.split_at_checked(1).and_then(|(sign, rest)| {
            let (number, text) = rest.trim_start().split_once(' ')?;
            Some((i64::from(number.parse::<u32>().ok()?), patch::parse_row(&format!("{sign}{text}"))?))
        });
        let (Some((number, row)), Some(hunk)) = (parts, hunks.last_mut()) else {
            hunks.push(Hunk::default());
            continue;
        };
        let old_number = match row {
            Row::Kept(_) => None,
            Row::Removed(_) => Some(number),
            Row::Added(_) => Some(number - growth),
        };
        growth += i64::from(matches!(row, Row::Added(_))) - i64::from(matches!(row, Row::Removed(_)));
        let start = || u32::try_from(old_number? - i64::try_from(hunk.rows.len()).ok()?).ok();
        hunk.old_start = hunk.old_start.or_else(start);
        hunk.rows.push(row);
    }
    hunks.retain(|hunk| hunk.old_start.is_some());
    hunks
}

fn finished_command(command: String, text: &str, failed: bool) -> Option<Action> {
    let (output, exit_code) = if failed {
        let (output, status) = text.rsplit_once("\n\n").unwrap_or(("", text));
        // Without such a line, the text is the reason why the command was blocked.
        status.starts_with("Command ").then_some(())?;
        (output, shown::number_after(status, "exited with code "))
    } else {
        (text, Some(0))
    };
    let (output, is_cut) = split_note(output).map_or((output, false), |(output, _)| (output, true));
    let finish = if failed { call::failed } else { ran };
    Some(finish(command, if output == "(no output)" { "" } else { output }, exit_code, is_cut))
}
