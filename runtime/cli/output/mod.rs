//! The one output layer: results on stdout, for a person or as JSON for an agent, and logs on stderr.
//!
//! A command hands [`Output::result`] two closures, of which only one runs. Logs go through `tracing`'s macros. Text
//! from outside passes through [`plain`] or [`one_line`] before a person sees it; tables, trees and logs do that
//! themselves.

pub mod log;
pub mod progress;
mod stream;
pub mod style;
mod table;
mod text;
mod tree;

use std::ffi::OsString;
use std::io::{self, Write};

use serde::Serialize;

pub use self::stream::{json_line, pipe_closed, stdout, styled_stdout, write_json};
pub use self::table::Table;
pub use self::text::{count, one_line, plain};
pub use self::tree::Tree;

/// Variables that agents set for the programs they start.
const AGENT_VARIABLES: [&str; 8] = [
    "CLAUDECODE",
    "CURSOR_AGENT",
    "GITHUB_COPILOT",
    "AMAZON_Q",
    "OPENCODE",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "AI_AGENT",
];

/// Who reads the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Human,
    Agent,
}

impl Output {
    /// Decides from the `--agent` flag and the environment.
    pub fn detect(agent_flag: bool, variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let chosen = variable("BACKSEAT_AGENT_MODE").and_then(|value| match value.to_ascii_lowercase().to_str()? {
            "1" | "true" | "yes" => Some(true),
            "0" | "false" | "no" => Some(false),
            _ => None,
        });
        let is_set = |name: &&str| variable(name).is_some_and(|value| !value.is_empty());
        if agent_flag || chosen.unwrap_or_else(|| AGENT_VARIABLES.iter().any(is_set)) {
            Self::Agent
        } else {
            Self::Human
        }
    }

    pub fn is_agent(self) -> bool {
        self == Self::Agent
    }

    /// Prints a command's result: the payload as one line of JSON, or the human view, which may use [`style`].
    pub fn result<T: Serialize>(
        self,
        payload: impl FnOnce() -> T,
        human: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Self::Agent => {
                let mut out = stdout();
                json_line(&mut out, &payload())?;
                out.flush()
            }
            Self::Human => {
                let mut out = styled_stdout();
                human(&mut out)?;
                out.flush()
            }
        }
    }

    /// Prints a tree as a command's result.
    pub fn tree(self, tree: &Tree) -> io::Result<()> {
        self.result(|| tree, |out| tree.write(out))
    }
}

/// Gives a reader of JSON something to parse when a command failed before it printed its result.
pub fn failure(message: &str) {
    if !stream::has_printed() {
        // The error has been logged, so nothing is lost if stdout cannot take it.
        let _ = Output::Agent.result(|| serde_json::json!({ "errors": [{ "message": message }] }), |_| Ok(()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_agent(flag: bool, variables: &[(&str, &str)]) -> bool {
        Output::detect(flag, |name| variables.iter().find(|each| each.0 == name).map(|each| each.1.into())).is_agent()
    }

    #[test]
    fn the_first_signal_wins() {
        assert!(!is_agent(false, &[]));
        assert!(is_agent(true, &[("BACKSEAT_AGENT_MODE", "0")]));
        assert!(is_agent(false, &[("BACKSEAT_AGENT_MODE", "Yes")]));
        assert!(!is_agent(false, &[("BACKSEAT_AGENT_MODE", "FALSE"), ("CLAUDECODE", "1")]));
        assert!(is_agent(false, &[("BACKSEAT_AGENT_MODE", "maybe"), ("AI_AGENT", "0")]));
        assert!(!is_agent(false, &[("CLAUDECODE", "")]));
    }

    #[test]
    fn a_person_costs_no_payload() {
        let mut built = false;
        Output::Human.result(|| built = true, |_| Ok(())).unwrap();
        assert!(!built);
    }
}
