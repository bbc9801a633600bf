//! Reads a file that differs, and makes of it the change that is the agent's own.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;

use backseat_git::renames::Sketch;
use backseat_git::{Blobs, Cause, merge};
use backseat_model::{Before, Effect, FileChange, MAX_FILE_BYTES, decode_file, diff};
use backseat_platform::{Stamp, names};
use serde::{Deserialize, Serialize};

use super::attribution::FromGit;
use super::ledger::CallKey;
use super::repo;
use super::snapshot::{Content, Version};
use super::store::Store;
use crate::live::Skip;
use crate::live::clock::Clock;

/// A file that a command has changed, with all that is needed to read the change, now or in a later call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Difference {
    /// The command.
    pub call: CallKey,
    /// Absolute.
    pub path: String,
    /// The top of the repository that holds it.
    pub repo: Option<String>,
    pub was: Option<Version>,
    pub is: Option<Version>,
    pub git: FromGit,
    /// A deletion that counts only as one half of a rename.
    pub is_guess: bool,
    /// Whether a new file has been compared with the deleted ones.
    pub is_compared: bool,
    /// What a deleted file is compared by, once it has been read.
    pub sketch: Option<Box<Sketch>>,
    /// The deleted file that a new one was.
    pub origin: Option<Box<Difference>>,
}

impl Difference {
    /// Its path for events and people, which have only text.
    pub fn shown_path(&self) -> String {
        names::from_text(&self.path).to_string_lossy().into_owned()
    }
}

/// Gets contents from the disk, the store and git.
pub(super) struct Reader<'a> {
    store: &'a mut Store,
    /// By each repository's top folder.
    blobs: HashMap<String, Option<Blobs>>,
    clock: Clock,
    pub store_failed: bool,
}

impl<'a> Reader<'a> {
    /// A reader whose git is stopped when the clock is up.
    pub fn new(store: &'a mut Store, clock: Clock) -> Self {
        Self { store, blobs: HashMap::new(), clock, store_failed: false }
    }

    /// Whether its git may have been stopped, so that the last answer cannot be trusted.
    pub fn is_late(&self) -> bool {
        self.clock.is_up()
    }

    /// The change, with the exact content on both sides, if there is one.
    pub fn change(&mut self, file: &Difference) -> Result<Option<FileChange>, Skip> {
        let Some(is) = &file.is else {
            let before = self.last_content(file)?;
            let change = FileChange { path: file.shown_path(), moved_to: None, before, effect: Effect::Delete };
            return Ok(Some(change).filter(|change| matches!(change.before, Before::Content(_))));
        };
        let (new, stamp) = match read(&file.path) {
            Ok(Some(read)) => read,
            Err(why) if file.git.brought().next().is_none() => return Err(why),
            _ => return Ok(None),
        };
        // The file may have changed again while it waited.
        let then = if stamp.digest() == is.stamp { None } else { text(self.version(file, Some(is)).ok()) };
        let left = then.as_deref().unwrap_or(&new);
        let mut before = match &file.origin {
            Some(origin) => self.start_of_renamed(file, origin, left)?,
            None => match self.start(file, left)? {
                Before::Content(old) if old.lines().eq(left.lines()) => return Ok(None),
                before => before,
            },
        };
        if let (Some(then), Before::Content(old)) = (&then, &before) {
            before = Before::Content(merge::three_way(then, &new, old));
        }
        let (path, moved_to) = match &file.origin {
            Some(origin) => (origin.shown_path(), Some(file.shown_path())),
            None => (file.shown_path(), None),
        };
        Ok(Some(FileChange { path, moved_to, before, effect: Effect::Write(new) }))
    }

    /// What a deleted file held last.
    pub fn last_content(&mut self, file: &Difference) -> Result<Before, Skip> {
        let brought = file.git.last_move().and_then(|step| step.new.as_deref()).filter(|_| !file.git.is_converted);
        match brought.and_then(|blob| self.text(file, blob)) {
            Some(text) => Ok(Before::Content(text)),
            None => self.version(file, file.was.as_ref()),
        }
    }

    /// What the agent started from. After `git checkout x && sed -i …`, that is the version closest to the result.
    fn start(&mut self, file: &Difference, new: &str) -> Result<Before, Skip> {
        let was = self.version(file, file.was.as_ref());
        if file.git.is_converted {
            return if file.git.last_move().is_some() { Err(Skip::NotKept) } else { was };
        }
        let old = text(was.clone().ok());
        let mut starts = self.brought(file, old.as_deref());
        starts.reverse();
        starts.extend(was.clone());
        starts.extend(file.git.restored.iter().filter_map(|blob| self.text(file, blob)).map(Before::Content));
        let blobs: Vec<_> = file.git.sides.iter().chain(file.git.brought()).collect();
        if !blobs.is_empty() && merge::conflicts(new) > old.as_deref().map_or(0, merge::conflicts) {
            let sides: Vec<_> = blobs.into_iter().filter_map(|blob| self.text(file, blob)).chain(old).collect();
            let sides: Vec<_> = sides.iter().map(String::as_str).collect();
            starts.push(Before::Content(merge::conflict_alone(&sides, new)));
        }
        if starts.len() > 1 {
            starts.sort_by_cached_key(|start| distance(start, new));
        }
        starts.into_iter().next().map_or(was, Ok)
    }

