//! Where a repository stood at one moment.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use backseat_platform::{CLOCK_LAG, Stamp, now};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::revisions::is_id;
use crate::{End, Error, Repo, Result};

/// How many of the newest entries of `HEAD`'s log mark a place in it. Entries repeat, so one would not do.
pub(crate) const PLACE_ENTRIES: usize = 24;
/// The most stashes that are followed.
const MAX_STASHES: usize = 64;
/// What a merge, a squash and `git am` leave while they wait to be concluded.
const UNFINISHED_SIGNS: [&str; 3] = ["MERGE_MSG", "SQUASH_MSG", "rebase-apply/patch"];
const AUTOSTASHES: [&str; 2] = ["rebase-merge/autostash", "rebase-apply/autostash"];

/// Where a repository stood, from which [`Moves`](crate::Moves) tells what git has done since.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The digest of the stamps of git's files, unless one was too new to trust.
    pub(crate) refs: Option<u64>,
    /// The digests of the newest entries of `HEAD`'s log, newest first. Without them, only dates tell what is new.
    pub(crate) place: Option<Vec<u64>>,
    pub(crate) head: Option<String>,
    /// Newest first.
    pub(crate) stashes: Vec<String>,
    pub(crate) unfinished: Option<Unfinished>,
    /// The files that are staged and in no commit, and so go in a hard reset. They are noted only where one is likely.
    pub(crate) added: Vec<String>,
    /// Objects written after this are new.
    pub(crate) time: Duration,
}

/// A merge or the like that waits to be concluded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Unfinished {
    /// Tells it from the next one.
    pub digest: u64,
    /// The subject of the patch at which `git am` stopped.
    pub patch: Option<String>,
}

/// An entry of a ref's log.
pub(crate) struct LogEntry {
    /// Where the ref went.
    pub commit: String,
    pub parents: Vec<String>,
    pub seconds: u64,
    pub message: String,
    pub digest: u64,
}

impl Mark {
    /// Where a repository stands now. `expected` says that git is about to be asked for content. Without that or an
    /// unfinished merge, git is not run if the repository still stands at the `earlier` mark.
    pub fn take(repo: &Repo, earlier: Option<&Self>, expected: bool) -> Result<Self> {
        let mark = Self::of_refs(repo, earlier)?;
        let may_reset = expected || mark.unfinished.is_some();
        let staged = if may_reset { or_nothing(repo.diff(Some("HEAD"), End::Index))? } else { Vec::new() };
        Ok(Self { added: staged.into_iter().filter(|each| each.old.is_none()).map(|each| each.path).collect(), ..mark })
    }

    fn of_refs(repo: &Repo, earlier: Option<&Self>) -> Result<Self> {
        let (began, stamps) = (now(), repo.ref_stamps());
        let last_staged = repo.index_stamp().map(|index| index.modified).unwrap_or_default();
        let time = last_staged.max(began.saturating_sub(CLOCK_LAG));
        let refs = digest(&stamps);
        if let Some(earlier) = earlier.filter(|earlier| earlier.refs == Some(refs)) {
            return Ok(Self { time, ..earlier.clone() });
        }
        let log = repo.log("HEAD", PLACE_ENTRIES)?;
        Ok(Self {
            refs: Some(refs).filter(|_| !stamps.iter().flatten().any(|stamp| stamp.is_recent(began))),
            place: Some(log.iter().map(|entry| entry.digest).collect()),
            head: log.first().map(|entry| entry.commit.clone()),
            stashes: repo.stashes()?,
            unfinished: repo.unfinished(),
            added: Vec::new(),
            time,
        })
    }

    /// The mark of a repository that did not exist at `time`.
    pub fn absent(time: Duration) -> Self {
        Self { place: Some(Vec::new()), ..Self::unknown(time) }
    }

    /// The mark of a repository that nobody looked at, at `time`.
    pub fn unknown(time: Duration) -> Self {
        Self { time: time.saturating_sub(CLOCK_LAG), ..Self::default() }
    }

