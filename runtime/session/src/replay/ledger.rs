//! Applies one step's changes to the files, and keeps what each file went through.

use std::collections::HashMap;
use std::sync::Arc;

use backseat_model::{Before, Effect, Excerpt, FileChange, path};

use super::edit::{self, Edited};
use crate::builder::Texts;
use crate::content::{Content, is_text};
use crate::overlay::{Known, Overlay};

/// How much one step may write. A few copies of a folder into itself would otherwise fill the memory.
const MAX_STEP_BYTES: usize = 64 << 20;
/// What a write counts as besides its text, so that empty files have a limit too.
const BYTES_PER_WRITE: usize = 4096;

/// What happened to a file, on its way to becoming an event.
pub(super) struct Entry {
    /// Absolute.
    pub path: String,
    pub texts: Texts,
    pub moved_from: Option<String>,
    /// Whether a read shows what the file was not known to hold, so that it may tell a finding's fate.
    pub is_news: bool,
}

impl Entry {
    fn new(path: &str, texts: Texts) -> Self {
        Self { path: path.to_owned(), texts, moved_from: None, is_news: false }
    }
}

pub(super) struct Ledger<'a> {
    pub tree: &'a mut Overlay,
    /// In order. One that was superseded is `None`.
    pub entries: Vec<Option<Entry>>,
    pub unseen: u64,
    pub skipped: u64,
    /// Where each file's write is, so that a file that the step writes again has one event.
    writes: HashMap<String, usize>,
    written: usize,
}

impl<'a> Ledger<'a> {
    pub fn new(tree: &'a mut Overlay) -> Self {
        Self { tree, entries: Vec::new(), unseen: 0, skipped: 0, writes: HashMap::new(), written: 0 }
    }

    /// Whether the step has written so much that the rest of a command is not followed.
    pub fn is_full(&self) -> bool {
        self.written > MAX_STEP_BYTES
    }

    /// What is known of a file's text, unless detectors may not see it.
    pub fn content(&self, path: &str) -> Option<Arc<Content>> {
        match self.tree.get(path) {
            Some(Known::File(content)) => Some(content.clone()),
            Some(Known::Skipped) => None,
            _ => Some(Arc::new(Content::UNKNOWN)),
        }
    }

    /// A read that showed an excerpt, perhaps `printed` by a command. One of which nothing is known gives no event.
    pub fn read(&mut self, path: &str, shown: Option<&Excerpt>, printed: bool) {
        let was_file = self.tree.get(path).is_some_and(Known::is_file);
        let known = self.content(path);
        if let Some(excerpt) = shown.filter(|shown| known.is_some() || (shown.start <= 1 && shown.reaches_end)) {
            let content = known.as_deref().unwrap_or(&Content::UNKNOWN).with_excerpt(excerpt, printed);
            if content.as_ref() != known.as_deref() {
                self.tree.set(path, Known::file(content));
            }
        }
        match self.content(path) {
            None => self.skipped += 1,
            Some(content) if *content == Content::UNKNOWN => {}
            Some(content) => {
                let is_news =
                    was_file && content.is_whole() && !known.is_some_and(|known| Arc::ptr_eq(&known, &content));
                self.entries.push(Some(Entry { is_news, ..Entry::new(path, Texts::Read(content)) }));
            }
        }
    }

    /// A change that a host recorded, with paths from `cwd`.
    pub fn change(&mut self, cwd: &str, change: &FileChange) {
        let from = path::absolute(cwd, &change.path);
        let to = change.moved_to.as_ref().map_or_else(|| from.clone(), |to| path::absolute(cwd, to));
        self.note(&from, &change.before);
        let moved_from = (to != from).then(|| from.clone());
        let absent = matches!(self.tree.get(&from), Some(Known::Absent));
        let known = if change.before == Before::Absent { Some(Arc::new(Content::EMPTY)) } else { self.content(&from) };
        let edited = match (&change.effect, known.as_deref()) {
            (Effect::Delete, _) => return self.delete(&from),
            (Effect::Write(text), known) if moved_from.is_none() => {
                let after = Content::whole(text.clone());
                if let (Before::Diffed(hints), Some(known), Some(after)) = (&change.before, known, &after) {
                    self.tree.set(&from, Known::file(Some(edit::undo(known, after, hints))));
                }
                return self.write(&to, after);
            }
            (Effect::Write(text), Some(known)) => {
                let before = if known.is_whole() { known.clone() } else { Content::UNKNOWN };
                Content::whole(text.clone()).map_or(Edited::Skipped, |after| Edited::Placed { before, after })
            }
            (Effect::Unknown, _) => {
                self.unseen += 1;
                self.tree.set(&to, Known::Forgotten);
                return moved_from.into_iter().for_each(|from| self.tree.set(&from, Known::Absent));
            }
            (_, None) => Edited::Skipped,
            (Effect::Edit { replacements, hints }, Some(known)) => {
                let recorded = matches!(change.before, Before::Content(_));
                edit::edit(known, recorded, replacements, hints)
            }
            (Effect::Patch(hunks), Some(known)) => edit::patch(known, hunks),
        };
        // An edit of nothing creates a file.
        let fills = matches!(&edited, Edited::Placed { before, .. } if before.is_whole() && before.raw().is_empty());
        let is_new = fills && (absent || self.tree.get(&from).is_none());
        self.record(&to, edited, is_new, moved_from);
    }