    /// The same for a renamed file, which `git mv` stages as it was before any edit.
    fn start_of_renamed(&mut self, file: &Difference, origin: &Difference, new: &str) -> Result<Before, Skip> {
        let staged = file.git.staged.as_ref().filter(|_| !file.git.is_converted).and_then(|blob| self.text(file, blob));
        let starts = [self.start(origin, new)?].into_iter().chain(staged.map(Before::Content));
        Ok(starts.min_by_key(|start| distance(start, new)).unwrap_or(Before::Present))
    }

    /// What git may have made of a file that held `old`, oldest first, without what the command itself committed.
    fn brought(&mut self, file: &Difference, old: Option<&str>) -> Vec<Before> {
        let (mut versions, mut commits) = (Vec::new(), Vec::<(String, String)>::new());
        // Git carries uncommitted lines along, as in a pull between `git stash` and `git stash pop`.
        let mut carried = old.map(str::to_owned);
        for (at, step) in file.git.steps.iter().enumerate() {
            let [from, to] = [&step.old, &step.new].map(|blob| self.text(file, blob.as_deref()?));
            if step.cause == Cause::Commit {
                // A commit also takes in the lines that were uncommitted before the command.
                let from = if at == 0 { old.map(str::to_owned) } else { from };
                commits.push((from.unwrap_or_default(), to.unwrap_or_default()));
                continue;
            }
            let Some(to) = to else {
                if step.cause == Cause::Move && step.new.is_none() {
                    versions.push(Before::Absent);
                    carried = None;
                }
                continue;
            };
            let merged = from.zip(carried.as_ref()).map(|(from, carried)| merge::three_way(&from, carried, &to));
            let uncommitted = commits.iter().rfold(to, |text, (from, to)| merge::three_way(to, &text, from));
            if step.cause == Cause::Move {
                carried = Some(merged.clone().unwrap_or_else(|| uncommitted.clone()));
            }
            versions.extend(merged.into_iter().chain([uncommitted]).map(Before::Content));
        }
        versions
    }

    fn version(&mut self, file: &Difference, version: Option<&Version>) -> Result<Before, Skip> {
        let Some(Version { content, size, .. }) = version else { return Ok(Before::Absent) };
        let bytes = match content {
            Content::Git(blob) => self.blob(file, blob).filter(|bytes| could_be_checked_out(bytes, *size)),
            Content::Stored(slot) => {
                let bytes = self.store.get(*slot);
                self.store_failed |= bytes.is_none();
                bytes
            }
            Content::Binary => return Ok(Before::Present),
            Content::TooLarge => return Err(Skip::TooLarge),
            Content::Secret => return Err(Skip::Secret),
            Content::Unread | Content::Lost => None,
        };
        Ok(decode_file(&bytes.ok_or(Skip::NotKept)?).map_or(Before::Present, Before::Content))
    }

    fn text(&mut self, file: &Difference, blob: &str) -> Option<String> {
        decode_file(&self.blob(file, blob)?)
    }

    fn blob(&mut self, file: &Difference, name: &str) -> Option<Vec<u8>> {
        let top = file.repo.as_ref()?;
        let start = || repo::open(top).until(self.clock.deadline()).blobs().ok();
        self.blobs.entry(top.clone()).or_insert_with(start).as_mut()?.get(name).ok()??.bytes
    }
}

/// A file's text and stamp. A binary file has none, and nor has one that is gone.
pub(super) fn read(path: &str) -> Result<Option<(String, Stamp)>, Skip> {
    let path = names::from_text(path);
    let Some(stamp) = path.metadata().ok().filter(std::fs::Metadata::is_file).map(|each| Stamp::of(&each)) else {
        return Ok(None);
    };
    if stamp.size > MAX_FILE_BYTES as u64 {
        return Err(Skip::TooLarge);
    }
    let mut bytes = Vec::new();
    let read = File::open(&path).and_then(|file| file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes));
    read.map_err(|_| Skip::Unreadable)?;
    match decode_file(&bytes) {
        None if is_wide_text(&bytes) => Err(Skip::Encoding),
        text => Ok(text.map(|text| (text, stamp))),
    }
}

/// Whether a file with NULs in it starts like text in UTF-16 or UTF-32: with a byte order mark, or with ASCII and as
/// many NULs.
fn is_wide_text(bytes: &[u8]) -> bool {
    let is_ascii = |start: &[u8; 16]| {
        let letters = start.iter().filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()).count();
        letters == start.len() / 2 && start.chunks(2).all(|unit| unit.contains(&0))
    };
    [&b"\xff\xfe"[..], b"\xfe\xff", b"\0\0\xfe\xff"].iter().any(|mark| bytes.starts_with(mark))
        || bytes.first_chunk().is_some_and(is_ascii)
}

fn text(before: Option<Before>) -> Option<String> {
    if let Before::Content(text) = before? { Some(text) } else { None }
}

/// Whether a blob differs from a file of this size by line endings at most.
fn could_be_checked_out(blob: &[u8], size: u64) -> bool {
    let longest = blob.len() + memchr::memchr_iter(b'\n', blob).count();
    (blob.len() as u64..=longest as u64).contains(&size)
}

fn distance(start: &Before, new: &str) -> usize {
    let old = if let Before::Content(old) = start { old.as_str() } else { "" };
    diff::splices(old, new).iter().map(|splice| splice.old.len() + splice.new.len()).sum()
}
