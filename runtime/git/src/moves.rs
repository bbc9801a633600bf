//! What git itself put into the files since a mark.
//!
//! The evidence is git's own: its logs, and what a merge leaves behind. So a checkout is recognised whether the agent
//! typed it, or a script or `gh` ran it.

use std::collections::HashMap;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::mark::{LogEntry, PLACE_ENTRIES, or_nothing};
use crate::revisions::is_id;
use crate::{Difference, End, Mark, Repo, Result};

/// The most entries of `HEAD`'s log that are read. A longer log is read only if the mark is not among the first few.
const MAX_ENTRIES: usize = 4096;

/// Why a file went from one blob to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// A commit recorded what somebody wrote.
    Commit,
    /// `HEAD` moved, as in a checkout, a pull or a rebase.
    Move,
    /// A stash or a merge may have done this to the file.
    Guess,
}

/// One change of a file in git. A side with no blob had no file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Why.
    pub cause: Cause,
    /// The blob before.
    pub old: Option<String>,
    /// The blob after.
    pub new: Option<String>,
}

/// What happened in a repository since a mark, if git may have written any file.
#[derive(Debug)]
pub struct Moves {
    /// Oldest first.
    files: HashMap<String, Vec<Step>>,
    /// The commit at the mark, which `git restore` and `git reset` bring back.
    pub old_head: Option<String>,
    repo: Repo,
    since: Duration,
}

impl Moves {
    /// `expected` says that git was asked for content, which may leave no trace. Without that, git is run only if the
    /// stamps of its files have changed.
    pub fn since(mark: &Mark, repo: &Repo, expected: bool) -> Result<Option<Self>> {
        let mut moves =
            Self { files: HashMap::new(), old_head: mark.head.clone(), repo: repo.clone(), since: mark.time };
        let is_unchanged = mark.refs == Some(repo.refs_stamp());
        if is_unchanged && !expected {
            return Ok(None);
        }
        let (log, stashes) =
            if is_unchanged { (Vec::new(), mark.stashes.clone()) } else { (moves.read_log(mark)?, repo.stashes()?) };
        let unfinished = repo.unfinished_digest();
        let is_same_merge = unfinished == mark.unfinished.as_ref().map(|each| each.digest);
        let patch = mark.unfinished.as_ref().and_then(|each| each.patch.as_deref());
        let is_commit = |entry: &LogEntry| is_commit(&entry.message, patch);

        let only_commits = log.iter().all(|entry| is_commit(entry) && entry.parents.len() < 2);
        let is_new_merge = unfinished.is_some() && !is_same_merge;
        if !expected && only_commits && stashes == mark.stashes && !is_new_merge && mark.place.is_some() {
            return Ok(None);
        }

        if mark.place.is_none() {
            // The repository may have been copied here, history and all.
            moves.add(Cause::Guess, None, moves.old_head.clone().as_deref())?;
        }
        moves.follow_head(&log, is_commit)?;
        moves.follow_stashes(&mark.stashes, &stashes)?;
        if is_new_merge {
            moves.follow_merge()?;
        } else if expected && mark.stashes.len() > 1 && log.is_empty() {
            // Applying a stash other than the newest leaves no other trace.
            let merged = or_nothing(repo.diff(Some("HEAD"), End::Revision("AUTO_MERGE")))?;
            moves.record(Cause::Guess, merged.into_iter().filter(|each| each.new.is_some()));
        }
        let is_given_up = mark.unfinished.is_some() && !is_same_merge && !log.iter().any(is_commit);
        if is_given_up || log.iter().any(|entry| entry.message.starts_with("reset:") || entry.message == "am --abort") {
            let gone = |path: &String| Difference { path: path.clone(), old: None, new: None, unmerged: false };
            moves.record(Cause::Guess, mark.added.iter().map(gone));
        }
        Ok(Some(moves))
    }

    /// What happened to a file, oldest first.
    pub fn steps(&self, path: &str) -> &[Step] {
        self.files.get(path).map_or(&[], Vec::as_slice)
    }

    /// The files to which anything happened.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Whether a blob was stored since the mark, as by `git add`. Storing one that git has already counts too.
    pub fn is_stored_anew(&self, blob: &str) -> bool {
        self.is_after_mark(self.loose_object(blob).and_then(|object| object.modified().ok()))
    }

    /// Whether a blob that git has now was not there at the mark.
    pub fn is_new(&self, blob: &str) -> bool {
        self.is_after_mark(self.loose_object(blob).and_then(|each| each.created().or_else(|_| each.modified()).ok()))
    }

    /// Git cannot be asked when it stored an object. A new one is a file of its own until the next `git gc`.
    fn loose_object(&self, id: &str) -> Option<std::fs::Metadata> {
        let (folder, name) = id.split_at_checked(2)?;
        self.repo.common_dir.join("objects").join(folder).join(name).metadata().ok()
    }

    fn is_after_mark(&self, time: Option<std::time::SystemTime>) -> bool {
        time.is_some_and(|time| time > UNIX_EPOCH + self.since)
    }

