//! Exit codes.

use std::process::ExitCode;

/// There are findings, or tests failed.
pub const FINDINGS: u8 = 1;
/// The run cannot be trusted: bad usage, an unreadable input, or a detector that failed.
pub const UNTRUSTED: u8 = 2;

/// The code for a command that was called wrongly or could not do its work.
pub fn failure(command: Option<&str>) -> ExitCode {
    match command {
        // A host takes 2 from a hook as an order to block the call.
        Some("hook") => ExitCode::SUCCESS,
        Some("agent" | "run") => ExitCode::FAILURE,
        _ => ExitCode::from(UNTRUSTED),
    }
}
