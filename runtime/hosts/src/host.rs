//! The coding agents that Backseat knows.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use backseat_model::Action;
use serde_json::value::RawValue;

use crate::{Call, Env, Meaning, Response, claude, codex, gemini, opencode, pi};

/// A coding agent that Backseat can hook into and whose sessions it can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Host {
    /// Claude Code.
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// Pi.
    Pi,
    /// `OpenCode`.
    OpenCode,
}

impl Host {
    /// Every host.
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codex, Self::Gemini, Self::Pi, Self::OpenCode];

    /// Its name on our command line and in our JSON.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Pi => "pi",
            Self::OpenCode => "opencode",
        }
    }

    /// Its name in prose.
    pub const fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Pi => "Pi",
            Self::OpenCode => "OpenCode",
        }
    }

    /// The folder of the user's settings for this host, wherever the host's own variable has moved it.
    pub(crate) fn home(self, env: &Env) -> Option<PathBuf> {
        match self {
            Self::Claude => env.path("CLAUDE_CONFIG_DIR").or_else(|| env.in_home(".claude")),
            Self::Codex => env.path("CODEX_HOME").or_else(|| env.in_home(".codex")),
            Self::Gemini => {
                env.path("GEMINI_CLI_HOME").map(|home| home.join(".gemini")).or_else(|| env.in_home(".gemini"))
            }
            Self::Pi => env.path("PI_CODING_AGENT_DIR").or_else(|| env.in_home(".pi/agent")),
            Self::OpenCode => Some(env.path("XDG_CONFIG_HOME").or_else(|| env.in_home(".config"))?.join("opencode")),
        }
    }

    /// What a tool call asks for.
    pub(crate) fn before(self, tool: &str, input: &RawValue) -> Meaning {
        match self {
            Self::Claude => claude::tools::before(tool, input),
            Self::Codex => codex::tools::before(tool, input),
            Self::Gemini => gemini::tools::before(tool, input),
            Self::Pi => pi::tools::before(tool, input),
            Self::OpenCode => opencode::tools::before(tool, input),
        }
    }

    /// What a call did: a read, a change or a finished command.
    ///
    /// A refused call and a failed read or change did nothing. A brief or an MCP call has nothing to add.
    pub(crate) fn after(self, call: Call, response: &Response) -> Option<Action> {
        if response.failed && !matches!(call.action, Action::Command { .. }) {
            return None;
        }
        match self {
            Self::Claude => claude::tools::after(call, response),
            Self::Codex => codex::tools::after(call, response),
            Self::Gemini => gemini::tools::after(call, response),
            Self::Pi => pi::tools::after(call, response),
            Self::OpenCode => opencode::tools::after(call, response),
        }
    }

    /// The prompt in a message that arrived in the user's name: the parts that are neither blank nor the host's own.
    pub(crate) fn prompt_in<'a>(self, parts: impl IntoIterator<Item = &'a str>) -> Option<Action> {
        let parts: Vec<&str> = parts.into_iter().filter_map(|part| self.users_words(part)).collect();
        (!parts.is_empty())
            .then(|| Action::Prompt { text: parts.join("\n"), from: backseat_model::history::Speaker::User })
    }

    fn users_words(self, text: &str) -> Option<&str> {
        let (text, host_openings) = match self {
            Self::Claude => (text, claude::tools::NOT_PROMPTS),
            Self::Codex => (text, codex::tools::NOT_PROMPTS),
            Self::Gemini => (gemini::tools::without_attachments(text), gemini::tools::NOT_PROMPTS),
            Self::Pi | Self::OpenCode => (text, &[][..]),
        };
        let start = text.trim_start();
        // Some hosts hand our own advice back as if the user had sent it.
        let foreign = host_openings.iter().chain(&["<backseat>"]).any(|opening| start.starts_with(opening));
        (!foreign && !start.is_empty()).then_some(text)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A name that no host has.
#[derive(Debug, thiserror::Error)]
#[error("unknown host {0:?}: choose one of {names}", names = Host::ALL.map(Host::name).join(", "))]
pub struct UnknownHost(String);

impl FromStr for Host {
    type Err = UnknownHost;

    fn from_str(name: &str) -> Result<Self, UnknownHost> {
        Self::ALL.into_iter().find(|host| host.name() == name).ok_or_else(|| UnknownHost(name.to_owned()))
    }
}
