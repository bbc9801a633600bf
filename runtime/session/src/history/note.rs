//! From an action to what the history keeps of it: masked, and within bounds.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use backseat_model::history::{Body, Entry, Kind, MAX_OUTPUT_CHARS, Outcome, Speaker};
use backseat_model::{
    Action, Before, Effect, Event, EventKind, FileChange, Line, MAX_TEXT_UNITS, Place, ShellResult, blocklist, path,
};
use backseat_shell::Script;

use super::merge::{Note, Source};
use super::{Role, Steps, hash};
use crate::builder::{self, Touch};
use crate::change::pieces;
use crate::secret::{MASK, Masker};

/// The most characters that are kept of why a call failed or was refused.
const MAX_REASON_CHARS: usize = 4000;
/// Programs that print the files they are given.
#[rustfmt::skip]
const PRINTERS: &[&str] = &[
    "awk", "base64", "bat", "cat", "cut", "diff", "egrep", "gc", "get-content", "git", "grep", "head", "jq", "less",
    "more", "nl", "od", "rg", "sed", "select-string", "sort", "strings", "tac", "tail", "type", "uniq", "xxd", "yq",
];

/// An action, as one source tells it.
pub(crate) struct Act<'a> {
    pub source: Source,
    pub action: &'a Action,
    /// The events that it made.
    pub events: &'a [Arc<Event>],
    /// The absolute folder that relative paths start from.
    pub cwd: &'a str,
    pub subagent: Option<&'a str>,
    /// The id of its call.
    pub call: Option<&'a str>,
    /// Where it is in its transcript.
    pub record: Option<u64>,
}

/// What recording needs of its caller.
pub(crate) struct Surroundings<'a> {
    /// Where an event about this absolute file would happen.
    pub place: &'a mut dyn FnMut(&str) -> Place,
    /// The values that the secret principles flag in an event.
    pub secrets: &'a mut dyn FnMut(&Arc<Event>) -> Vec<String>,
    pub masker: &'a mut Masker,
}

/// What came of recording one or more actions.
#[derive(Default)]
pub(crate) struct Recorded {
    /// The index of each step that they made or changed, by its kind and the hash of its path.
    steps: HashMap<(Kind, Option<u64>), u32>,
    /// The secrets that were not known before.
    pub new_secrets: Vec<String>,
}

impl Recorded {
    /// The index of an event's own step. A command's output has none: the command came before it.
    pub fn own_step(&self, event: &Event) -> Option<u32> {
        let kind = match event.kind() {
            EventKind::Write => Kind::Write,
            EventKind::Read => Kind::Read,
            EventKind::Delete => Kind::Delete,
            EventKind::Prompt => Kind::Prompt,
            EventKind::Command => Kind::Command,
            EventKind::Tool => Kind::Tool,
            EventKind::Stop => Kind::Say,
            EventKind::Output => return None,
        };
        self.steps.get(&(kind, event.file().map(|file| hash(step_path(&event.place, &file.path))))).copied()
    }
}

impl Steps {
    /// Keeps what an action tells, and adds to `recorded` which steps that made or changed.
    pub fn record(&mut self, act: &Act<'_>, around: &mut Surroundings<'_>, recorded: &mut Recorded) {
        let attempts = attempts(act, around.place);
        for event in act.events.iter().chain(&attempts) {
            let values = (around.secrets)(event);
            recorded.new_secrets.extend(values.into_iter().filter(|value| around.masker.learn(value)));
        }
        let mut notes = Notes { act, place: around.place, masker: around.masker, list: Vec::new() };
        notes.add_action(&attempts);
        for note in notes.list {
            let key = (note.body.kind(), note.body.path().map(hash));
            if let Some(index) = self.merge(act, note) {
                recorded.steps.insert(key, index);
            }
            self.tidy();
        }
    }
}

/// The events that a change would have made, had it not failed or been refused, as far as its own text tells.
fn attempts(act: &Act<'_>, place: &mut dyn FnMut(&str) -> Place) -> Vec<Arc<Event>> {
    let Action::Ended { asked, .. } = act.action else { return Vec::new() };
    let Action::Change(changes) = &**asked else { return Vec::new() };
    let attempt = |change: &FileChange| {
        let touch = match &change.effect {
            Effect::Write(text) => Touch::write(&change.before, text.clone())?,
            Effect::Delete => Touch::delete(None),
            effect => {
                let (old, new): (Vec<_>, Vec<_>) = pieces(effect).into_iter().unzip();
                Touch::fragment(old.join("\n"), new.join("\n"))
            }
        };
        let file = change.target(act.cwd);
        Some(Arc::new(Event { by_hand: true, ..touch.event(place(&file), &file) }))
    };
    changes.iter().filter_map(attempt).collect()
}