    /// Takes in what a host recorded of a file just before a change.
    pub fn note(&mut self, path: &str, before: &Before) {
        let known = match (before, self.tree.get(path)) {
            (Before::Absent, _) => Known::Absent,
            (Before::Present | Before::Diffed(_), known) if !known.is_some_and(Known::is_file) => {
                Known::file(Some(Content::UNKNOWN))
            }
            // Some hosts record it without the carriage returns that we know it has.
            (Before::Content(text), Some(Known::File(known))) if !text.contains('\r') && known.is_like(text) => return,
            (Before::Content(text), _) => Known::file(Content::whole(text.clone())),
            (Before::Unknown | Before::Present | Before::Diffed(_), _) => return,
        };
        self.tree.set(path, known);
    }

    /// Gives a file new content. If the session has not met the file before, it counts as created.
    pub fn write(&mut self, path: &str, after: Option<Content>) {
        let is_new = !self.tree.get(path).is_some_and(Known::is_file);
        let before = self.content(path).filter(|before| before.is_whole());
        self.put(path, before, after, is_new, None);
    }

    pub fn append(&mut self, path: &str, text: &str) {
        if matches!(self.tree.get(path), Some(Known::Absent)) {
            return self.write(path, Content::whole(text.to_owned()));
        }
        match self.content(path).filter(|_| is_text(text)) {
            Some(known) if known.is_open() => {
                let edited = Edited::Fragment { old: String::new(), new: text.to_owned(), after: (*known).clone() };
                self.record(path, edited, false, None);
            }
            known => {
                let after = known.as_ref().and_then(|known| known.appended(text));
                self.put(path, known, after, false, None);
            }
        }
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        let content = self.content(from);
        let temporary = self.writes.get(from).copied();
        if let Some(at) = temporary
            .filter(|at| matches!(self.entries[*at], Some(Entry { texts: Texts::Write { is_new: true, .. }, .. })))
        {
            // Written under one name only to be moved to another.
            self.entries[at] = None;
            self.write(to, content.as_deref().cloned());
        } else {
            self.writes.remove(to);
            self.put(to, content.clone(), content.as_deref().cloned(), false, Some(from.to_owned()));
        }
        self.writes.remove(from);
        self.tree.set(from, Known::Absent);
    }

    pub fn delete(&mut self, path: &str) {
        match self.content(path) {
            Some(before) => self.entries.push(Some(Entry::new(path, Texts::Delete(before)))),
            None => self.skipped += 1,
        }
        self.writes.remove(path);
        self.tree.set(path, Known::Absent);
    }

    fn record(&mut self, path: &str, edited: Edited, is_new: bool, moved_from: Option<String>) {
        if let Some(from) = &moved_from {
            self.writes.remove(from);
            self.tree.set(from, Known::Absent);
        }
        match edited {
            Edited::Placed { before, after } => {
                self.put(path, Some(Arc::new(before)), Some(after), is_new, moved_from);
            }
            Edited::Fragment { old, new, after } if is_text(&old) && is_text(&new) => {
                self.writes.remove(path);
                self.tree.set(path, Known::file(Some(after)));
                self.entries.push(Some(Entry { moved_from, ..Entry::new(path, Texts::Fragment { old, new }) }));
            }
            Edited::Fragment { .. } | Edited::Skipped => self.put(path, None, None, false, None),
        }
    }

    fn put(
        &mut self,
        path: &str,
        before: Option<Arc<Content>>,
        after: Option<Content>,
        is_new: bool,
        moved_from: Option<String>,
    ) {
        self.written += BYTES_PER_WRITE + after.as_ref().map_or(0, |after| after.raw().len());
        let previous = self.content(path);
        let known = Known::file(after);
        self.tree.set(path, known.clone());
        let Known::File(after) = known else {
            self.skipped += 1;
            return;
        };
        if let Some(Some(Entry { texts: Texts::Write { after: earlier, .. }, .. })) =
            self.writes.get(path).map(|at| &mut self.entries[*at])
            && moved_from.is_none()
            && earlier.is_whole()
            && previous.is_some_and(|previous| Arc::ptr_eq(&previous, earlier))
        {
            *earlier = after;
            return;
        }
        self.writes.insert(path.to_owned(), self.entries.len());
        self.entries.push(Some(Entry { moved_from, ..Entry::new(path, Texts::Write { before, after, is_new }) }));
    }
}
