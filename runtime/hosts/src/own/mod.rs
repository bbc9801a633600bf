//! Backseat's own agent. It needs no hook, so it is no [`Host`](crate::Host), but its sessions are read like theirs.
//!
//! The functions here word a command for the live detectors and for the reader alike, so both see the same events.

pub(crate) mod transcript;

use backseat_model::{Action, FileChange, ShellResult};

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
