//! The coding agents that Backseat knows.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use backseat_model::Action;
use backseat_model::history::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::descriptor::{Descriptor, Surroundings};
use crate::{Env, Meaning, Response, ToolCall, call, json};

/// How all that we say to a model starts.
const OUR_OPENING: &str = "<backseat>";

macro_rules! hosts {
    ($($variant:ident in $folder:ident,)+) => {
        /// A coding agent that Backseat can hook into and whose sessions it can read.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Host {
            $(#[doc = concat!("`", stringify!($folder), "` on the command line.")] $variant,)+
        }

        impl Host {
            /// Every host.
            pub const ALL: [Self; [$(stringify!($variant)),+].len()] = [$(Self::$variant),+];

            pub(crate) fn descriptor(self) -> &'static Descriptor {
                match self {
                    $(Self::$variant => &crate::$folder::DESCRIPTOR,)+
                }
            }
        }
    };
}

hosts! {
    Claude in claude,
    Codex in codex,
    Gemini in gemini,
    Pi in pi,
    OpenCode in opencode,
    Copilot in copilot,
    Qwen in qwen,
    Cursor in cursor,
}

impl Host {
    /// Its name on our command line and in our JSON.
    pub fn name(self) -> &'static str {
        self.descriptor().name
    }

    /// Its name in prose.
    pub fn title(self) -> &'static str {
        self.descriptor().title
    }

    /// The host with this name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.name() == name)
    }

    pub(crate) fn home(self, env: &Env) -> Option<PathBuf> {
        (self.descriptor().home)(env)
    }

    /// What a tool call asks for.
    pub(crate) fn before(self, tool: &str, input: &RawValue) -> Meaning {
        (self.descriptor().tools.before)(tool, &json::unquote(input))
    }

    /// What a call did: a read, a change, a finished command, or how else it ended. A brief has nothing to add.
    pub(crate) fn after(self, call: ToolCall, response: &Response) -> Option<Action> {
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
        (self.descriptor().tools.after)(call, response).or_else(|| Some(self.ended(failed_command?, response)))
    }

    /// The end of a call that did not do its work.
    pub(crate) fn ended(self, asked: Action, response: &Response) -> Action {
        let reason = response.whole_text();
        let is_refused = response.refused || reason.starts_with(OUR_OPENING);
        let outcome = if is_refused { Outcome::Refused } else { (self.descriptor().tools.outcome)(&asked, &reason) };
        call::ended(asked, outcome, &reason)
    }

    /// Puts the files that the host really uses in place of a call's paths.
    pub(crate) fn locate(self, call: &mut ToolCall, surroundings: &Surroundings) {
        let paths = match &mut call.action {
            Action::Read { path, .. } => vec![path],
            Action::Change(changes) => changes.iter_mut().map(|change| &mut change.path).collect(),
            _ => Vec::new(),
        };
        for path in paths {
            if let Some(real) = (self.descriptor().tools.locate)(path, surroundings) {
                *path = real;
            }
        }
    }

    /// The prompt in a message that arrived in the user's name: the parts that are neither blank nor the host's own.
    pub(crate) fn prompt_in<'a>(self, parts: impl IntoIterator<Item = &'a str>) -> Option<String> {
        // Some hosts hand our own advice back as if the user had sent it.
        let is_users = |text: &&str| !text.trim().is_empty() && !text.trim_start().starts_with(OUR_OPENING);
        let parts: Vec<&str> =
            parts.into_iter().filter_map(self.descriptor().tools.users_words).filter(is_users).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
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
        Self::named(name).ok_or_else(|| UnknownHost(name.to_owned()))
    }
}
