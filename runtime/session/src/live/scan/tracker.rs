//! The ledger and the store under their lock, and what they do for file tools.

use std::path::PathBuf;
use std::time::Duration;

use backseat_model::{Before, blocklist, decode_file, path};
use backseat_platform::{Stamp, now};

use super::ledger::{CallKey, Ledger, Pending};
use super::released::StoredLedger;
use super::seal::Key;
use super::snapshot::{Content, Version};
use super::store::{CAPACITY, Store};
use super::tree::TREE_LIMIT;
use super::waiting;
use crate::live::Report;
use crate::live::clock::Clock;
use crate::live::record::Record;
use crate::project::Projects;

/// The most calls in the ledger. A call that the user refuses never finishes, and is pushed out in time.
const MAX_CALLS: usize = 128;
/// A command that has been silent for this long no longer keeps a full store from being emptied.
const LONGEST_CALL: Duration = Duration::from_mins(10);
/// A full store is started afresh once this much of it is no longer needed.
const WASTE_LIMIT: u64 = 2 << 20;

/// The folders that a tracker needs to know.
pub(in crate::live) struct Site {
    /// All our state, and this session's folder in it.
    pub state: PathBuf,
    pub folder: PathBuf,
    pub projects: Projects,
}

impl Site {
    /// Does something with the tracker, under its lock. Without `create`, only if it has been used before.
    pub fn track<T>(
        &self,
        create: bool,
        clock: Clock,
        report: &mut Report,
        task: impl FnOnce(&mut Tracker) -> T,
    ) -> Option<T> {
        let mut tracker = Tracker::open(self, create, clock, report)?;
        let result = task(&mut tracker);
        tracker.close();
        Some(result)
    }
}

/// The ledger and the store, locked for one piece of work.
pub(in crate::live) struct Tracker<'a> {
    pub(super) ledger: Ledger,
    /// Holds the lock, and gets the ledger back at the end.
    record: Record<StoredLedger>,
    pub(super) store: Store,
    pub(super) site: &'a Site,
    pub(super) clock: Clock,
    pub(super) report: &'a mut Report,
}

impl<'a> Tracker<'a> {
    /// A session's tracker. Without `create`, only one that exists already.
    fn open(site: &'a Site, create: bool, clock: Clock, report: &'a mut Report) -> Option<Self> {
        let (calls, store) = (site.folder.join("calls"), site.folder.join("store"));
        let mut record: Record<StoredLedger> =
            if create { Record::open(&calls, report) } else { Record::existing(&calls, report) }?;
        let key = report.unless_failed(&std::env::temp_dir(), Key::load());
        let store = report.unless_failed(&store, Store::open(&store, key))?;
        Some(Self { ledger: std::mem::take(&mut record.value.0), record, store, site, clock, report })
    }

    /// Saves what changed and releases the lock.
    fn close(mut self) {
        self.report.unless_failed(&self.site.folder.join("store"), self.store.flush());
        self.record.value.0 = Ledger { stored: self.store.size(), ..self.ledger };
        self.record.save(self.report);
    }

    /// Keeps the files that a file tool is about to change.
    pub fn before_tool(&mut self, call: CallKey, files: &[String]) {
        let mut pending = self.begin(call);
        pending.account = files.iter().map(|path| (path.clone(), self.keep(path))).collect();
        self.ledger.calls.push(pending);
    }

    /// What a file held before a file tool ran. The call stays on record, since a second install will ask too.
    pub fn old_content(&mut self, call: CallKey, path: &str) -> Before {
        let pending = self.ledger.calls.iter().find(|each| each.call == call);
        match pending.and_then(|pending| pending.account.get(path)) {
            Some(Some(Version { content: Content::Stored(slot), .. })) => {
                self.store.get(*slot).and_then(|bytes| decode_file(&bytes)).map_or(Before::Present, Before::Content)
            }
            Some(Some(_)) => Before::Present,
            Some(None) => Before::Absent,
            None => Before::Unknown,
        }
    }

    /// Keeps the commands that are running from being charged with what a file tool has just done.
    pub fn after_tool(&mut self, files: &[String]) {
        for path in files {
            let watches = |pending: &Pending| pending.roots.iter().any(|root| path::inside(root, path).is_some());
            if self.ledger.calls.iter().any(watches) {
                let version = self.keep(path);
                for pending in self.ledger.calls.iter_mut().filter(|pending| watches(pending)) {
                    pending.account.insert(path.clone(), version.clone());
                }
            }
        }
    }

    /// Drops the calls of a thread whose turn is over.
    pub fn end_turn(&mut self, thread: u64) {
        self.ledger.calls.retain(|each| each.call.thread != thread);
    }

    /// Makes room for a call, in the ledger and in the store.
    pub(super) fn begin(&mut self, call: CallKey) -> Pending {
        let calls = &mut self.ledger.calls;
        calls.retain(|each| each.call != call);
        if calls.len() >= MAX_CALLS {
            calls.remove(calls.iter().position(|each| !each.is_command()).unwrap_or(0));
        }
        let began = now();
        if self.must_start_afresh(began) {
            self.ledger = Ledger::default();
            self.report.unless_failed(&self.site.folder.join("store"), self.store.clear());
        }
        if self.store.size() == 0 {
            self.ledger.key = self.store.key_id();
        }
        Pending::new(call, began)
    }

    fn must_start_afresh(&self, now: Duration) -> bool {
        let (ledger, size) = (&self.ledger, self.store.size());
        let has_other_key = ledger.key != self.store.key_id();
        // Such a store is of no use even to a command that is running.
        if has_other_key && ledger.key.is_some() {
            return true;
        }
        let is_broken = ledger.spoiled || size < ledger.stored || has_other_key;
        let is_orphaned = ledger.stored == 0 && size > 0;
        let is_clogged = size + WASTE_LIMIT > TREE_LIMIT && ledger.waste > WASTE_LIMIT;
        let is_running = |each: &Pending| each.is_command() && now < each.began + LONGEST_CALL;
        (is_broken || is_orphaned || is_clogged && !waiting::exists(&self.site.folder))
            && !ledger.calls.iter().any(is_running)
    }

    /// The file as it is now, kept for the length of one call.
    fn keep(&mut self, path: &str) -> Option<Version> {
        let metadata = std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?;
        let stamp = Stamp::of(&metadata);
        let project = self.project(path);
        let content = self.store_file(project.as_deref(), path, stamp.size, CAPACITY);
        self.ledger.waste += content.stored_bytes();
        Some(Version { stamp: stamp.digest(), size: stamp.size, recent: true, content })
    }

    pub(super) fn project(&self, path: &str) -> Option<String> {
        self.site.projects.root(path)
    }

    /// The one way into the store. A project is no more secret for lying in a folder called `my_secret_plans`, so only
    /// the path within it counts.
    pub(super) fn store_file(&mut self, project: Option<&str>, path: &str, size: u64, limit: u64) -> Content {
        if blocklist::is_secret(project.and_then(|project| path::inside(project, path)).unwrap_or(path)) {
            return Content::Secret;
        }
        let kept = self.store.keep(path, size, limit);
        kept.unwrap_or_else(|error| {
            self.report.unless_failed::<()>(&self.site.folder.join("store"), Err(error));
            Content::Lost
        })
    }
}
