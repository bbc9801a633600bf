//! Tells what git itself put into the files while a command ran.
//!
//! The evidence is git's own: its reflogs and what a merge leaves behind. So a checkout is recognised whether the
//! agent typed it, or a script or `gh` ran it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::repo::{Repo, is_null};
use super::stamp::{self, CLOCK_LAG, Stamp};

/// Where a repository stood before a command. The default is for one that did not exist.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Mark {
    reflog_bytes: u64,
    /// Oldest first.
    stashes: Vec<String>,
    /// The digest of the stamp of `AUTO_MERGE`, and the tree that it names: the files as the last merge left them.
    merged: Option<(u64, String)>,
    /// Objects written after this are the command's own.
    time: Duration,
}

impl Mark {
    pub fn take(repo: &Repo) -> Self {
        let stamp = |name| Stamp::at(&repo.git_dir.join(name));
        let last_staged = stamp("index").map(|index| index.modified).unwrap_or_default();
        Self {
            reflog_bytes: stamp("logs/HEAD").map_or(0, |log| log.size),
            stashes: stashes(repo),
            merged: last_merge(repo),
            time: last_staged.max(stamp::now().saturating_sub(CLOCK_LAG)),
        }
    }
}

/// What git brought into one repository's files since a mark.
#[derive(Default)]
pub(super) struct Brought {
    /// By path in the repository, oldest first: a blob, or none where git took the file away.
    files: HashMap<String, Vec<Option<String>>>,
    /// Set if git may also have restored files, which leaves no trace but the index.
    restored_since: Option<Duration>,
}

impl Brought {
    /// `expected` says that the command's text asks git for content.
    pub fn since(mark: &Mark, repo: &Repo, expected: bool) -> Self {
        let (log, stashes) = (reflog_since(mark, repo), stashes(repo));
        let was_reset = log.iter().any(|entry| entry.message.starts_with("reset"));
        let mut moves = head_moves(&log);
        let merged = last_merge(repo);
        if !(expected
            || was_reset
            || !moves.is_empty()
            || stashes != mark.stashes
            || merged.is_some() && merged != mark.merged)
        {
            return Self::default();
        }
        // A stash that came and went merges the command's own work back in.
        let round_trip = was_reset && moves.is_empty() && stashes == mark.stashes;
        let head = || "HEAD".to_owned();
        moves.extend(match (&mark.merged, &merged) {
            (_, Some((_, tree))) if merged != mark.merged && !round_trip => Some((head(), tree.clone())),
            (Some((_, aborted)), None) if was_reset => Some((aborted.clone(), head())),
            _ => squashed(mark, repo).map(|commit| (head(), commit)),
        });
        // A stash's first parent is the commit it was made on, and its third holds the untracked files.
        let parts = |stash: &String| [(format!("{stash}^1"), stash.clone()), (String::new(), format!("{stash}^3"))];
        let applied =
            mark.stashes.iter().filter(|stash| !stashes.contains(stash) || mark.stashes.last() == Some(stash));
        moves.extend(applied.flat_map(parts));
        let pushed = stashes.iter().filter(|stash| !mark.stashes.contains(stash));
        moves.extend(pushed.flat_map(parts).map(|(without, with)| (with, without)));

        let mut files: HashMap<_, Vec<_>> = HashMap::new();
        for (from, to) in &moves {
            let [from, to] = [from, to].map(|end| if is_null(end) { repo.empty_tree() } else { end });
            for (path, blob) in repo.differences(from, to) {
                files.entry(path).or_default().push(blob);
            }
        }
        Self { files, restored_since: Some(mark.time) }
    }

    /// What a checkout, merge or stash made of a file.
    pub fn versions(&self, path: &str) -> &[Option<String>] {
        self.files.get(path).map_or(&[], Vec::as_slice)
    }

    /// The blob that the file may have been restored from: the staged one, unless the command itself stored that.
    pub fn restored(&self, repo: &Repo, path: &str) -> Option<String> {
        let since = self.restored_since?;
        let blob = repo.index().below("").get(path)?.blob()?;
        let object = Stamp::at(&repo.common_dir.join("objects").join(&blob[..2]).join(&blob[2..]));
        object.is_none_or(|object| object.modified <= since).then_some(blob)
    }
}

fn last_merge(repo: &Repo) -> Option<(u64, String)> {
    let file = repo.git_dir.join("AUTO_MERGE");
    let (stamp, content) = (Stamp::at(&file)?, fs::read_to_string(&file).ok()?);
    Some((stamp.digest(), Some(content.trim()).filter(is_id)?.to_owned()))
}

/// The commit that `git merge --squash` took in. Where that needed no merging, its message is the only trace.
fn squashed(mark: &Mark, repo: &Repo) -> Option<String> {
    let file = repo.git_dir.join("SQUASH_MSG");
    Stamp::at(&file).filter(|stamp| stamp.modified > mark.time)?;
    let message = fs::read_to_string(file).ok()?;
    message.lines().find_map(|line| line.strip_prefix("commit ").filter(is_id)).map(str::to_owned)
}

fn is_id(word: &&str) -> bool {
    word.len() >= 40 && word.bytes().all(|digit| digit.is_ascii_hexdigit())
}

struct LogEntry {
    from: String,
    to: String,
    message: String,
}

fn parse_log(log: &[u8]) -> Vec<LogEntry> {
    let entry = |line: &str| {
        let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
        let mut ids = fields.split(' ').take_while(is_id).map(str::to_owned);
        Some(LogEntry { from: ids.next()?, to: ids.next()?, message: message.to_owned() })
    };
    String::from_utf8_lossy(log).lines().filter_map(entry).collect()
}

fn reflog_since(mark: &Mark, repo: &Repo) -> Vec<LogEntry> {
    let mut tail = Vec::new();
    let read = File::open(repo.git_dir.join("logs/HEAD")).and_then(|mut log| {
        log.seek(SeekFrom::Start(mark.reflog_bytes))?;
        log.read_to_end(&mut tail)
    });
    read.map(|_| parse_log(&tail)).unwrap_or_default()
}

fn stashes(repo: &Repo) -> Vec<String> {
    let log = fs::read(repo.common_dir.join("logs/refs/stash")).unwrap_or_default();
    parse_log(&log).into_iter().map(|entry| entry.to).collect()
}

/// Where `HEAD` went other than by a commit. Steps in a row count as one, so that a rebase, which takes the agent's
/// commit away and brings it back, has not brought it.
fn head_moves(log: &[LogEntry]) -> Vec<(String, String)> {
    let is_own = |entry: &LogEntry| entry.message.starts_with("commit") || entry.message.starts_with("Branch: ");
    log.split(is_own)
        .filter_map(|steps| Some((steps.first()?.from.clone(), steps.last()?.to.clone())))
        .filter(|(from, to)| from != to)
        .collect()
}
