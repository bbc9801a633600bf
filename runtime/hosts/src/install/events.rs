//! The events that the hook is registered for in each host with command hooks.

use crate::Host;

/// The hook gives up well before this. A host's own default would let a stuck one hold the agent up for minutes.
const SECONDS: u32 = 10;

/// One registration.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub name: &'static str,
    pub matcher: Option<&'static str>,
    /// In the host's unit.
    pub timeout: u32,
}

const fn event(name: &'static str, matcher: Option<&'static str>, timeout: u32) -> Event {
    Event { name, matcher, timeout }
}

// The matchers save starting a process for searches, to-do lists and the like.
const ACTS: &str = "^(Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|Agent|Task|mcp__.*)$";
const ACTS_OR_READS: &str = "^(Read|Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|Agent|Task|mcp__.*)$";

const CLAUDE: &[Event] = &[
    event("SessionStart", None, SECONDS),
    event("UserPromptSubmit", None, SECONDS),
    event("PreToolUse", Some(ACTS), SECONDS),
    event("PostToolUse", Some(ACTS_OR_READS), SECONDS),
    event("PostToolUseFailure", Some(ACTS), SECONDS),
    event("PostCompact", None, SECONDS),
    event("SubagentStop", None, SECONDS),
    event("Stop", None, SECONDS),
    event("SessionEnd", None, SECONDS),
];

// No matchers, because trust covers them: a tool that we learn about later would cost every user a new approval.
const CODEX: &[Event] = &[
    event("SessionStart", None, SECONDS),
    event("UserPromptSubmit", None, SECONDS),
    event("PreToolUse", None, SECONDS),
    event("PostToolUse", None, SECONDS),
    event("PostCompact", None, SECONDS),
    event("SubagentStop", None, SECONDS),
    event("Stop", None, SECONDS),
    // Codex allows no more here.
    event("SessionEnd", None, 3),
];

const GEMINI: &[Event] = &[
    event("SessionStart", None, SECONDS * 1000),
    event("BeforeAgent", None, SECONDS * 1000),
    event("BeforeTool", None, SECONDS * 1000),
    event("AfterTool", None, SECONDS * 1000),
    // With the trigger `auto` it fires before every request to the model, whether or not anything is compressed.
    event("PreCompress", Some("manual"), SECONDS * 1000),
    event("AfterAgent", None, SECONDS * 1000),
    event("SessionEnd", None, SECONDS * 1000),
];

pub(super) fn of(host: Host) -> &'static [Event] {
    match host {
        Host::Claude => CLAUDE,
        Host::Codex => CODEX,
        Host::Gemini => GEMINI,
        Host::Pi | Host::OpenCode => &[],
    }
}
