//! All that differs between hosts. Each host's folder fills in one [`Descriptor`], and no field has a default.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use backseat_model::Action;
use backseat_model::history::Outcome;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::hook::{self, Accepts, Moment, Payload, Say};
use crate::install::{Circumstances, Trust};
use crate::json::Fields;
use crate::transcript::{Format, Store};
use crate::{Env, Host, Meaning, Response, ToolCall};

pub(crate) struct Descriptor {
    /// Its name on our command line and in our JSON.
    pub name: &'static str,
    /// Its name in prose.
    pub title: &'static str,
    /// The folder of the user's settings, wherever the host's own variable has moved it.
    pub home: fn(&Env) -> Option<PathBuf>,
    pub tools: Tools,
    pub protocol: Protocol,
    pub sessions: Sessions,
    pub setup: Setup,
}

/// A host's words for what its agent does, which its hooks and its transcripts share.
pub(crate) struct Tools {
    /// What a call of a tool asks for.
    pub before: fn(&str, &RawValue) -> Meaning,
    /// What a read, a change or a command did. Nothing, if it is no event or the command never ran.
    pub after: fn(ToolCall, &Response) -> Option<Action>,
    /// How a call ended that gave only this reason.
    pub outcome: fn(&Action, &str) -> Outcome,
    /// The file that a call's path means, if the host does more than take it from the folder.
    pub locate: fn(&str, &Surroundings) -> Option<String>,
    /// A message in the user's name without what the host added, unless it is all the host's.
    pub users_words: fn(&str) -> Option<&str>,
}

/// What is known around a call.
pub(crate) struct Surroundings<'a> {
    pub folder: &'a str,
    /// The transcript that tells of it. Without one, the call is happening on this machine now.
    pub transcript: Option<&'a str>,
    pub response: Option<&'a Response<'a>>,
}

/// What a host sends to its hook, and takes in reply.
pub(crate) struct Protocol {
    /// What a payload is about. It may correct what the [`Payload`] took from the usual keys.
    pub read: for<'a> fn(&mut Payload<'a>) -> Moment,
    /// What an answer can hold, given what is usual for the moment.
    pub accepts: fn(Accepts, &Moment, &Fields) -> Accepts,
    /// The answer, with a notice for the user.
    pub reply: fn(&hook::HookCall, Option<&Say>, Option<&str>) -> Keys,
    /// A payload that takes advice, with the text of a prompt or a command.
    pub sample: fn(&str) -> Value,
    /// Whether payloads give a call's id. If not, one is made from its input.
    pub has_call_ids: bool,
    /// Whether a file tool's result holds what the file held before.
    pub tells_old_content: bool,
    /// Another host whose hooks it runs too, and how its payloads are told from that host's.
    pub borrows: Option<(Host, IsSender)>,
}

/// The entries of a JSON object.
pub(crate) type Keys = Vec<(&'static str, Value)>;
pub(crate) type IsSender = fn(&Fields) -> bool;
/// Whether a folder of sessions may be that of a project with one of these spellings.
pub(crate) type MayHold = fn(&Path, &[String]) -> bool;

/// How a host saves its sessions.
pub(crate) struct Sessions {
    /// The formats of its files. Without a `store`, the first is the one that a running session writes.
    pub formats: &'static [Format],
    pub store: Option<Store>,
    /// The folders and databases where it keeps them.
    pub places: fn(&Env) -> Vec<PathBuf>,
    /// For a host whose transcripts may not name their project, and lie in one folder for each.
    pub may_hold: Option<MayHold>,
}

/// How the hook is installed.
pub(crate) struct Setup {
    /// The folder of its settings in a project. It has the same layout as the user's, with `skills` in it.
    pub folder: &'static str,
    /// The file in that folder that connects it to the hook.
    pub file: &'static str,
    pub connection: Connection,
    /// Where it looks for a project's settings.
    pub lookup: Lookup,
    /// The setting that turns all hooks off.
    pub switch: Option<Switch>,
    /// Notes what else keeps it from running the hook.
    pub trust: fn(&mut Trust, &Circumstances),
}

pub(crate) enum Connection {
    Commands(Commands),
    Plugin {
        source: &'static str,
        /// The hashes of the plugins of earlier releases, which still work.
        earlier: &'static [u64],
    },
}

/// Hooks that are shell commands in a JSON file.
pub(crate) struct Commands {
    pub events: &'static [Event],
    pub layout: Layout,
    /// Whether the file may have comments.
    pub has_comments: bool,
    /// Whether the user approves each handler by its text and place, so that a change needs approval again.
    pub needs_approval: bool,
    /// The shell that runs them on Unix.
    pub shell: fn() -> OsString,
    pub windows_shell: WindowsShell,
}

/// What runs a hook's command on Windows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WindowsShell {
    PowerShell,
    /// PowerShell, which gets the command under this key in place of the usual one.
    PowerShellUnder(&'static str),
    /// Git Bash. PowerShell where that is missing, or a handler asks for it.
    GitBash,
    /// `cmd`. Git Bash if the host was started from that, and PowerShell if a handler asks for it.
    Cmd,
}

#[derive(Clone, Copy)]
pub(crate) enum Layout {
    /// `{"hooks": {EVENT: [{"matcher", "hooks": [{"type", "command", "timeout"}]}]}}`
    Grouped,
    /// `{"version": 1, "hooks": {EVENT: [{"type", COMMAND, TIMEOUT}]}}`, with these names for the two keys.
    Flat { command: &'static str, timeout: &'static str },
}

/// One registration of the hook.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub name: &'static str,
    pub matcher: Option<&'static str>,
    /// An earlier release's matcher, which lacks only the tool that reads.
    pub without_reads: Option<&'static str>,
    /// In the host's unit.
    pub timeout: u32,
}

impl Event {
    /// The hook gives up well before this. A host's own default would let a stuck one hold the agent up for minutes.
    pub const SECONDS: u32 = 10;

    pub const fn new(name: &'static str) -> Self {
        Self { name, matcher: None, without_reads: None, timeout: Self::SECONDS }
    }

    pub const fn in_millis(name: &'static str) -> Self {
        Self { timeout: Self::SECONDS * 1000, ..Self::new(name) }
    }

    pub const fn matching(self, matcher: &'static str) -> Self {
        Self { matcher: Some(matcher), ..self }
    }
}

/// Where a host finds the settings of the project that it was started in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lookup {
    /// At the project's root, from any folder in it.
    Root,
    /// The same, but a linked worktree has those of the main checkout.
    MainCheckout,
    /// Only in the very folder that it was started in.
    StartFolder,
}

/// A setting in the first of several files that has it: these in the project's folder, then the user's `settings.json`.
pub(crate) struct Switch {
    pub files: &'static [&'static str],
    pub pointer: &'static str,
    /// The value that means off.
    pub off: bool,
}
