//! A tool call and its response, in the shape that every host's vocabulary shares.

use std::borrow::Cow;

use backseat_model::history::{Outcome, Speaker};
use backseat_model::{Action, Before, Effect, FileChange, Hunk, Replacement, ShellResult, patch, path};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::descriptor::Surroundings;
use crate::json::{self, Parts};

/// What a tool call means to detectors.
#[derive(Debug)]
pub(crate) enum Meaning {
    /// It asks for an action.
    Call(ToolCall),
    /// It is a known tool that causes no event, such as a search.
    Idle,
    /// We do not know the tool, or not with this input.
    Unknown,
}

impl Meaning {
    /// The call, if it asks for an action.
    pub fn call(self) -> Option<ToolCall> {
        match self {
            Self::Call(call) => Some(call),
            Self::Idle | Self::Unknown => None,
        }
    }

    /// The meaning of a known tool, whose input may not have had the known shape.
    pub fn of(call: Option<ToolCall>) -> Self {
        call.map_or(Self::Unknown, Self::Call)
    }
}

/// A tool call that has not run yet.
#[derive(Debug)]
pub(crate) struct ToolCall {
    /// What it asks for: a read, a change, a command, an MCP call, or a subagent's brief as a prompt.
    pub action: Action,
    /// The folder that it asks to run in, absolute or relative to the session's.
    pub folder: Option<String>,
    /// The line that a read starts at.
    pub offset: u32,
    /// How many lines a read asks for.
    pub limit: Option<usize>,
}

impl From<Action> for ToolCall {
    fn from(action: Action) -> Self {
        Self { action, folder: None, offset: 1, limit: None }
    }
}

impl ToolCall {
    pub fn read(path: String, offset: Option<u32>, limit: Option<usize>) -> Self {
        Self { offset: offset.unwrap_or(1).max(1), limit, ..Action::Read { path, shown: None }.into() }
    }

    pub fn change(path: String, effect: Effect) -> Self {
        Action::Change(vec![FileChange { path, moved_to: None, before: Before::Unknown, effect }]).into()
    }

    /// An edit. Hosts let one whose first search text is empty create the file.
    pub fn edit(path: String, replacements: Vec<Replacement>) -> Option<Self> {
        let before = if replacements.first()?.old.is_empty() { Before::Absent } else { Before::Unknown };
        let effect = match &replacements[..] {
            [only] if only.old.is_empty() => Effect::Write(only.new.clone()),
            _ => Effect::Edit { replacements, hints: Vec::new() },
        };
        let change = FileChange { path, moved_to: None, before, effect };
        Some(Action::Change(vec![change]).into())
    }

    /// An `apply_patch` body. If we cannot read it as the host may, its files are taken to change in unknown ways.
    pub fn patch(body: &str) -> Option<Self> {
        let unknown = |line: &str| {
            let (_, path) =
                line.trim().strip_prefix("*** ")?.split_once("File:").or_else(|| line.split_once("Move to:"))?;
            Some(FileChange {
                path: path.trim().into(),
                moved_to: None,
                before: Before::Unknown,
                effect: Effect::Unknown,
            })
        };
        let changes = patch::parse_apply_patch(body).unwrap_or_else(|_| body.lines().filter_map(unknown).collect());
        (!changes.is_empty()).then(|| Action::Change(changes).into())
    }

    pub fn command(command: String, folder: Option<String>) -> Self {
        Self { folder: folder.filter(|folder| !folder.is_empty()), ..Action::Command { command }.into() }
    }

    pub fn brief(text: String) -> Self {
        Action::Prompt { text, from: Speaker::Agent }.into()
    }

    /// An MCP call, unless its input is no object.
    pub fn mcp(server: &str, tool: &str, input: &RawValue) -> Option<Self> {
        let input = json::nested(input)?;
        Some(Action::Tool { server: server.to_owned(), tool: tool.to_owned(), input }.into())
    }

    /// The meaning of a tool that the host does not bring itself. MCP tools are named `mcp__SERVER__TOOL`.
    pub fn foreign(name: &str, input: &RawValue) -> Meaning {
        let parts = name.strip_prefix("mcp__").and_then(|rest| rest.rsplit_once("__"));
        parts.map_or(Meaning::Unknown, |(server, tool)| {
            Self::mcp(server, tool, input).map_or(Meaning::Idle, Meaning::Call)
        })
    }
}

/// A host's answer to a tool call.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Response<'a> {
    /// What the model was shown: a string, or a list of parts that have a `text`.
    pub content: Option<&'a RawValue>,
    /// What the host recorded beside it.
    pub details: Option<&'a RawValue>,
    /// Whether the host calls it a failure.
    pub failed: bool,
    /// Whether the host says that it did not let the call run.
    pub refused: bool,
}