    /// The entries of `HEAD`'s log since the mark, oldest first.
    fn read_log(&mut self, mark: &Mark) -> Result<Vec<LogEntry>> {
        let mut log = self.repo.log("HEAD", 3 * PLACE_ENTRIES)?;
        if log.len() == 3 * PLACE_ENTRIES && mark.new_entries(&log) >= 2 * PLACE_ENTRIES {
            log = self.repo.log("HEAD", MAX_ENTRIES)?;
        }
        let new = mark.new_entries(&log);
        if self.old_head.is_none() {
            self.old_head = log.get(new).map(|entry| entry.commit.clone());
        }
        log.truncate(new);
        log.reverse();
        Ok(log)
    }

    /// Entries of one kind in a row count as one, so that a rebase, which takes a commit away and brings it back, has
    /// not brought it.
    fn follow_head(&mut self, log: &[LogEntry], is_commit: impl Fn(&LogEntry) -> bool) -> Result<()> {
        let mut from = self.old_head.clone();
        let runs: Vec<_> = log.chunk_by(|one, next| is_commit(one) == is_commit(next)).collect();
        for (at, run) in runs.iter().enumerate() {
            let Some(last) = run.last() else { continue };
            if !is_commit(last) {
                self.add(Cause::Move, from.as_deref(), Some(&last.commit))?;
            } else if run.iter().any(|entry| entry.parents.len() > 1) {
                for entry in run.iter().filter(|entry| entry.parents.len() > 1) {
                    let fork = self.repo.merge_base(&entry.parents[0], &entry.parents[1]);
                    self.add(Cause::Guess, fork.as_deref(), Some(&entry.parents[1]))?;
                }
            } else if at + 1 < runs.len() {
                // A commit matters only where git may have carried its lines into a later blob.
                self.add(Cause::Commit, from.as_deref(), Some(&last.commit))?;
            }
            from = Some(last.commit.clone());
        }
        Ok(())
    }

    /// A stash's first parent is the commit that it was made on, and its third holds the untracked files.
    fn follow_stashes(&mut self, old: &[String], new: &[String]) -> Result<()> {
        for pushed in new.iter().filter(|stash| !old.contains(stash)) {
            self.add(Cause::Guess, Some(pushed), Some(&format!("{pushed}^1")))?;
            self.add(Cause::Guess, Some(&format!("{pushed}^3")), None)?;
        }
        // Applying the newest leaves it in the list.
        for applied in old.iter().filter(|stash| !new.contains(stash) || old.first() == Some(stash)) {
            self.add(Cause::Guess, Some(&format!("{applied}^1")), Some(applied))?;
            self.add(Cause::Guess, None, Some(&format!("{applied}^3")))?;
        }
        Ok(())
    }

    /// What a merge that began since the mark has left so far.
    fn follow_merge(&mut self) -> Result<()> {
        // `git am` leaves an older one in place.
        let is_applying = self.repo.git_dir.join("rebase-apply").exists();
        if let Some(tree) = self.repo.object("AUTO_MERGE").filter(|_| !is_applying) {
            return self.add(Cause::Guess, Some("HEAD"), Some(&tree));
        }
        if let Some(commit) = self.squashed() {
            return self.add(Cause::Guess, Some("HEAD"), Some(&commit));
        }
        // Git refuses to begin with anything staged, so all that is staged now is the merge's.
        let staged = or_nothing(self.repo.diff(Some("HEAD"), End::Index))?;
        self.record(Cause::Guess, staged.into_iter().filter(|each| !each.unmerged));
        Ok(())
    }

    /// The commit that `git merge --squash` took in. Where that needed no merging, its message is the only trace.
    fn squashed(&self) -> Option<String> {
        let message = std::fs::read(self.repo.git_dir.join("SQUASH_MSG")).ok()?;
        let message = String::from_utf8_lossy(&message);
        message.lines().find_map(|line| line.strip_prefix("commit ").filter(|id| is_id(id))).map(str::to_owned)
    }

    /// Adds the steps between two revisions. `None` has no files, and an unknown revision gives no steps.
    fn add(&mut self, cause: Cause, from: Option<&str>, to: Option<&str>) -> Result<()> {
        if from == to {
            return Ok(());
        }
        let empty = if from.and(to).is_none() { self.repo.empty_tree()? } else { String::new() };
        let differences = self.repo.diff(Some(from.unwrap_or(&empty)), End::Revision(to.unwrap_or(&empty)));
        self.record(cause, or_nothing(differences)?);
        Ok(())
    }

    fn record(&mut self, cause: Cause, differences: impl IntoIterator<Item = Difference>) {
        for Difference { path, old, new, .. } in differences {
            self.files.entry(path).or_default().push(Step { cause, old, new });
        }
    }
}

/// Whether an entry of `HEAD`'s log records what was in the files, and so changed none. `patch` is the subject of the
/// one at which `git am` had stopped.
fn is_commit(message: &str, patch: Option<&str>) -> bool {
    let (action, subject) = message.split_once(": ").unwrap_or((message, ""));
    let concludes_patch = matches!(action, "am" | "rebase" | "rebase (pick)") && Some(subject) == patch;
    action.starts_with("commit") || action.ends_with("(continue)") || action == "Branch" || concludes_patch
}
