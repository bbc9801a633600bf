//! Brings one tree's snapshot up to date.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::ledger::Account;
use super::repo::Repo;
use super::snapshot::{Content, Entry, Folder, Known, Snapshot, join};
use super::store::CAPACITY;
use super::tracker::Tracker;
use super::walk::{Overrun, Walk, Walked};
use crate::live::record::Record;

/// How far snapshots may fill the store. The rest is for the files that file tools are about to change.
pub(super) const TREE_LIMIT: u64 = CAPACITY - (2 << 20);
/// After this many scans in a row that ran out of time, a tree is left alone. One may only have met a cold disk.
const MAX_OVERRUNS: u8 = 3;

pub(super) struct Scanned {
    /// The files that differ from the last scan, as they were then.
    pub before: Account,
    pub repos: Vec<Arc<Repo>>,
    pub snapshot: Record<Snapshot>,
}

impl Tracker<'_> {
    pub(super) fn scan(&mut self, root: &str) -> Option<Scanned> {
        let overruns = self.ledger.trees.get(root).copied();
        if overruns >= Some(MAX_OVERRUNS) {
            return None;
        }
        let file = self.site.folder.join(format!("tree-{:016x}", xxh3_64(root.as_bytes())));
        if overruns.is_none() {
            // It would point into a store that is gone.
            std::fs::remove_file(&file).ok();
        }
        let mut snapshot = Record::<Snapshot>::open(&file, self.report)?;
        let walked = Walk::new(root, &snapshot.value, &self.ledger.repos, &self.site.state, self.clock.share(75)).run();
        let overruns = match walked {
            Ok(_) => 0,
            Err(Overrun::Time) => overruns.unwrap_or(0) + 1,
            Err(Overrun::Size) => MAX_OVERRUNS,
        };
        self.ledger.trees.insert(root.to_owned(), overruns);
        let give_up = |why| self.report.problem(format!("changes that commands make in {root} go unseen: {why}"));
        let Walked { mut changed, repos } = walked.map_err(give_up).ok()?;

        for repo in &repos {
            self.ledger.repos.entry(repo.top.clone()).or_default().settings.clone_from(&repo.settings);
        }

        let mut before = Account::new();
        if !changed.is_empty() {
            self.store_unread(root, &mut changed);
            for (path, was) in snapshot.value.update(changed) {
                self.ledger.waste += was.as_ref().map_or(0, |was| was.content.stored_bytes());
                if !matches!((&was, snapshot.value.get(&path)), (Some(was), Known::File(is)) if was.same_as(is)) {
                    before.insert(join(root, &path), was);
                }
            }
            if !snapshot.save(self.report) {
                return None;
            }
        }
        Some(Scanned { before, repos, snapshot })
    }

    /// Copies in the files that git does not have. The smallest go first, so that a full store misses the fewest.
    fn store_unread(&mut self, root: &str, changed: &mut [(String, Option<Folder>)]) {
        let mut unread = Vec::new();
        for (path, folder) in changed {
            for (name, entry) in folder.iter_mut().flat_map(|folder| &mut folder.entries) {
                if let Entry::File(version) = entry
                    && version.content == Content::Unread
                {
                    unread.push((&*path, &*name, version));
                }
            }
        }
        unread.sort_by_key(|(_, _, version)| version.size);
        let (clock, project) = (self.clock.share(30), self.project(root));
        for (folder, name, version) in unread.into_iter().take_while(|_| !clock.is_up()) {
            let path = join(root, &join(folder, name));
            version.content = self.store_file(project.as_deref(), &path, version.size, TREE_LIMIT);
        }
    }
}