impl<'a> Response<'a> {
    /// The tool's own text. Later parts are what hooks have added.
    pub fn text(&self) -> Option<Cow<'a, str>> {
        json::nested::<Parts>(self.content?)?.into_first_text()
    }

    /// All that the model was shown.
    pub fn whole_text(&self) -> String {
        self.content.and_then(json::nested::<Parts>).unwrap_or_default().joined()
    }

    /// The details, if they have this shape.
    pub fn details<T: Deserialize<'a>>(&self) -> Option<T> {
        json::nested(self.details?)
    }
}

/// The exit code given to a command that failed when the host does not say with which.
pub(crate) const SOME_FAILURE: i32 = 1;

/// A finished command for which the host recorded no changes.
pub(crate) fn ran(command: String, output: &str, exit_code: Option<i32>, truncated: bool) -> Action {
    let result = ShellResult { output: Some(output.to_owned()), truncated, exit_code, ..ShellResult::default() };
    Action::Ran { command, result }
}

/// A command that failed, and whose exit code may not be on record.
pub(crate) fn failed(command: String, output: &str, exit_code: Option<i32>, truncated: bool) -> Action {
    let (output, code_is_guess) = (Some(output.to_owned()), exit_code.is_none());
    let exit_code = exit_code.or(Some(SOME_FAILURE));
    Action::Ran { command, result: ShellResult { output, truncated, exit_code, code_is_guess, ..Default::default() } }
}

/// The end of a call that no other action tells.
pub(crate) fn ended(asked: Action, outcome: Outcome, reason: &str) -> Action {
    Action::Ended { asked: Box::new(asked), outcome, reason: without_reminder(reason).trim().to_owned() }
}

/// A result without the notes for the model that a host has put after it.
pub(crate) fn without_reminder(text: &str) -> &str {
    text.split_once("\n\n<system-reminder>").map_or(text, |(own, _)| own)
}

/// How a call ended that gave only a `reason`, if the host's words do not mark it as refused.
///
/// A command without a result did not come to its end, so nothing is known of what it would have shown.
pub(crate) fn unrefused(asked: &Action) -> Outcome {
    if matches!(asked, Action::Command { .. }) { Outcome::Unknown } else { Outcome::Failed }
}

/// Stands for a call's id where the host's hooks give none. Equal calls share it.
pub(crate) fn made_up_id(input: &RawValue) -> String {
    format!("call-{:016x}", xxhash_rust::xxh3::xxh3_64(input.get().as_bytes()))
}

/// Whether a reason that a host passes on unmarked starts as a plugin's refusal does.
pub(crate) fn speaks_of_refusal(reason: &str) -> bool {
    let openings = ["blocked", "denied", "refused", "rejected", "not allowed", "tool execution was blocked"];
    opens_with(&reason[..reason.floor_char_boundary(40)].to_lowercase(), &openings)
}

/// A message, unless it starts in one of the ways that mark it as the host's own.
pub(crate) fn unless_opening<'a>(text: &'a str, openings: &[&str]) -> Option<&'a str> {
    (!opens_with(text.trim_start(), openings)).then_some(text)
}

/// A path that starts with `~`, for a host that takes that for the home folder.
///
/// No transcript names that folder. It is the one that the session ran below, or else this machine's.
pub(crate) fn expand_home(asked: &str, around: &Surroundings) -> Option<String> {
    let rest = asked.strip_prefix("~/").or_else(|| asked.strip_prefix("~\\"))?;
    let own = std::env::home_dir().and_then(|home| Some(path::absolute("/", home.to_str()?)));
    let holds = |home: &String| around.transcript.is_none() || path::inside(home, around.folder).is_some();
    let is_home = |folder: &&str| {
        *folder == "/root" || path::parent(folder).is_some_and(|all| all == "/home" || path::name(all) == "Users")
    };
    let inner = format!("{}/.", around.folder);
    let usual = || path::ancestors(&inner).find(is_home).map(str::to_owned);
    // A host keeps its sessions in a hidden folder in the home.
    let beside = || Some(around.transcript?.rsplit_once("/.")?.0.to_owned()).filter(|home| path::is_absolute(home));
    let home = own.clone().filter(holds).or_else(usual).or_else(beside).or(own)?;
    Some(path::absolute(&home, rest))
}

/// Whether a text starts in one of these ways.
pub(crate) fn opens_with(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

/// Attaches the host's own diff to an edit.
pub(crate) fn hint(change: &mut FileChange, diff: Vec<Hunk>) {
    if let Effect::Edit { hints, .. } = &mut change.effect {
        *hints = diff;
    }
}

/// A path that may be given as a `file://` URL.
pub(crate) fn from_file_url(given: String) -> String {
    let Some(rest) = given.strip_prefix("file://") else { return given };
    let path = percent_encoding::percent_decode_str(rest).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', _, b':', ..] => path[1..].to_owned(),
        [b'/', ..] => path.into_owned(),
        _ => format!("//{path}"),
    }
}
