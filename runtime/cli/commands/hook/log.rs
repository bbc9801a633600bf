//! The hook's log. Hosts hide a hook's stderr, so this is where a user can find out what went wrong.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use backseat_hosts::Host;
use backseat_session::live::open_private;

use crate::output::one_line;

/// A log that would grow past this replaces `hook.log.old`, and a new one begins.
const MAX_BYTES: u64 = 256 << 10;
const MAX_LINE_CHARS: usize = 1000;
/// The most lines from one run, so that none can fill the log alone.
const MAX_LINES: usize = 50;

/// The log in our state folder.
pub fn log_path(state: &Path) -> PathBuf {
    state.join("hook.log")
}

pub(super) fn append(state: &Path, host: Host, messages: &[String]) {
    if messages.is_empty() {
        return;
    }
    let (time, mut text) = (jiff::Timestamp::now(), String::new());
    for message in messages.iter().take(MAX_LINES) {
        let message: String = one_line(message).chars().take(MAX_LINE_CHARS).collect();
        let _ = writeln!(text, "{time:.0} {}: {message}", host.name());
    }
    // A log that cannot be written has nowhere to say so.
    write(&log_path(state), &text).ok();
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    let mut file = open_private(path)?;
    file.lock()?;
    if file.seek(SeekFrom::End(0))? + text.len() as u64 > MAX_BYTES {
        // Copied rather than renamed, since other hooks may be waiting for this very file's lock.
        copy(&mut file, &path.with_extension("log.old")).ok();
        file.set_len(0)?;
        file.rewind()?;
    }
    file.write_all(text.as_bytes())
}

/// `fs::copy` sets the mode, which a confined process may not do.
fn copy(file: &mut File, target: &Path) -> io::Result<u64> {
    let mut target = open_private(target)?;
    target.set_len(0)?;
    file.rewind()?;
    io::copy(file, &mut target)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn stays_within_its_size_and_keeps_the_newest() {
        let state = tempfile::tempdir().unwrap();
        for run in 0..20 {
            append(state.path(), Host::Codex, &vec![format!("run {run}\n{}", "x".repeat(5000)); 100]);
        }
        for entry in fs::read_dir(&state).unwrap() {
            assert!(entry.unwrap().metadata().unwrap().len() <= MAX_BYTES);
        }
        assert!(
            fs::read_to_string(log_path(state.path())).unwrap().lines().last().unwrap().contains("codex: run 19␊x")
        );
    }
}
