//! `OpenCode`'s tools.

use backseat_model::history::Outcome;
use backseat_model::{Action, Before, Effect, Excerpt, Replacement, ShellResult, patch};
use serde_json::value::RawValue;

use crate::call::{self, hint, ran};
use crate::json::Fields;
use crate::names::Names;
use crate::{Meaning, Response, ToolCall, shown};

/// The tools that cause no event.
const IDLE: Names = Names(
    "batch codesearch execute glob grep invalid list ls lsp plan_enter plan_exit question skill todoread \
    todowrite webfetch websearch",
);

pub(crate) fn before(tool: &str, raw: &RawValue) -> Meaning {
    let input = Fields::of(raw);
    let path = || input.string("filePath").or_else(|| input.string("path"));
    Meaning::of(match tool {
        "read" => path().map(|path| ToolCall::read(path, None, None)),
        "write" => path().zip(input.string("content")).map(|(path, text)| ToolCall::change(path, Effect::Write(text))),
        "edit" | "multiedit" => path().and_then(|path| ToolCall::edit(path, replacements(&input))),
        "apply_patch" | "patch" => {
            input.string("patchText").and_then(|body| ToolCall::patch(&super::patch::heeded(&body)))
        }
        "bash" | "shell" => input.string("command").map(|command| ToolCall::command(command, input.string("workdir"))),
        "task" | "subagent" => input.string("prompt").map(ToolCall::brief),
        _ if IDLE.has(tool) => return Meaning::Idle,
        // An MCP tool is named `SERVER_TOOL`, and nothing says where a server's own underscores end.
        _ => tool.split_once('_').and_then(|(server, name)| ToolCall::mcp(server, name, raw)),
    })
}

fn replacements(input: &Fields) -> Vec<Replacement> {
    let replacement = |edit: &Fields| {
        Some(Replacement {
            old: edit.string("oldString")?,
            new: edit.string("newString")?,
            all: edit.flag("replaceAll"),
            with_newline: false,
        })
    };
    input.objects("edits").iter().chain([input]).filter_map(replacement).collect()
}

pub(crate) fn after(call: ToolCall, response: &Response) -> Option<Action> {
    let metadata: Fields = response.details().unwrap_or_default();
    match call.action {
        Action::Read { path, .. } => {
            let text = response.text()?;
            if let Some((_, listing)) = text.strip_prefix("Read file ").and_then(|rest| rest.split_once('\n')) {
                let ending = if metadata.flag("truncated") { "(More)" } else { "(End of file)" };
                return Some(Action::Read { path, shown: lines(&format!("{listing}\n{ending}")) });
            }
            // Folders and images are read with the same tool, and have no such part.
            let listing = ["<content>", "<file>"].iter().find_map(|tag| text.split_once(tag))?.1;
            Some(Action::Read { path, shown: lines(listing.strip_prefix('\n').unwrap_or(listing)) })
        }
        Action::Change(mut changes) => {
            if let [change] = &mut changes[..] {
                let filediff = metadata.object("filediff");
                if let (Some(before), Some(after)) = (filediff.string("before"), filediff.string("after"))
                    && matches!(change.effect, Effect::Edit { .. })
                {
                    (change.before, change.effect) = (Before::Content(before), Effect::Write(after));
                } else if let Some(exists) = metadata.get("exists") {
                    change.before = if exists { Before::Present } else { Before::Absent };
                } else if matches!(change.effect, Effect::Edit { .. }) {
                    change.before = Before::Present;
                    let diff = metadata.string("diff").or_else(|| metadata.objects("files").first()?.string("patch"));
                    hint(change, patch::parse_unified(&diff.unwrap_or_default()));
                } else if response.text().is_some_and(|text| text.starts_with("Created file ")) {
                    change.before = Before::Absent;
                }
            }
            Some(Action::Change(changes))
        }
        // A command that exits with an error is no failure here. A failure is a call that was blocked or aborted.
        Action::Command { .. } if response.failed => None,
        Action::Command { command } if metadata.string("status").is_some_and(|status| status == "running") => {
            Some(Action::Ran { command, result: ShellResult::default() })
        }
        Action::Command { command } => {
            let (text, truncated) = (response.text().unwrap_or_default(), metadata.flag("truncated"));
            // The text may end with what plugins added. The metadata's copy does not, but is cut sooner.
            let own = metadata.string("output").filter(|own| text.starts_with(own.as_str()));
            let output = own.as_deref().unwrap_or(&text);
            let was_killed = !metadata.has("exit") && metadata.0.iter().any(|(key, _)| key == "exit");
            let finish = if was_killed { call::failed } else { ran };
            Some(finish(command, if output == "(no output)" { "" } else { output }, metadata.number("exit"), truncated))
        }
        _ => None,
    }
}

/// How a call ended that gave only this reason. A plugin's reason for a refusal comes bare, in any words.
pub(crate) fn outcome(asked: &Action, reason: &str) -> Outcome {
    let reason = reason.strip_prefix("Error: ").unwrap_or(reason);
    let is_refusal = match asked {
        _ if call::opens_with(reason, &["The user rejected", "The user has specified a rule"]) => true,
        Action::Command { .. } => !call::opens_with(reason, &["Tool execution aborted", "The bash tool", "NotFound"]),
        _ => call::speaks_of_refusal(reason),
    };
    if is_refusal { Outcome::Refused } else { call::unrefused(asked) }
}

/// What the user chose in answer to a question, or objected to a call.
pub(super) fn users_words(tool: &str, state: &Fields) -> Option<String> {
    if let Some(error) = state.string("error") {
        return Some(error.split_once("with the following feedback: ")?.1.to_owned());
    }
    let answers: Vec<Vec<String>> = (tool == "question").then(|| state.object("metadata").get("answers"))??;
    let questions = state.object("input").objects("questions");
    let pair = |(asked, chosen): (&Fields, Vec<String>)| Some((asked.string("question")?, chosen.join(", ")));
    Some(crate::transcript::answers(questions.iter().zip(answers).filter_map(pair)))
}

/// The lines in a listing whose rows read `7: text`, or in older versions `00007| text`.
fn lines(listing: &str) -> Option<Excerpt> {
    if listing.trim_start().starts_with("(End of file - total 0 lines)") {
        return Some(shown::excerpt(1, String::new(), true));
    }
    let (start, lines) = shown::unnumber(listing, |row| {
        let (number, text) = row.split_once([':', '|'])?;
        Some((number, text.strip_prefix(' ').unwrap_or(text)))
    })?;
    let note = listing.split('\n').skip(lines.len()).find(|line| !line.is_empty()).unwrap_or_default();
    let reaches_end = note.starts_with("(End of file") || note.starts_with("</");
    let mut text = lines.join("\n");
    // Newer listings do not show whether the file ends with a newline, as most do. Older ones show an empty row.
    if reaches_end && !listing.starts_with('0') {
        text.push('\n');
    }
    let is_shortened = |line: &str| line.len() > 2000 && (line.ends_with("...") || line.ends_with(" chars)"));
    shown::before_shortened(shown::excerpt(start, text, reaches_end), is_shortened)
}
