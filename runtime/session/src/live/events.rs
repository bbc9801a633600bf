//! From actions and the disk to events.

use std::sync::Arc;

use backseat_detect::{Board, Disk};
use backseat_model::{
    Action, Before, Coverage, Detail, Effect, Event, Excerpt, FileChange, Files, MAX_FILE_BYTES, decode_file, diff,
    path,
};

use super::disk::{self, OnDisk, Planned};
use super::{Report, Skip};
use crate::change::{apply, new_side, old_side, undo};
use crate::project::Projects;

/// Gathers the events of one call that a board wants.
pub(super) struct Events<'a> {
    pub list: Vec<Event>,
    board: &'a Board,
    cwd: &'a str,
    projects: Projects,
    report: &'a mut Report,
}

impl<'a> Events<'a> {
    pub fn new(board: &'a Board, cwd: &'a str, home: Option<&str>, report: &'a mut Report) -> Self {
        Self { list: Vec::new(), board, cwd, projects: Projects::new(Arc::new(Disk), home), report }
    }

    pub fn skip(&mut self, what: &str, why: Skip) {
        self.report.skip(what, why);
    }

    /// A prompt, a command or an MCP call.
    pub fn request(&mut self, action: &Action) {
        let mut place = || self.projects.place(self.cwd, None);
        let event = match action {
            Action::Prompt { text, .. } if !text.trim().is_empty() => Event::new(place(), text, Detail::Prompt),
            Action::Command { command } if !command.trim().is_empty() => Event::new(place(), command, Detail::Command),
            Action::Tool { server, tool, input } => match Event::tool(place(), server, tool, input) {
                Some(event) => event,
                None => return self.report.skip(&format!("the input of {server}'s {tool}"), Skip::TooLarge),
            },
            _ => return,
        };
        self.add(event);
    }

    pub fn output(&mut self, command: &str, text: &str) {
        let Some((event, is_cut)) = Event::output(self.projects.place(self.cwd, None), command, text.to_owned()) else {
            return;
        };
        if is_cut && self.board.wants(&event) {
            self.report.skip("the end of a command's output", Skip::TooLarge);
        }
        self.add(event);
    }

    pub fn read(&mut self, file: &str, shown: Option<&Excerpt>) {
        let file = path::absolute(self.cwd, file);
        let mut event = Event::read(self.projects.place(self.cwd, Some(&file)), &file, "");
        let whole = || shown.filter(|shown| shown.start == 1 && shown.reaches_end).map(|shown| shown.text.clone());
        if self.board.wants(&event)
            && let Some(text) = self.content(&file, whole)
        {
            event.text = text;
            self.list.push(event);
        }
    }

    /// Whether a change would be an event that the board wants. That is known without reading the file.
    pub fn wants(&mut self, change: &FileChange) -> bool {
        let file = target(self.cwd, change);
        let place = self.projects.place(self.cwd, Some(&file));
        self.board.wants(&match change.effect {
            Effect::Delete => Event::delete(place, &file, ""),
            _ => Event::write(place, &file, &Before::Unknown, ""),
        })
    }

    /// A change that has been made to a file that held `before`. Unless it is `exact`, the disk tells the result.
    pub fn change(&mut self, change: &FileChange, before: &Before, exact: bool) {
        let file = target(self.cwd, change);
        let old = if let Before::Content(old) = before { Some(old.as_str()) } else { None };
        let after = match &change.effect {
            Effect::Delete => return self.delete(&file, old),
            Effect::Write(text) if exact => self.admit(&file, text),
            effect => self.content(&file, || apply(old, effect).ok().flatten()),
        };
        let Some(after) = after else { return };
        let undone = if old.is_none() && *before != Before::Absent { undo(&change.effect, &after) } else { None };
        let undone = undone.map(Before::Content);
        let place = self.projects.place(self.cwd, Some(&file));
        self.add(Event::write(place, &file, undone.as_ref().unwrap_or(before), after));
    }

    /// Changes that are about to be made. Returns the disk as they would leave it.
    pub fn plan<'c>(&mut self, changes: impl Iterator<Item = &'c FileChange>) -> Planned {
        let mut planned = Planned::default();
        for change in changes {
            let (source, file) = (path::absolute(self.cwd, &change.path), target(self.cwd, change));
            let old = planned.read(&source);
            match apply(old.as_deref(), &change.effect) {
                Ok(Some(after)) => {
                    let unread = if planned.stat(&source).is_some() { Before::Present } else { Before::Absent };
                    let before = old.map_or(unread, Before::Content);
                    self.change(&FileChange { effect: Effect::Write(after.clone()), ..change.clone() }, &before, true);
                    planned.0.extend([(source, None), (file, Some(after))]);
                }
                Ok(None) => {
                    self.delete(&source, old.as_deref());
                    planned.0.insert(source, None);
                }
                // A host may match more loosely than we do, so the edit may well happen.
                Err(_) => pieces(&change.effect).into_iter().for_each(|(old, new)| self.fragment(&file, old, new)),
            }
        }
        planned
    }

    fn fragment(&mut self, file: &str, old: String, new: String) {
        let event = Event::write(self.projects.place(self.cwd, Some(file)), file, &Before::Content(old), new);
        self.add(Event { coverage: Coverage::Fragment, ..event });
    }

    /// Of a file whose content is unknown, only findings on the file as a whole count.
    fn delete(&mut self, file: &str, old: Option<&str>) {
        let text = old.and_then(|old| self.admit(file, old));
        let coverage = if text.is_some() { Coverage::Whole } else { Coverage::Lines(Vec::new()) };
        let event = Event::delete(self.projects.place(self.cwd, Some(file)), file, text.unwrap_or_default());
        self.add(Event { coverage, ..event });
    }

    /// A file's text from the disk or, if even its folder is not on this machine, as the host `recorded` it.
    fn content(&mut self, file: &str, recorded: impl FnOnce() -> Option<String>) -> Option<String> {
        match disk::read(file) {
            OnDisk::Text(text) => Some(text),
            OnDisk::TooLarge => {
                self.report.skip(file, Skip::TooLarge);
                None
            }
            OnDisk::Absent if Disk.stat(self.cwd).is_none() => self.admit(file, &recorded()?),
            OnDisk::Absent | OnDisk::Other => None,
        }
    }

    /// Holds a text that did not come from the disk to the same limits.
    fn admit(&mut self, file: &str, text: &str) -> Option<String> {
        if text.len() > MAX_FILE_BYTES {
            self.report.skip(file, Skip::TooLarge);
        }
        decode_file(text.as_bytes())
    }

    fn add(&mut self, event: Event) {
        self.list.extend(Some(event).filter(|event| self.board.wants(event)));
    }
}

/// The absolute path that a file has after a change.
pub(super) fn target(cwd: &str, change: &FileChange) -> String {
    path::absolute(cwd, change.moved_to.as_ref().unwrap_or(&change.path))
}

/// The texts that an edit replaces, each with its replacement.
fn pieces(effect: &Effect) -> Vec<(String, String)> {
    match effect {
        Effect::Edit { replacements, .. } => {
            replacements.iter().map(|each| (each.old.clone(), each.new.clone())).collect()
        }
        Effect::Patch(hunks) => {
            hunks.iter().map(|hunk| (diff::join(old_side(&hunk.rows)), diff::join(new_side(&hunk.rows)))).collect()
        }
        _ => Vec::new(),
    }
}