struct Notes<'a> {
    act: &'a Act<'a>,
    place: &'a mut dyn FnMut(&str) -> Place,
    masker: &'a Masker,
    list: Vec<Note>,
}

impl Notes<'_> {
    fn add_action(&mut self, attempts: &[Arc<Event>]) {
        let act = self.act;
        match act.action {
            Action::Prompt { text, from } => {
                // A payload tells of a brief in the thread that gives it.
                let role = match (act.subagent, from, act.call) {
                    (_, Speaker::Agent, Some(_)) if act.source == Source::Payload => Role::Unrecorded,
                    (None, ..) => Role::Turn,
                    _ => Role::Plain,
                };
                self.add_words(text, role, |text| Body::Prompt { text, from: *from });
            }
            Action::Aside { text, from } => {
                let is_slash_command = act.subagent.is_none() && text.starts_with('/');
                let role = if is_slash_command { Role::Turn } else { Role::Plain };
                self.add_words(text, role, |text| Body::Prompt { text, from: *from });
            }
            Action::Say { text } | Action::Stop { text } => {
                self.add_words(text, Role::Plain, |text| Body::Say { text });
            }
            Action::Command { .. } | Action::Tool { .. } => {
                self.add_call(act.action, &[], Outcome::Unknown, Role::Pending);
            }
            Action::Read { .. } | Action::Change(_) => self.add_call(act.action, act.events, Outcome::Ok, Role::Plain),
            Action::Ended { asked, outcome, reason } => {
                self.add_call(asked, attempts, *outcome, Role::Plain);
                let reason = Some(self.keep(reason.trim(), MAX_REASON_CHARS)).filter(|reason| !reason.is_empty());
                self.list.iter_mut().for_each(|note| note.reason.clone_from(&reason));
            }
            Action::Ran { command, result } => self.add_run(command, result),
            Action::Collected { result } => {
                let note = Note::new(self.command("", Some(result)), builder::ending(result).1, Role::Plain);
                self.list.push(Note { is_collected: true, ..note });
            }
        }
    }

    fn add_words(&mut self, text: &str, role: Role, body: impl FnOnce(String) -> Body) {
        if !text.trim().is_empty() {
            self.list.push(Note::new(body(self.keep(text.trim(), MAX_TEXT_UNITS)), Outcome::Ok, role));
        }
    }

    fn add_call(&mut self, action: &Action, events: &[Arc<Event>], outcome: Outcome, role: Role) {
        let bodies = match action {
            Action::Command { command } => vec![self.command(command, None)],
            Action::Tool { server, tool, input } => {
                let mut input = serde_json::Value::Object(input.clone());
                self.mask_strings(&mut input);
                let input = Some(input.to_string()).filter(|input| input.len() <= MAX_TEXT_UNITS);
                vec![Body::Tool { server: server.clone(), tool: tool.clone(), input: input.unwrap_or("{}".into()) }]
            }
            Action::Read { path, .. } => vec![Body::Read { path: self.path(&path::absolute(self.act.cwd, path)) }],
            Action::Change(changes) => self.changes(changes, events),
            _ => Vec::new(),
        };
        self.list.extend(bodies.into_iter().map(|body| Note::new(body, outcome, role)));
    }

    fn add_run(&mut self, command: &str, result: &ShellResult) {
        let outcome = builder::ending(result).1;
        self.list.push(Note::new(self.command(command, Some(result)), outcome, Role::Plain));
        let mut bodies = self.changes(&[], self.act.events);
        if outcome != Outcome::Failed {
            let reads = Script::parse(command, self.act.cwd).reads;
            let mut seen = HashSet::new();
            let files = reads.iter().filter(|read| seen.insert(&read.path));
            bodies.extend(files.map(|read| Body::Read { path: self.path(&read.path) }));
        }
        self.list.extend(bodies.into_iter().map(|body| Note::new(body, Outcome::Ok, Role::Unrecorded)));
    }

    fn command(&self, command: &str, result: Option<&ShellResult>) -> Body {
        let output = result.and_then(|result| result.output.as_deref()).unwrap_or_default().trim();
        let output = if !output.is_empty() && prints_secret_path(command) {
            MASK.into()
        } else {
            self.keep(output, MAX_OUTPUT_CHARS)
        };
        Body::Command {
            command: self.keep(command, MAX_TEXT_UNITS),
            cwd: path::absolute("/", self.act.cwd),
            output,
            exit_code: result.and_then(|result| builder::ending(result).0),
        }
    }

    /// The writes and deletes among the events, and a step without lines for each change that made no event.
    fn changes(&mut self, changes: &[FileChange], events: &[Arc<Event>]) -> Vec<Body> {
        let made = || events.iter().filter(|event| matches!(event.kind(), EventKind::Write | EventKind::Delete));
        let mut bodies: Vec<_> = made().filter_map(|event| self.change(event)).collect();
        let seen: HashSet<_> = made().filter_map(|event| Some(&event.file()?.path)).collect();
        for change in changes.iter().filter(|change| !seen.contains(&change.target(self.act.cwd))) {
            let (path, is_new) = (self.path(&change.target(self.act.cwd)), change.before == Before::Absent);
            bodies.push(match change.effect {
                Effect::Delete => Body::Delete { path, removed: Vec::new() },
                _ => Body::Write { path, is_new, written: Vec::new(), removed: Vec::new() },
            });
        }
        bodies
    }

    fn change(&self, event: &Event) -> Option<Body> {
        let file = event.file()?;
        let path = step_path(&event.place, &file.path).to_owned();
        let is_secret = blocklist::is_secret(&path);
        let removed = self.lines(event.removed().iter().map(|each| (each.line, each.text.as_str())), is_secret);
        if event.kind() == EventKind::Delete {
            return Some(Body::Delete { path, removed });
        }
        let written = (1..).zip(event.lines()).filter(|(line, _)| event.written().binary_search(line).is_ok());
        Some(Body::Write { path, is_new: file.is_new, written: self.lines(written, is_secret), removed })
    }

    fn lines<'t>(&self, lines: impl Iterator<Item = (u32, &'t str)>, is_secret: bool) -> Vec<Line> {
        let (numbers, texts): (Vec<_>, Vec<_>) = lines.unzip();
        // A private key spans lines, so they are masked as one text.
        let joined = texts.join("\n");
        let kept = if is_secret { vec![MASK; texts.len()].join("\n").into() } else { self.masker.mask_lines(&joined) };
        numbers.into_iter().zip(kept.split('\n')).map(|(line, text)| Line { line, text: text.to_owned() }).collect()
    }

    fn mask_strings(&self, value: &mut serde_json::Value) {
        match value {
            serde_json::Value::String(text) => *text = self.masker.mask(text).into_owned(),
            serde_json::Value::Array(items) => items.iter_mut().for_each(|item| self.mask_strings(item)),
            serde_json::Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_strings(field)),
            _ => {}
        }
    }

    fn path(&mut self, file: &str) -> String {
        step_path(&(self.place)(file), file).to_owned()
    }

    /// Masking comes first, because half a key would not be recognised.
    fn keep(&self, text: &str, most: usize) -> String {
        // What is cut off here lies far from both ends that are kept.
        let margin = most + MAX_TEXT_UNITS;
        ends(&self.masker.mask(&ends(text, margin)), most)
    }
}

