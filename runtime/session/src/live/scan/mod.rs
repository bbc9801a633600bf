//! What files held before a call, and so what a shell command changed.
//!
//! A session keeps one snapshot of each tree that its commands run in, and brings it up to date before and
//! after each command that can write. What differs before a command is not that command's doing. It may be the doing
//! of another that is still running, so it goes into that one's account in the ledger. After a command, its account
//! and what differs now are its changes. So calls may overlap, or never finish, and each change is reported once.

mod changes;
mod history;
mod index;
mod renames;
mod repo;
mod rules;
mod snapshot;
mod stamp;
mod store;
mod tree;
mod walk;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use backseat_detect::Disk;
use backseat_model::{Before, FileChange, blocklist, decode_file, path};
use serde::{Deserialize, Serialize};

use self::changes::Comparison;
use self::history::Mark;
use self::snapshot::{Content, Known, Version};
use self::stamp::Stamp;
pub(super) use self::stamp::now;
use self::store::{CAPACITY, Store};
use self::tree::{Scanned, TREE_LIMIT};
use super::clock::Clock;
use super::record::Record;
use super::{Report, Skip};
use crate::project::Projects;

/// The most calls in the ledger. A call that the user refuses never finishes, and is pushed out in time.
const MAX_CALLS: usize = 128;
/// A command that has been silent for this long no longer keeps a full store from being emptied.
const LONGEST_CALL: Duration = Duration::from_mins(10);
/// A full store is started afresh once this much of it is no longer needed.
const WASTE_LIMIT: u64 = 2 << 20;

/// Files by absolute path, as they were. One that did not exist has no version.
type Account = BTreeMap<String, Option<Version>>;

#[derive(Debug, Default, Serialize, Deserialize)]
struct Ledger {
    calls: Vec<Pending>,
    /// The roots whose snapshots go with the present store, each with the number of scans in a row that were given up.
    trees: BTreeMap<String, u8>,
    /// How large the store should be, and how much of that is of no more use.
    stored: u64,
    waste: u64,
    /// Something that was stored could not be read back.
    spoiled: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Pending {
    call: CallKey,
    began: Duration,
    /// The trees that a shell command may change. A file tool has none.
    roots: Vec<String>,
    /// By each repository's top folder.
    marks: BTreeMap<String, Mark>,
    account: Account,
}

/// Names a call among those of a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct CallKey {
    pub thread: u64,
    pub call: u64,
}

/// The folders that a tracker needs to know.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    /// All our state, and this session's folder in it.
    pub state: &'a Path,
    pub folder: &'a Path,
    pub home: Option<&'a str>,
}

/// The ledger and the store, locked for one piece of work.
pub(super) struct Tracker<'a> {
    ledger: Record<Ledger>,
    store: Store,
    site: Site<'a>,
    clock: Clock,
    report: &'a mut Report,
}

impl<'a> Tracker<'a> {
    /// A session's tracker. Without `create`, only one that exists already.
    pub fn open(site: Site<'a>, create: bool, clock: Clock, report: &'a mut Report) -> Option<Self> {
        let (ledger, store) = (site.folder.join("calls"), site.folder.join("store"));
        let ledger = if create { Record::open(&ledger, report) } else { Record::existing(&ledger, report) }?;
        let store = report.unless_failed(&store, Store::open(&store))?;
        Some(Self { ledger, store, site, clock, report })
    }

    /// Saves what changed and releases the lock.
    pub fn close(mut self) {
        self.report.unless_failed(&self.site.folder.join("store"), self.store.flush());
        self.ledger.value.stored = self.store.size();
        self.ledger.save(self.report);
    }

    /// Notes how the trees stand before a command.
    pub fn before_command(&mut self, call: CallKey, roots: Vec<String>) {
        let mut pending = self.begin(call);
        for root in roots {
            let Some(Scanned { before, repos, .. }) = self.scan(&root) else { continue };
            for other in self.ledger.value.calls.iter_mut().filter(|other| other.roots.contains(&root)) {
                for (path, version) in &before {
                    other.account.entry(path.clone()).or_insert_with(|| version.clone());
                }
            }
            pending.marks.extend(repos.iter().map(|repo| (repo.top.clone(), Mark::take(repo))));
            pending.roots.push(root);
        }
        self.ledger.value.calls.extend(Some(pending).filter(|pending| !pending.roots.is_empty()));
    }

