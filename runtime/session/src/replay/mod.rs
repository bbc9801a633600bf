//! Turns the steps of a saved session into events.
//!
//! A transcript holds pieces of files. [`Replay`] keeps what is known of each, from reads, writes, recorded originals,
//! diffs and the shell commands whose effect their text fixes. It never invents content, and it never takes today's
//! disk for the past: the disk only shows through to detectors where the record says nothing.

mod content;
mod edit;
mod effects;
mod hints;
mod ledger;
mod printed;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::AddAssign;
use std::sync::Arc;

use backseat_model::{Action, Coverage, Detail, Event, EventKind, Files, MAX_TEXT_UNITS, Place, Step, diff, path};
use serde::Serialize;

use self::content::{Content, GAP};
use self::ledger::{Entry, Ledger};
use self::tree::Tree;
use crate::project::Projects;

/// Claude Code keeps its worktrees here, and removes them when they are done with.
const WORKTREES: &str = "/.claude/worktrees/";

/// An event, with the files as they were just after it.
#[derive(Clone)]
pub struct Replayed {
    /// The event.
    pub event: Arc<Event>,
    /// What a detector's `fs` sees.
    pub files: Arc<dyn Files>,
    /// The old absolute path of a file that was renamed.
    pub moved_from: Option<String>,
}

/// How much of a session could be replayed. The counts do not depend on which kinds of event are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    /// Events whose text is known whole.
    pub whole: u64,
    /// Events whose text is known in part.
    pub partial: u64,
    /// Changes that could not be replayed.
    pub unseen: u64,
    /// Files, outputs and inputs past a size limit, and files that are not text.
    pub skipped: u64,
    /// The writes and deletes among the whole events.
    pub whole_changes: u64,
    /// The writes and deletes among the partial events.
    pub partial_changes: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.whole += other.whole;
        self.partial += other.partial;
        self.unseen += other.unseen;
        self.skipped += other.skipped;
        self.whole_changes += other.whole_changes;
        self.partial_changes += other.partial_changes;
    }
}

/// Replays one session, with its subagents, since they share its files.
pub struct Replay {
    tree: Tree,
    /// The last tree that was handed out, for the events that follow with no change between.
    snapshot: Arc<Tree>,
    projects: Option<Projects>,
    /// The session's first folder, and whether it exists here.
    start: Option<(String, bool)>,
    wanted: Vec<EventKind>,
    counts: Counts,
    /// The files of the last change by a tool, unless a command has begun since.
    patched: Vec<String>,
}

impl Replay {
    /// Starts a session. Without a `disk`, nothing of this machine is consulted. The user's `home` is never a project.
    pub fn new(disk: Option<Arc<dyn Files>>, home: Option<&str>) -> Self {
        let projects = disk.clone().map(|disk| Projects::new(disk, home));
        let tree = Tree::new(disk);
        let (snapshot, wanted) = (Arc::new(tree.clone()), EventKind::ALL.to_vec());
        Self { tree, snapshot, projects, start: None, wanted, counts: Counts::default(), patched: Vec::new() }
    }

    /// Builds only the kinds of event that are wanted, and those that tell the [fate](crate::fate) of their findings.
    #[must_use]
    pub fn wanting(mut self, wants: impl Fn(EventKind) -> bool) -> Self {
        let changes = [EventKind::Write, EventKind::Delete];
        self.wanted.retain(|kind| wants(*kind) || (changes.contains(kind) && changes.into_iter().any(&wants)));
        self
    }

    /// The counts of the steps applied so far.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Takes in a step that another session has reported already, as a fork repeats its origin's: it changes the
    /// files, and gives no events or counts.
    pub fn recall(&mut self, step: &Step) {
        let (wanted, counts) = (std::mem::take(&mut self.wanted), self.counts);
        self.apply(step);
        (self.wanted, self.counts) = (wanted, counts);
    }

    /// The events of the session's next step.
    pub fn apply(&mut self, step: &Step) -> Vec<Replayed> {
        let cwd = &*step.cwd;
        if self.start.is_none() {
            let folder = path::absolute("/", cwd);
            let exists = self.tree.disk.as_ref().and_then(|disk| disk.stat(&folder)).is_some_and(|stat| stat.is_dir);
            self.start = Some((folder, exists));
        }
        let mut events: Vec<_> = self.text_event(step).map(|event| (event, None)).into_iter().collect();

        let mut ledger = Ledger::new(&mut self.tree);
        match &step.action {
            Action::Read { path, shown } => ledger.read(&path::absolute(cwd, path), shown.as_ref(), false),
            Action::Change(changes) => {
                for change in changes {
                    ledger.change(cwd, change);
                }
                self.patched = changes.iter().map(|change| path::absolute(cwd, &change.path)).collect();
            }
            Action::Command { .. } => self.patched.clear(),
            Action::Ran { command, result } => ledger.ran(command, cwd, result, &self.patched),
            _ => {}
        }
        let Ledger { entries, unseen, skipped, .. } = ledger;
        self.counts += Counts { unseen, skipped, ..Counts::default() };
        events.extend(entries.into_iter().flatten().filter_map(|(path, entry)| self.file_event(cwd, &path, entry)));

        if !events.is_empty() && !self.snapshot.is_same(&self.tree) {
            self.snapshot = Arc::new(self.tree.clone());
        }
        let by_hand = matches!(step.action, Action::Change(_));
        let replayed = |(event, moved_from)| Replayed {
            event: Arc::new(Event { by_hand, ..event }),
            files: self.snapshot.clone(),
            moved_from,
        };
        events.into_iter().map(replayed).collect()
    }