/// A text of at most `most` characters: all of it, or its start and its end.
pub(super) fn ends(text: &str, most: usize) -> String {
    const GAP: &str = "\n…\n";
    if text.len() <= most || text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    let half = (most - GAP.chars().count()) / 2;
    let start = text.char_indices().nth(half).map_or(0, |(at, _)| at);
    let end = text.char_indices().rev().nth(half - 1).map_or(text.len(), |(at, _)| at);
    [&text[..start], GAP, &text[end..]].concat()
}

/// Whether a command prints a file whose path is shaped like a secret.
pub(super) fn prints_secret_path(command: &str) -> bool {
    let is_printer = |name: &str| PRINTERS.contains(&name.to_ascii_lowercase().as_str());
    let words =
        |text: &'_ str| text.split(|c: char| c.is_whitespace() || "\"'<>|;&():".contains(c)).any(blocklist::is_secret);
    let prints = |each: &backseat_shell::Command| {
        let shows = each.name != "git" || each.args.iter().any(|arg| matches!(&**arg, "show" | "diff"));
        is_printer(&each.name) && shows && words(&each.text)
    };
    words(command) && backseat_shell::commands(command).iter().any(prints)
}

/// How a step names an absolute file: from its project, unless it lies outside.
fn step_path<'a>(place: &Place, file: &'a str) -> &'a str {
    path::inside(place.project.as_deref().unwrap_or(&place.cwd), file).unwrap_or(file)
}

/// About how many bytes a step's content takes.
pub(super) fn size(entry: &Entry) -> u64 {
    let lines = |lines: &[Line]| lines.iter().map(|line| size_of::<Line>() + line.text.len()).sum::<usize>();
    let body = match &entry.body {
        Body::Prompt { text, .. } | Body::Say { text } => text.len(),
        Body::Command { command, cwd, output, .. } => command.len() + cwd.len() + output.len(),
        Body::Tool { input, .. } => input.len(),
        Body::Read { path } => path.len(),
        Body::Write { path, written, removed, .. } => path.len() + lines(written) + lines(removed),
        Body::Delete { path, removed } => path.len() + lines(removed),
    };
    (body + entry.reason.as_ref().map_or(0, String::len)) as u64
}
