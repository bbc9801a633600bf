//! Reads git's index, as `gitformat-index` describes it, for the one thing that we need: which blob a file holds.
//!
//! Asking git would make it look at every file once more, and the libraries that read an index bring most of a git
//! with them. What is not understood here (a split or damaged index) merely sends more files to the private store.

use std::ops::Range;
use std::time::Duration;

use super::stamp::Stamp;

const STAT_BYTES: usize = 40;
const EXTENDED_FLAG: u16 = 0x4000;
const STAGE_BITS: u16 = 0x3000;
/// In version 4 an entry repeats a part of the path before it, so without a limit a small index could fill the memory.
const MAX_SHARED_BYTES: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Index {
    bytes: Vec<u8>,
    /// Every entry's path, end to end.
    paths: Vec<u8>,
    /// Sorted by path: where it lies in `paths`, and where the entry starts in `bytes`.
    entries: Vec<(Range<usize>, usize)>,
    id_bytes: usize,
    written: Duration,
}

/// What the index says of one file.
pub(super) struct Tracked<'a> {
    index: &'a Index,
    start: usize,
}

impl Index {
    /// An index that was last written at `written`, in a repository whose object ids have `id_bytes`.
    pub fn parse(bytes: Vec<u8>, id_bytes: usize, written: Duration) -> Option<Self> {
        let (version, count) = (word(&bytes, 4)?, word(&bytes, 8)?);
        if !bytes.starts_with(b"DIRC") || !(2..=4).contains(&version) {
            return None;
        }
        let (mut paths, mut entries) = (Vec::new(), Vec::new());
        let (mut start, mut previous) = (12, 0..0);
        for _ in 0..count {
            let extended = flags(&bytes, start, id_bytes)? & EXTENDED_FLAG != 0;
            let mut at = start + STAT_BYTES + id_bytes + if extended { 4 } else { 2 };
            let path_start = paths.len();
            if version == 4 {
                let shared = previous
                    .len()
                    .checked_sub(varint(&bytes, &mut at)?)
                    .filter(|shared| *shared <= MAX_SHARED_BYTES)?;
                paths.extend_from_within(previous.start..previous.start + shared);
            }
            let end = at + memchr::memchr(0, bytes.get(at..)?)?;
            paths.extend_from_slice(&bytes[at..end]);
            previous = path_start..paths.len();
            entries.push((previous.clone(), start));
            start = if version == 4 { end + 1 } else { start + (end + 1 - start).next_multiple_of(8) };
        }
        Some(Self { bytes, paths, entries, id_bytes, written })
    }

    /// The entries below a folder, which is empty for the top. Looking a file up among these is much the quicker.
    pub fn below(&self, folder: &str) -> Part<'_> {
        let whole = Part { index: self, entries: &self.entries };
        if folder.is_empty() { whole } else { whole.below(folder) }
    }
}

/// Consecutive entries of an index.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    index: &'a Index,
    entries: &'a [(Range<usize>, usize)],
}

impl<'a> Part<'a> {
    fn path(self, range: &Range<usize>) -> &'a [u8] {
        &self.index.paths[range.clone()]
    }

    fn below(self, folder: &str) -> Self {
        let prefix = format!("{folder}/").into_bytes();
        let rest = &self.entries[self.entries.partition_point(|(range, _)| self.path(range) < &prefix[..])..];
        Self { entries: &rest[..rest.partition_point(|(range, _)| self.path(range).starts_with(&prefix))], ..self }
    }

    pub fn get(self, path: &str) -> Option<Tracked<'a>> {
        let at = self.entries.binary_search_by(|(range, _)| self.path(range).cmp(path.as_bytes())).ok()?;
        Some(Tracked { index: self.index, start: self.entries[at].1 })
    }

    /// Whether the folder is a submodule, or holds a tracked file.
    pub fn has_folder(self, path: &str) -> bool {
        self.get(path).is_some() || !self.below(path).entries.is_empty()
    }
}