    /// How many entries of `HEAD`'s log, which has the newest first, came after the mark.
    pub(crate) fn new_entries(&self, log: &[LogEntry]) -> usize {
        let digests: Vec<_> = log.iter().map(|entry| entry.digest).collect();
        let found = self.place.as_ref().and_then(|place| {
            if place.len() < PLACE_ENTRIES {
                // That was the whole log.
                digests.strip_suffix(&place[..]).map(<[_]>::len)
            } else {
                digests.windows(PLACE_ENTRIES).position(|window| window == place)
            }
        });
        // Git also drops old entries.
        let newest = || digests.iter().position(|each| self.place.iter().flatten().next() == Some(each));
        found
            .or_else(newest)
            .unwrap_or_else(|| log.iter().take_while(|each| each.seconds >= self.time.as_secs()).count())
    }
}

impl Repo {
    /// A number that changes when `HEAD` does, and with a stash or a merge. This runs no git.
    pub fn refs_stamp(&self) -> u64 {
        digest(&self.ref_stamps())
    }

    fn ref_stamps(&self) -> Vec<Option<Stamp>> {
        let own = ["HEAD", "logs/HEAD", "reftable/tables.list"].into_iter().chain(UNFINISHED_SIGNS).chain(AUTOSTASHES);
        own.map(|name| self.git_dir.join(name)).chain(self.stash_files()).map(Stamp::at).collect()
    }

    /// Where stashes are kept, in each format of refs.
    fn stash_files(&self) -> [PathBuf; 2] {
        ["logs/refs/stash", "reftable/tables.list"].map(|name| self.common_dir.join(name))
    }

    /// Newest first, and then the one that a rebase has put aside with `--autostash`.
    pub(crate) fn stashes(&self) -> Result<Vec<String>> {
        let has_any = self.stash_files().iter().any(|file| file.exists());
        let log = if has_any { self.log("refs/stash", MAX_STASHES)? } else { Vec::new() };
        // Git has no command that tells this one.
        let put_aside = AUTOSTASHES.iter().filter_map(|name| fs::read_to_string(self.git_dir.join(name)).ok());
        let put_aside = put_aside.map(|id| id.trim().to_owned()).filter(|id| is_id(id));
        Ok(log.into_iter().map(|entry| entry.commit).chain(put_aside).collect())
    }

    /// The digest of the merge or the like that waits to be concluded, if there is one. This runs no git.
    pub(crate) fn unfinished_digest(&self) -> Option<u64> {
        let stamps = UNFINISHED_SIGNS.map(|name| Stamp::at(self.git_dir.join(name)));
        stamps.iter().any(Option::is_some).then(|| digest(&stamps))
    }

    fn unfinished(&self) -> Option<Unfinished> {
        let digest = self.unfinished_digest()?;
        let message = fs::read(self.git_dir.join("rebase-apply/final-commit")).unwrap_or_default();
        let patch = String::from_utf8_lossy(&message).lines().next().map(str::to_owned);
        Some(Unfinished { digest, patch })
    }

    /// The newest entries of a ref's log, newest first.
    pub(crate) fn log(&self, name: &str, most: usize) -> Result<Vec<LogEntry>> {
        let options = ["log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "--date=unix"];
        let format = ["--format=%H %P%x09%gd%x09%gs", "--max-count", &most.to_string(), name, "--"];
        let output = or_nothing(self.run(&[&options[..], &format].concat()))?;
        Ok(String::from_utf8_lossy(&output).lines().filter_map(parse_entry).collect())
    }
}

fn parse_entry(line: &str) -> Option<LogEntry> {
    let mut fields = line.splitn(3, '\t');
    let mut ids = fields.next()?.split(' ').take_while(|word| is_id(word)).map(str::to_owned);
    let seconds = fields.next()?.rsplit_once('{')?.1.strip_suffix('}')?.parse().ok()?;
    let (commit, message) = (ids.next()?, fields.next()?.to_owned());
    let digest = xxh3_64(format!("{commit} {seconds} {message}").as_bytes());
    Some(LogEntry { commit, parents: ids.collect(), seconds, message, digest })
}

fn digest(stamps: &[Option<Stamp>]) -> u64 {
    let digests = stamps.iter().flat_map(|stamp| stamp.map_or(0, |stamp| stamp.digest()).to_le_bytes());
    xxh3_64(&digests.collect::<Vec<_>>())
}

/// Takes a refusal, as for a revision that does not exist, for an empty answer.
pub(crate) fn or_nothing<T: Default>(answer: Result<T>) -> Result<T> {
    match answer {
        Err(Error::Refused(_)) => Ok(T::default()),
        answer => answer,
    }
}
