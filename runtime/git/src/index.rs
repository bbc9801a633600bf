//! What is staged, and how each file looked when git last read it.

use std::time::Duration;

use backseat_platform::{Stamp, names};

use crate::{Repo, Result};

/// The pathspec of the files whose blob is not their text: those that go through a filter, such as LFS or git-crypt, or
/// another conversion besides that of line endings.
const CONVERTED: &str = ":(top,exclude,attr:!filter !ident !working-tree-encoding)";
/// The flag of an entry that a sparse checkout keeps off the disk.
const SKIP_WORKTREE: u32 = 1 << 30;

/// A repository's index.
#[derive(Debug, Default)]
pub struct Index {
    /// Sorted by path.
    entries: Vec<Staged>,
}

/// An entry of the index. A file in conflict has one for each side.
#[derive(Debug)]
pub struct Staged {
    path: String,
    /// The id of its blob.
    pub blob: String,
    /// Whether it is one side of a conflict.
    pub is_unmerged: bool,
    /// Whether the file on the disk is made from the blob by a filter or the like.
    pub is_converted: bool,
    seen: Option<Seen>,
}

#[derive(Debug)]
struct Seen {
    changed: Duration,
    modified: Duration,
    size: u64,
    flags: u32,
}

impl Repo {
    /// Its index. Git looks at no file for this, and runs no filter.
    pub fn index(&self) -> Result<Index> {
        let (listing, converted) = std::thread::scope(|scope| {
            let converted = scope.spawn(|| self.converted());
            (self.run(&["ls-files", "-z", "--stage", "--debug", "--full-name", ":/"]), converted.join())
        });
        let mut entries = parse(&listing?);
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let converted = converted.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        for entry in &mut entries {
            entry.is_converted = converted.binary_search(&entry.path).is_ok();
        }
        Ok(Index { entries })
    }

    /// The tracked files whose blobs are not their text, sorted.
    fn converted(&self) -> Result<Vec<String>> {
        let mut paths = self.paths(&["ls-files", "-z", "--full-name", ":/", CONVERTED])?;
        paths.sort();
        Ok(paths)
    }
}

impl Index {
    /// The entries of a path: one, or the sides of a conflict, or none if it is not tracked.
    pub fn get(&self, path: &str) -> &[Staged] {
        let rest = self.from(path);
        &rest[..rest.iter().take_while(|each| each.path == path).count()]
    }

    /// Whether the folder is a submodule, or holds a tracked file.
    pub fn has_folder(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        !self.get(path).is_empty() || self.from(&prefix).first().is_some_and(|each| each.path.starts_with(&prefix))
    }

    fn from(&self, path: &str) -> &[Staged] {
        &self.entries[self.entries.partition_point(|each| each.path.as_str() < path)..]
    }
}

impl Staged {
    /// Whether the file had this stamp when git wrote or read it. A file that is as young as the index may have been
    /// written again since, and kept its stamp.
    pub fn has_stamp(&self, stamp: &Stamp) -> bool {
        // Some builds of git record no fractions of a second.
        let is = |seen: Duration, time: Duration| seen == time || seen == Duration::from_secs(time.as_secs());
        // On Windows, git records the file's creation in place of its last change.
        let is_same_file = |seen: &Seen| cfg!(windows) || is(seen.changed, stamp.changed);
        let is_same = |seen: &Seen| is_same_file(seen) && is(seen.modified, stamp.modified) && seen.size == stamp.size;
        !self.is_unmerged && self.seen.as_ref().is_some_and(is_same)
    }

    /// Whether a sparse checkout keeps it off the disk.
    pub fn is_sparse(&self) -> bool {
        self.seen.as_ref().is_some_and(|seen| seen.flags & SKIP_WORKTREE != 0)
    }
}

/// Each entry is `MODE ID STAGE\tPATH\0`, and then indented lines.
fn parse(mut listing: &[u8]) -> Vec<Staged> {
    let mut entries = Vec::new();
    while let Some(end) = memchr::memchr(0, listing) {
        let (line, rest) = (names::to_text(&listing[..end]), &listing[end + 1..]);
        let mut length = 0;
        while rest[length..].starts_with(b" ") {
            length = memchr::memchr(b'\n', &rest[length..]).map_or(rest.len(), |at| length + at + 1);
        }
        listing = &rest[length..];
        let Some((summary, path)) = line.split_once('\t') else { continue };
        entries.push(Staged {
            path: path.to_owned(),
            blob: summary.split(' ').nth(1).unwrap_or_default().to_owned(),
            is_unmerged: !summary.ends_with(" 0"),
            is_converted: false,
            seen: parse_seen(&rest[..length]),
        });
    }
    entries
}

/// Git does not promise the form of these lines. Should it change, no file is taken to be as git saw it.
fn parse_seen(lines: &[u8]) -> Option<Seen> {
    let mut words = std::str::from_utf8(lines).ok()?.split_ascii_whitespace();
    let mut value = |label: &str| {
        words.find(|word| *word == label)?;
        words.next()
    };
    let date = |text: &str| {
        let (seconds, nanos) = text.split_once(':')?;
        Some(Duration::new(seconds.parse::<u32>().ok()?.into(), nanos.parse().ok()?))
    };
    Some(Seen {
        changed: date(value("ctime:")?)?,
        modified: date(value("mtime:")?)?,
        size: value("size:")?.parse().ok()?,
        flags: u32::from_str_radix(value("flags:")?, 16).ok()?,
    })
}