impl Tracked<'_> {
    /// The id of the staged blob, in hexadecimal. A file in conflict has none.
    pub fn blob(&self) -> Option<String> {
        let Index { bytes, id_bytes, .. } = self.index;
        let merged = flags(bytes, self.start, *id_bytes)? & STAGE_BITS == 0;
        let mut digits = vec![0; 2 * id_bytes];
        hex::encode_to_slice(&bytes[self.start + STAT_BYTES..][..*id_bytes], &mut digits).ok()?;
        String::from_utf8(digits).ok().filter(|_| merged)
    }

    /// Whether a file with this stamp is known to hold the staged blob.
    pub fn describes(&self, stamp: &Stamp) -> bool {
        let field = |number: usize| word(&self.index.bytes, self.start + 4 * number);
        // Some builds of git record no fractions of a second.
        let is = |first: usize, time: Duration| {
            field(first).map(u64::from) == Some(time.as_secs())
                && field(first + 1).is_some_and(|nanos| nanos == 0 || nanos == time.subsec_nanos())
        };
        // A file as young as the index may have been written again after git read it.
        is(0, stamp.changed)
            && is(2, stamp.modified)
            && field(9).map(u64::from) == Some(stamp.size)
            && stamp.modified < self.index.written
    }
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn flags(bytes: &[u8], start: usize, id_bytes: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*bytes.get(start + STAT_BYTES + id_bytes..)?.first_chunk()?))
}

/// Git's own variable-length number, in which each further byte also adds one.
fn varint(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    #[test]
    fn a_path_too_long_to_exist_is_not_repeated() {
        let index = |length| {
            let entry = |name: &[u8]| [&[0; STAT_BYTES + 20 + 2 + 1][..], name, b"\0"].concat();
            let bytes = [&b"DIRC\0\0\0\x04\0\0\0\x02"[..], &entry(&vec![b'a'; length]), &entry(b"b")].concat();
            Index::parse(bytes, 20, Duration::MAX)
        };
        assert!(index(2).unwrap().below("").get("aab").is_some());
        assert!(index(MAX_SHARED_BYTES + 1).is_none());
    }

    #[test]
    fn reads_what_git_writes_and_survives_any_cut() {
        let long = format!("src/{}.rs", "x".repeat(200));
        for (version, format, id_bytes) in [("2", "sha1", 20), ("3", "sha256", 32), ("4", "sha1", 20)] {
            let folder = tempfile::tempdir().unwrap();
            let git = |args: &[&str]| {
                let mut git = Command::new("git");
                git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
                let output = git.current_dir(&folder).args(args).output().unwrap();
                assert!(output.status.success(), "{output:?}");
                String::from_utf8(output.stdout).unwrap()
            };
            git(&["init", "--object-format", format]);
            fs::create_dir(folder.path().join("src")).unwrap();
            let names = ["a b", "src.txt", "src/é.rs", &long, "z"];
            for name in names {
                fs::write(folder.path().join(name), name).unwrap();
            }
            git(&["add", "."]);
            git(&["update-index", if version == "2" { "--no-skip-worktree" } else { "--skip-worktree" }, "a b"]);
            git(&["update-index", "--index-version", version]);

            let bytes = fs::read(folder.path().join(".git/index")).unwrap();
            let index = Index::parse(bytes.clone(), id_bytes, Duration::MAX).unwrap();
            assert!(index.below("src").get(&long).is_some() && index.below("src").get("src.txt").is_none());
            let index = index.below("");
            for name in names {
                let tracked = index.get(name).unwrap();
                assert_eq!(tracked.blob().unwrap(), git(&["hash-object", name]).trim());
                assert!(tracked.describes(&Stamp::at(&folder.path().join(name)).unwrap()));
                assert!(!tracked.describes(&Stamp::at(folder.path()).unwrap()));
            }
            assert!(index.has_folder("src") && !index.has_folder("sr") && index.get("src").is_none());
            for cut in 0..bytes.len() {
                let index = Index::parse(bytes[..cut].to_vec(), id_bytes, Duration::MAX);
                assert!(index.is_none_or(|index| index.below("").get("z").is_some()));
            }
        }
    }
}