    /// What a command changed, if we saw it begin. `checks_out` says that its text asks git for content.
    pub fn after_command(&mut self, call: CallKey, checks_out: bool) -> Option<Vec<FileChange>> {
        let calls = &mut self.ledger.value.calls;
        let at = calls.iter().position(|each| each.call == call && !each.roots.is_empty())?;
        let Pending { roots, marks, mut account, .. } = calls.remove(at);
        let (mut files, mut all_repos) = (BTreeMap::new(), Vec::new());
        for root in &roots {
            let Some(Scanned { before, repos, snapshot }) = self.scan(root) else {
                self.report.skip(root, Skip::OutOfTime);
                continue;
            };
            for (path, version) in before {
                account.entry(path).or_insert(version);
            }
            for (path, was) in &account {
                let is = match path::inside(root, path).map(|path| snapshot.value.get(path)) {
                    Some(Known::File(version)) => Some(version.clone()),
                    Some(Known::Absent) => None,
                    Some(Known::Hidden) | None => continue,
                };
                files.insert(path.clone(), (was.clone(), is));
            }
            all_repos.extend(repos);
        }
        for other in self.ledger.value.calls.iter_mut().filter(|other| !other.roots.is_empty()) {
            other.account.retain(|path, was| files.get(path).is_none_or(|(reported, _)| reported != was));
        }
        let mut comparison = Comparison::new(&all_repos, &marks, checks_out, &mut self.store);
        let changes = comparison.changes(&files, self.clock.share(40), self.report);
        self.ledger.value.spoiled |= comparison.store_failed;
        Some(changes)
    }

    /// Keeps the files that a file tool is about to change.
    pub fn before_tool(&mut self, call: CallKey, files: &[String]) {
        let mut pending = self.begin(call);
        pending.account = files.iter().map(|path| (path.clone(), self.keep(path))).collect();
        self.ledger.value.calls.push(pending);
    }

    /// What a file held before a file tool ran. The call stays on record, since a second install will ask too.
    pub fn old_content(&mut self, call: CallKey, path: &str) -> Before {
        let pending = self.ledger.value.calls.iter().find(|each| each.call == call);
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
            if self.ledger.value.calls.iter().any(watches) {
                let version = self.keep(path);
                for pending in self.ledger.value.calls.iter_mut().filter(|pending| watches(pending)) {
                    pending.account.insert(path.clone(), version.clone());
                }
            }
        }
    }

    /// Drops the calls of a thread whose turn is over.
    pub fn end_turn(&mut self, thread: u64) {
        self.ledger.value.calls.retain(|each| each.call.thread != thread);
    }

    /// Makes room for a call, in the ledger and in the store.
    fn begin(&mut self, call: CallKey) -> Pending {
        let (ledger, began) = (&mut self.ledger.value, now());
        ledger.calls.retain(|each| each.call != call);
        if ledger.calls.len() >= MAX_CALLS {
            ledger.calls.remove(ledger.calls.iter().position(|each| each.roots.is_empty()).unwrap_or(0));
        }
        let is_running = |each: &Pending| !each.roots.is_empty() && began < each.began + LONGEST_CALL;
        let is_broken = ledger.spoiled || self.store.size() < ledger.stored;
        let is_orphaned = ledger.stored == 0 && self.store.size() > 0;
        let is_clogged = self.store.size() + WASTE_LIMIT > TREE_LIMIT && ledger.waste > WASTE_LIMIT;
        if (is_broken || is_orphaned || is_clogged) && !ledger.calls.iter().any(is_running) {
            *ledger = Ledger::default();
            self.report.unless_failed(&self.site.folder.join("store"), self.store.clear());
        }
        Pending { call, began, roots: Vec::new(), marks: BTreeMap::new(), account: Account::new() }
    }

    /// The file as it is now, kept for the length of one call.
    fn keep(&mut self, path: &str) -> Option<Version> {
        let metadata = std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?;
        let stamp = Stamp::of(&metadata);
        let project = self.project(path);
        let content = self.store_file(project.as_deref(), path, stamp.size, CAPACITY);
        self.ledger.value.waste += content.stored_bytes();
        Some(Version { stamp: stamp.digest(), size: stamp.size, recent: true, content })
    }

    fn project(&self, path: &str) -> Option<String> {
        Projects::new(Arc::new(Disk), self.site.home).root(path)
    }

    /// The one way into the store. A project is no more secret for lying in a folder called `my_secret_plans`, so only
    /// the path within it counts.
    fn store_file(&mut self, project: Option<&str>, path: &str, size: u64, limit: u64) -> Content {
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
