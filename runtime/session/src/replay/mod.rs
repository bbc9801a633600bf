//! Turns the steps of a saved session into events.
//!
//! A transcript holds pieces of files. [`Replay`] keeps what is known of each, from reads, writes, recorded originals,
//! diffs and the shell commands whose effect their text fixes. It never invents content, and it never takes today's
//! disk for the past: the disk only shows through to detectors where the record says nothing.

mod edit;
mod effects;
mod hints;
mod ledger;
mod printed;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use backseat_model::{Action, Counts, Event, EventKind, Files, Place, Step, path};

use self::ledger::{Entry, Ledger};
use crate::builder::{self, Touch};
use crate::overlay::Overlay;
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Of all events.
    pub events: Counts,
    /// Of the writes and deletes. Whatever was unseen or skipped counts here too.
    pub changes: Counts,
}

impl Totals {
    fn add(&mut self, counts: Counts, is_change: bool) {
        self.events += counts;
        if is_change {
            self.changes += counts;
        }
    }
}

/// Replays one session, with its subagents, since they share its files.
pub struct Replay {
    tree: Overlay,
    /// The last tree that was handed out, for the events that follow with no change between.
    snapshot: Arc<Overlay>,
    projects: Option<Projects>,
    /// The session's first folder, and whether it exists here.
    start: Option<(String, bool)>,
    wanted: Vec<EventKind>,
    totals: Totals,
    /// The files of the last change by a tool, unless a command has begun since.
    patched: Vec<String>,
}

impl Replay {
    /// Starts a session. Without a `disk`, nothing of this machine is consulted. The user's `home` is never a project.
    pub fn new(disk: Option<Arc<dyn Files>>, home: Option<&str>) -> Self {
        let projects = disk.clone().map(|disk| Projects::new(disk, home));
        Self::of(disk, projects)
    }

    /// The same, for a caller who has already found projects on the disk.
    pub(crate) fn on_disk(disk: Arc<dyn Files>, projects: Projects) -> Self {
        Self::of(Some(disk), Some(projects))
    }

    fn of(disk: Option<Arc<dyn Files>>, projects: Option<Projects>) -> Self {
        let tree = Overlay::new(disk);
        let (snapshot, wanted) = (Arc::new(tree.clone()), EventKind::ALL.to_vec());
        Self { tree, snapshot, projects, start: None, wanted, totals: Totals::default(), patched: Vec::new() }
    }

    /// Builds only the kinds of event that are wanted, and those that tell the [fate](crate::fate) of their findings.
    #[must_use]
    pub fn wanting(mut self, wants: impl Fn(EventKind) -> bool) -> Self {
        let changes = [EventKind::Write, EventKind::Delete];
        self.wanted.retain(|kind| wants(*kind) || (changes.contains(kind) && changes.into_iter().any(&wants)));
        self
    }

    /// The counts of the steps applied so far.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// Takes in a step that another session has reported already, as a fork repeats its origin's: it changes the
    /// files, and gives no events or counts.
    pub fn recall(&mut self, step: &Step) {
        let (wanted, totals) = (std::mem::take(&mut self.wanted), self.totals);
        self.apply(step);
        (self.wanted, self.totals) = (wanted, totals);
    }

    /// The events of the session's next step.
    pub fn apply(&mut self, step: &Step) -> Vec<Replayed> {
        let cwd = &*step.cwd;
        let is_history_only = matches!(step.action, Action::Aside { .. } | Action::Say { .. } | Action::Stop { .. });
        if self.start.is_none() && !is_history_only {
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
        self.totals.add(Counts { unseen, skipped, ..Counts::default() }, true);
        events.extend(entries.into_iter().flatten().filter_map(|entry| self.file_event(cwd, entry)));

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
        let kind = builder::text_kind(&step.action)?;
        // The end of a turn holds nothing that could go unseen.
        if kind != EventKind::Stop {
            let skipped = builder::is_too_long(&step.action);
            self.totals.add(Counts { whole: (!skipped).into(), skipped: skipped.into(), ..Counts::default() }, skipped);
        }
        self.wanted.contains(&kind).then(|| builder::text_event(self.place(&step.cwd, None), &step.action))?
    }

    fn file_event(&mut self, cwd: &str, entry: Entry) -> Option<(Event, Option<String>)> {
        let Entry { path, texts, moved_from, is_news } = entry;
        let touch = Touch(texts);
        let (kind, whole) = (touch.kind(), touch.is_whole());
        self.totals.add(Counts { whole: whole.into(), partial: (!whole).into(), ..Counts::default() }, kind.is_deed());
        let tells_fate = is_news && self.wanted.contains(&EventKind::Write);
        (tells_fate || self.wanted.contains(&kind))
            .then(|| (touch.event(self.place(cwd, Some(&path)), &path), moved_from))
    }

    /// Where an event in the folder `cwd`, about the absolute `file` if it has one, happens.
    pub(crate) fn place(&mut self, cwd: &str, file: Option<&str>) -> Place {
        let mut place = match (&self.projects, &self.start) {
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
