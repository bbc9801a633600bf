//! Backseat's own agent. It needs no hook, so it is no [`Host`](crate::Host), but its sessions are read like theirs.
//!
//! The functions here word a command for the live detectors and for the reader alike, so both see the same events.

pub(crate) mod transcript;

use backseat_model::history::Outcome;
use backseat_model::{Action, Effect, FileChange, Replacement, ShellResult};

use crate::json::Fields;
use crate::{ToolCall, call};

/// Its name in reports.
pub const NAME: &str = "backseat";
/// The folder of its saved sessions, inside Backseat's state folder.
pub const SESSIONS: &str = "agent";

/// A program's arguments as the command that a shell would take.
pub fn command(argv: &[String]) -> String {
    crate::codex::tools::script(argv)
}

/// A command that has run, with what it printed on stdout and on stderr.
pub fn ran(argv: &[String], streams: [&str; 2], exit_code: i32, truncated: bool, changes: Vec<FileChange>) -> Action {
    let [stdout, stderr] = streams;
    let gap = if stdout.is_empty() || stderr.is_empty() || stdout.ends_with('\n') { "" } else { "\n" };
    let output = Some([stdout, gap, stderr].concat());
    Action::Ran {
        command: command(argv),
        result: ShellResult {
            code_is_guess: false,
            output,
            truncated,
            unindented: false,
            exit_code: Some(exit_code),
            changes,
        },
    }
}

/// The end of a call that did nothing for this `reason`, and the folder that it named. `arguments` is JSON.
pub fn undone(tool: &str, arguments: &str, reason: &str) -> Option<(Action, Option<String>)> {
    let ToolCall { action, folder, .. } = asked(tool, &serde_json::from_str(arguments).ok()?)?;
    let is_refusal = call::opens_with(reason, &["Permission denied for ", "Not run: the user"])
        || reason.contains(" is not allowed; argv[0] ");
    let outcome = if is_refusal { Outcome::Refused } else { call::unrefused(&action) };
    Some((call::ended(action, outcome, reason), folder))
}

/// What a call asked for.
fn asked(tool: &str, input: &Fields) -> Option<ToolCall> {
    match tool {
        "read_file" => Some(ToolCall::read(input.string("path")?, None, None)),
        "write_file" => Some(ToolCall::change(input.string("path")?, Effect::Write(input.string("content")?))),
        "edit_file" => {
            let (old, new, all) = (input.string("old_string")?, input.string("new_string")?, input.flag("replace_all"));
            ToolCall::edit(input.string("path")?, vec![Replacement { old, new, all, with_newline: false }])
        }
        "shell_exec" => Some(ToolCall::command(command(&input.get::<Vec<String>>("argv")?), input.string("dir"))),
        _ => None,
    }
}
