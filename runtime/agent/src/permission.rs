//! Which calls may run.

use std::collections::HashSet;

use backseat_tools::Intent;

/// The permission mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sandbox {
    /// Tools that can change something are denied.
    ReadOnly,
    /// The user is asked about them.
    #[default]
    AskWrites,
    /// Every tool runs.
    Open,
    /// None does.
    DenyAll,
}

impl Sandbox {
    /// What to tell the model, if this mode rules a tool out.
    pub(crate) fn refusal(self, needs_permission: bool) -> Option<&'static str> {
        match self {
            Self::DenyAll => Some("this session may use no tools. Do not retry; answer from what you know."),
            Self::ReadOnly if needs_permission => {
                Some("this session is read-only. Do not retry; describe the change instead.")
            }
            _ => None,
        }
    }
}

/// The reply to a request for permission.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// This call may run.
    Once,
    /// So may every later call of this tool, or for `shell_exec` of this program, until the process ends.
    Always,
    /// It may not.
    No,
    /// There is nobody to ask, so it may not.
    Unattended,
    /// Stop the whole turn.
    Cancel,
}

/// What the user has answered "always" to: a tool, and for a command its program.
#[derive(Debug, Default)]
pub(crate) struct Grants(HashSet<(String, Option<String>)>);

impl Grants {
    pub fn cover(&self, tool: &str, intent: &Intent) -> bool {
        self.0.contains(&scope(tool, intent))
    }

    pub fn add(&mut self, tool: &str, intent: &Intent) {
        self.0.insert(scope(tool, intent));
    }
}

fn scope(tool: &str, intent: &Intent) -> (String, Option<String>) {
    let program = if let Intent::Run { argv, .. } = intent { argv.first().cloned() } else { None };
    (tool.to_owned(), program)
}