    /// The step's event that is about no file.
    fn text_event(&mut self, step: &Step) -> Option<Event> {
        let (kind, text, detail) = match &step.action {
            Action::Prompt { text, .. } => (EventKind::Prompt, text, Detail::Prompt),
            Action::Command { command } => (EventKind::Command, command, Detail::Command),
            Action::Ran { command, result } => return self.output(&step.cwd, command, result.output.as_deref()?),
            Action::Tool { server, tool, input } => {
                let event = Event::tool(self.place(&step.cwd, None), server, tool, input);
                *if event.is_some() { &mut self.counts.whole } else { &mut self.counts.skipped } += 1;
                return event.filter(|_| self.wanted.contains(&EventKind::Tool));
            }
            _ => return None,
        };
        if text.is_empty() {
            return None;
        }
        self.counts.whole += 1;
        self.wanted.contains(&kind).then(|| Event::new(self.place(&step.cwd, None), text, detail))
    }

    fn output(&mut self, cwd: &str, command: &str, text: &str) -> Option<Event> {
        if text.trim().is_empty() {
            return None;
        }
        let cut = text.len() > MAX_TEXT_UNITS && text.encode_utf16().nth(MAX_TEXT_UNITS).is_some();
        *if cut { &mut self.counts.skipped } else { &mut self.counts.whole } += 1;
        // No character takes more than three bytes for one UTF-16 unit.
        let enough = &text[..text.ceil_char_boundary(3 * MAX_TEXT_UNITS)];
        let wanted = self.wanted.contains(&EventKind::Output);
        wanted.then(|| Event::output(self.place(cwd, None), command, enough.to_owned()))?.map(|(event, _)| event)
    }

    fn file_event(&mut self, cwd: &str, path: &str, entry: Entry) -> Option<(Event, Option<String>)> {
        let (kind, whole) = match &entry {
            Entry::Read { content, .. } => (EventKind::Read, content.is_whole()),
            Entry::Write { after, .. } => (EventKind::Write, after.is_whole()),
            Entry::Fragment { .. } => (EventKind::Write, false),
            Entry::Delete { before } => (EventKind::Delete, before.is_whole()),
        };
        let (whole, partial, change) = (u64::from(whole), u64::from(!whole), u64::from(kind.is_deed()));
        self.counts += Counts {
            whole,
            partial,
            whole_changes: whole * change,
            partial_changes: partial * change,
            ..Counts::default()
        };
        let tells_fate = matches!(entry, Entry::Read { news: true, .. }) && self.wanted.contains(&EventKind::Write);
        (tells_fate || self.wanted.contains(&kind)).then(|| build(self.place(cwd, Some(path)), path, entry))
    }

    fn place(&mut self, cwd: &str, file: Option<&str>) -> Place {
        let mut place = match (&mut self.projects, &self.start) {
            (Some(projects), Some((_, true))) => projects.place(cwd, file),
            (_, start) => {
                Place { cwd: path::absolute("/", cwd), project: start.as_ref().map(|(first, _)| first.clone()) }
            }
        };
        let folder = file.and_then(path::parent).unwrap_or(&place.cwd);
        if let Some((_, within)) = folder.rsplit_once(WORKTREES) {
            let worktree = &folder[..folder.len() - within.len() + within.find('/').unwrap_or(within.len())];
            if place.project.as_ref().is_none_or(|project| path::inside(worktree, project).is_none()) {
                place.project = Some(worktree.to_owned());
            }
        }
        place
    }
}

/// The event of an entry, and where its file was moved from.
fn build(place: Place, path: &str, entry: Entry) -> (Event, Option<String>) {
    match entry {
        Entry::Read { content, .. } => {
            let (text, coverage) = content.shown();
            (Event { coverage, ..Event::read(place, path, text) }, None)
        }
        Entry::Write { before, after, is_new, moved_from } => {
            let (text, coverage) = after.shown();
            let changes = known_changes(before.as_deref().map_or("", Content::raw), &after);
            (Event { coverage, ..Event::write_lines(place, path, is_new, text, changes) }, moved_from)
        }
        Entry::Fragment { old, new, moved_from } => {
            let changes = diff::changes(&old, &new);
            (Event { coverage: Coverage::Fragment, ..Event::write_lines(place, path, false, new, changes) }, moved_from)
        }
        Entry::Delete { before } => {
            let (text, coverage) = before.shown();
            let mut event = Event { coverage, ..Event::delete(place, path, text) };
            if let (Detail::Delete { removed, .. }, false) = (&mut event.detail, before.is_whole()) {
                *removed = known_changes(before.raw(), &Content::UNKNOWN).removed;
            }
            (event, None)
        }
    }
}

/// The lines that differ, but for those that are not known.
fn known_changes(before: &str, after: &Content) -> diff::Changes {
    let mut changes = diff::changes(before, after.raw());
    changes.removed.retain(|line| line.text != GAP);
    if !after.is_whole() {
        let lines = after.lines();
        changes.written.retain(|line| lines[*line as usize - 1] != GAP);
    }
    changes
}
