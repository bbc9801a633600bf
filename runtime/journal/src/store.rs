//! The journal on disk: two files of JSON lines, and a lock.
//!
//! Lines are added to the newer file. When that is full, it takes the older one's place. Nothing is synced, so a crash
//! may leave half a line, which costs that line alone.

use std::fs::{self, File};
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use backseat_model::Thread;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Note;

/// The most that the journal takes up.
pub const MAX_BYTES: u64 = 16 << 20;
/// Raised whenever a line changes in a way that an older reader would misread.
pub(crate) const VERSION: u32 = 1;

const LOCK: &str = "lock";
const NEWER: &str = "newer.jsonl";
const OLDER: &str = "older.jsonl";

/// A note, with when and where it was made.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Line {
    pub version: u32,
    /// In RFC 3339. The notes of one hook call share it.
    pub time: String,
    pub project: String,
    pub host: String,
    pub session: String,
    pub subagent: Option<String>,
    pub note: Note,
}

/// The journal's place in our state folder.
pub fn folder(state: &Path) -> PathBuf {
    state.join("journal")
}

/// Adds the notes of one hook call in a project. Any number of processes may do so at once.
pub fn append(state: &Path, thread: &Thread, project: &str, notes: &[Note]) -> io::Result<()> {
    if notes.is_empty() {
        return Ok(());
    }
    let time = format!("{:.6}", Timestamp::now());
    let mut text = Vec::new();
    for note in notes {
        let line = Line {
            version: VERSION,
            time: time.clone(),
            project: project.to_owned(),
            host: thread.host.to_owned(),
            session: thread.session.clone(),
            subagent: thread.subagent.clone(),
            note: note.clone().fit_to_keep(),
        };
        serde_json::to_writer(&mut text, &line)?;
        text.push(b'\n');
    }
    write(&folder(state), &text, MAX_BYTES / 2)
}

/// Adds whole lines, and keeps each file within `limit` bytes.
fn write(folder: &Path, mut text: &[u8], limit: u64) -> io::Result<()> {
    // Of more than a file can hold, the newest lines are kept. One byte is set aside for ending a torn line.
    while text.len() as u64 >= limit {
        text.skip_until(b'\n')?;
    }
    let lock = open(&folder.join(LOCK)).or_else(|_| {
        backseat_platform::create_private_folder(folder)?;
        open(&folder.join(LOCK))
    })?;
    lock.lock()?;
    let newer = folder.join(NEWER);
    let mut file = open(&newer)?;
    let size = file.metadata()?.len();
    if size + text.len() as u64 >= limit {
        fs::rename(&newer, folder.join(OLDER))?;
        file = open(&newer)?;
    } else if size > 0 && last_byte(&mut file)? != b'\n' {
        file.write_all(b"\n")?;
    }
    file.write_all(text)
}

fn open(path: &Path) -> io::Result<File> {
    backseat_platform::private_options().read(true).append(true).create(true).open(path)
}

fn last_byte(file: &mut File) -> io::Result<u8> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last[0])
}

/// The journal's files that exist, oldest first, each with its content.
pub(crate) fn contents(state: &Path) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
    let folder = folder(state);
    let lock = File::open(folder.join(LOCK)).ok();
    if let Some(lock) = &lock {
        lock.lock_shared()?;
    }
    let mut contents = Vec::new();
    for path in [folder.join(OLDER), folder.join(NEWER)] {
        match fs::read(&path) {
            Ok(bytes) => contents.push((path, bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(io::Error::new(error.kind(), format!("{}: {error}", path.display()))),
        }
    }
    Ok(contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(state: &Path) -> Vec<String> {
        let bytes: Vec<u8> = contents(state).unwrap().into_iter().flat_map(|(_, bytes)| bytes).collect();
        String::from_utf8(bytes).unwrap().lines().map(str::to_owned).collect()
    }

    #[test]
    fn writers_at_once_lose_no_line_while_the_files_change_places() {
        let state = tempfile::tempdir().unwrap();
        let folder = &folder(state.path());
        let expected: Vec<_> = (0..48).map(|writer| format!("{writer:09}")).collect();
        std::thread::scope(|scope| {
            for line in &expected {
                scope.spawn(move || write(folder, format!("{line}\n").as_bytes(), 300).unwrap());
            }
        });
        let mut found = lines(state.path());
        found.sort();
        assert_eq!(found, expected);
        assert!(folder.join(OLDER).exists());
    }

    #[test]
    fn it_stays_private_and_within_its_size_and_keeps_the_newest() {
        let state = tempfile::tempdir().unwrap();
        for round in 1..40 {
            write(&folder(state.path()), format!("round {round}\n").repeat(round).as_bytes(), 100).unwrap();
            assert_eq!(lines(state.path()).last().unwrap(), &format!("round {round}"));
            for file in fs::read_dir(folder(state.path())).unwrap() {
                let metadata = file.unwrap().metadata().unwrap();
                assert!(metadata.len() <= 100);
                #[cfg(unix)]
                assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o777, 0o600);
            }
        }
    }

    #[test]
    fn a_torn_line_does_not_take_the_next_one_along() {
        let state = tempfile::tempdir().unwrap();
        for text in ["torn", "whole\n"] {
            write(&folder(state.path()), text.as_bytes(), 100).unwrap();
        }
        assert_eq!(lines(state.path()), ["torn", "whole"]);
    }
}
