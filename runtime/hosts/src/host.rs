//! The coding agents that Backseat knows.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use backseat_model::Action;
use backseat_model::history::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Call, Env, Meaning, Response, call, claude, codex, gemini, json, opencode, pi};

/// How all that we say to a model starts.
const OUR_OPENING: &str = "<backseat>";

/// A coding agent that Backseat can hook into and whose sessions it can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
        let input = &*json::unquote(input);
        match self {
            Self::Claude => claude::tools::before(tool, input),
            Self::Codex => codex::tools::before(tool, input),
            Self::Gemini => gemini::tools::before(tool, input),
            Self::Pi => pi::tools::before(tool, input),
            Self::OpenCode => opencode::tools::before(tool, input),
        }
    }

    /// What a call did: a read, a change, a finished command, or how else it ended. A brief has nothing to add.
    pub(crate) fn after(self, call: Call, response: &Response) -> Option<Action> {
        let is_command = matches!(call.action, Action::Command { .. });
        match call.action {
            Action::Prompt { .. } => return None,
            _ if response.refused || (response.failed && !is_command) => {
                return Some(self.ended(call.action, response));
            }
            Action::Tool { .. } => return Some(call::ended(call.action, Outcome::Ok, "")),
            _ => {}
        }
        let failed_command = response.failed.then(|| call.action.clone());
        let done = match self {
            Self::Claude => claude::tools::after(call, response),
            Self::Codex => codex::tools::after(call, response),
            Self::Gemini => gemini::tools::after(call, response),
            Self::Pi => pi::tools::after(call, response),
            Self::OpenCode => opencode::tools::after(call, response),
        };
        done.or_else(|| Some(self.ended(failed_command?, response)))
    }

    /// The end of a call that did not do its work.
    pub(crate) fn ended(self, asked: Action, response: &Response) -> Action {
        let reason = response.whole_text();
        let outcome = match self {
            _ if response.refused || reason.starts_with(OUR_OPENING) => Outcome::Refused,
            Self::Claude => claude::tools::outcome(&asked, &reason),
            Self::Codex => codex::tools::outcome(&asked, &reason),
            Self::Gemini => gemini::tools::outcome(&asked, &reason),
            Self::Pi => pi::tools::outcome(&asked, &reason),
            Self::OpenCode => opencode::tools::outcome(&asked, &reason),
        };
        call::ended(asked, outcome, &reason)
    }

    /// The prompt in a message that arrived in the user's name: the parts that are neither blank nor the host's own.
    pub(crate) fn prompt_in<'a>(self, parts: impl IntoIterator<Item = &'a str>) -> Option<String> {
        let parts: Vec<&str> = parts.into_iter().filter_map(|part| self.users_words(part)).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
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
        let foreign = host_openings.iter().chain(&[OUR_OPENING]).any(|opening| start.starts_with(opening));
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
