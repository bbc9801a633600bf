//! Finding out from the disk what a call did to files, for the [builder](crate::builder).

use std::sync::Arc;

use backseat_detect::{Board, Disk};
use backseat_model::{Action, Before, Effect, Event, Excerpt, FileChange, Files, MAX_FILE_BYTES, path};

use super::disk::{self, OnDisk};
use super::{Report, Skip};
use crate::builder::{self, Touch};
use crate::change::{apply, pieces, undo};
use crate::judge::{Judge, Rules, is_notebook};
use crate::overlay::Overlay;
use crate::project::Projects;

/// Gathers the events of one call. A file is read only if a board or the history wants it.
pub(super) struct Events<'a> {
    list: Vec<Event>,
    judge: &'a Judge,
    board: fn(&Rules) -> &Board,
    /// Whether every change is wanted, for the history.
    keeps_changes: bool,
    cwd: &'a str,
    projects: Projects,
    report: &'a mut Report,
}

impl<'a> Events<'a> {
    pub fn new(judge: &'a Judge, cwd: &'a str, projects: Projects, report: &'a mut Report) -> Self {
        let keeps_changes = judge.rules().want_history();
        Self { list: Vec::new(), judge, board: Rules::board, keeps_changes, cwd, projects, report }
    }

    /// The same, for a part of the rules and not for the history.
    pub fn only_for(self, board: fn(&Rules) -> &Board) -> Self {
        Self { board, keeps_changes: false, ..self }
    }

    /// Marks the events so far as those of a file tool.
    pub fn by_hand(mut self) -> Self {
        self.list.iter_mut().for_each(|event| event.by_hand = true);
        self
    }

    /// Takes the events so far.
    pub fn take(&mut self) -> Vec<Arc<Event>> {
        self.list.drain(..).map(Arc::new).collect()
    }

    pub fn finish(mut self) -> Vec<Arc<Event>> {
        self.take()
    }

    pub fn skip(&mut self, what: &str, why: Skip) {
        self.report.skip(what, why);
    }

    /// The event of an action that is about no file.
    pub fn text(&mut self, action: &Action) {
        let board = (self.board)(self.judge.rules());
        if !builder::text_kind(action).is_some_and(|kind| board.wants_kind(kind)) {
            return;
        }
        match action {
            _ if !builder::is_too_long(action) => {}
            Action::Tool { server, tool, .. } => self.skip(&format!("the input of {server}'s {tool}"), Skip::TooLarge),
            _ => self.skip("the end of a command's output", Skip::TooLarge),
        }
        self.list.extend(builder::text_event(self.projects.place(self.cwd, None), action));
    }

    pub fn read(&mut self, file: &str, shown: Option<&Excerpt>) {
        let file = path::absolute(self.cwd, file);
        let whole = || shown.filter(|shown| shown.start == 1 && shown.reaches_end).map(|shown| shown.text.clone());
        if self.is_watched(&file, Touch::read(String::new())) {
            let touch = self.content(&file, whole).and_then(Touch::read);
            self.add(&file, touch);
        }
    }

    /// Whether a change may be wanted. That is known without reading the file.
    pub fn wants(&mut self, change: &FileChange) -> bool {
        let blank = match change.effect {
            Effect::Delete => Some(Touch::delete(None)),
            _ => Touch::write(&Before::Unknown, String::new()),
        };
        self.keeps_changes || self.is_watched(&change.target(self.cwd), blank)
    }

    /// A change that has been made to a file that held `before`. Unless it is `exact`, the disk tells the result.
    pub fn change(&mut self, change: &FileChange, before: &Before, exact: bool) {
        let file = change.target(self.cwd);
        let old = if let Before::Content(old) = before { Some(old.as_str()) } else { None };
        let after = match &change.effect {
            Effect::Delete => return self.delete(&file, old),
            Effect::Write(text) if exact => self.admit(&file, text),
            effect => self.content(&file, || apply(old, effect).ok().flatten()),
        };
        let Some(after) = after else { return };
        let undone = if old.is_none() && *before != Before::Absent { undo(&change.effect, &after) } else { None };
        self.add(&file, Touch::write(undone.map(Before::Content).as_ref().unwrap_or(before), after));
    }

    /// Changes that are about to be made. Returns the disk as they would leave it.
    pub fn plan<'c>(&mut self, changes: impl Iterator<Item = &'c FileChange>) -> Overlay {
        let (mut planned, changes) = (Overlay::new(Some(Arc::new(Disk))), changes.collect::<Vec<_>>());
        if !changes.iter().any(|change| self.wants(change)) {
            return planned;
        }
        for change in changes {
            let (source, file) = (path::absolute(self.cwd, &change.path), change.target(self.cwd));
            let old = planned.read(&source);
            match apply(old.as_deref(), &change.effect) {
                Ok(Some(after)) => {
                    let unread = if planned.stat(&source).is_some() { Before::Present } else { Before::Absent };
                    let before = old.map_or(unread, Before::Content);
                    self.change(&FileChange { effect: Effect::Write(after.clone()), ..change.clone() }, &before, true);
                    planned.remove(&source);
                    planned.write(&file, after);
                }
                Ok(None) => {
                    self.delete(&source, old.as_deref());
                    planned.remove(&source);
                }
                // A host may match more loosely than we do, so the edit may well happen.
                Err(_) => {
                    for (old, new) in pieces(&change.effect) {
                        self.add(&file, Some(Touch::fragment(old, new)));
                    }
                }
            }
        }
        planned
    }

    fn delete(&mut self, file: &str, old: Option<&str>) {
        let old = old.and_then(|old| self.admit(file, old));
        self.add(file, Some(Touch::delete(old)));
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

    /// Holds a text that did not come from the disk to the same limit.
    fn admit(&mut self, file: &str, text: &str) -> Option<String> {
        if text.len() > MAX_FILE_BYTES {
            self.report.skip(file, Skip::TooLarge);
            return None;
        }
        Some(text.to_owned())
    }

    /// Whether some handler watches this file for events like that of a `blank` touch, whatever their text.
    fn is_watched(&mut self, file: &str, blank: Option<Touch>) -> bool {
        let event = blank.map(|blank| blank.event(self.projects.place(self.cwd, Some(file)), file));
        event.is_some_and(|event| {
            let rules = self.judge.rules_for(&event);
            let board = (self.board)(&rules);
            board.wants(&event) || (is_notebook(&event) && board.wants_kind(event.kind()))
        })
    }

    fn add(&mut self, file: &str, touch: Option<Touch>) {
        self.list.extend(touch.map(|touch| touch.event(self.projects.place(self.cwd, Some(file)), file)));
    }
}
