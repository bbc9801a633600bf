//! Reading on in the transcript of a running session, a little at each hook call.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Instant;

use backseat_model::{Action, Step, Thread};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::kept::Cursor;
use super::lines::Decoding;
use super::log::Circumstances;
use super::{Format, Log, Source};
use crate::{Host, json};

/// Raise it when a decoder's saved state changes. Another version's state is dropped, and reading starts again.
const VERSION: u32 = 2;
/// No further line is begun after this many bytes in one call.
const MAX_BYTES: u64 = 16 << 20;
/// A longer line is passed over.
const MAX_LINE_BYTES: u64 = 32 << 20;
/// How many bytes before the saved offset must be unchanged for the file to count as the same.
const ANCHOR_BYTES: u64 = 512;
/// How much of a transcript's end is searched for the final message.
const TAIL_BYTES: u64 = 256 << 10;
/// How many steps are remembered. A host that writes a record again does so soon.
const MAX_RECENT: usize = 256;

/// What one read of a live transcript gave.
#[derive(Debug, Default)]
pub struct Followed {
    /// The new steps, in order.
    pub steps: Vec<Step>,
    /// What the next read needs. It holds places, ids and folders, and none of the session's words.
    pub saved: Vec<u8>,
    /// Whether every whole record has been read. If not, another read gives more.
    pub caught_up: bool,
    /// Whether there was a transcript to read.
    pub found: bool,
}

/// How far a transcript has been read.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    offset: u64,
    /// The hash of the bytes before the offset.
    anchor: u64,
    /// Whether the offset lies in a line that is too long.
    is_skipping: bool,
    lines: u64,
    /// The decoder's state.
    pub decoder: Value,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    version: u32,
    progress: Progress,
    circumstances: Option<Circumstances>,
    recent: Recent,
}

/// The steps that were handed out.
#[derive(Default, Serialize, Deserialize)]
struct Recent {
    /// The hashes of the latest keys, and their times in milliseconds.
    steps: VecDeque<(u64, i64)>,
    /// The latest time of those that have been forgotten.
    horizon: Option<i64>,
    /// While a rewritten file is read again, steps up to this time have been handed out before.
    repeats_until: Option<i64>,
}

impl Recent {
    fn is_new(&mut self, step: &Step) -> bool {
        let key = xxh3_64(step.origin.key.as_bytes());
        let time = step.origin.time.as_deref().and_then(|time| time.parse().ok()).map_or(0, Timestamp::as_millisecond);
        if self.repeats_until.is_some_and(|until| time <= until) || self.steps.iter().any(|(known, _)| *known == key) {
            return false;
        }
        if self.steps.len() >= MAX_RECENT {
            self.horizon = self.horizon.max(self.steps.pop_front().map(|(_, time)| time));
        }
        self.steps.push_back((key, time));
        true
    }
}

/// The steps that `thread` has added to its transcript since the read that gave `saved`, which is empty at first.
///
/// `folder` stands in until the transcript names one. At least one record is read, and no more after `deadline`. A
/// message is handed out once a later record has shown whether it ended the turn. A transcript that is missing, or is
/// no plain file, gives nothing; one that was rewritten is read again, without the steps that were handed out.
pub fn follow(host: Host, thread: &Thread, folder: &str, saved: &[u8], deadline: Instant) -> Followed {
    let unread = || Followed { saved: saved.to_vec(), caught_up: true, ..Followed::default() };
    let mut state =
        serde_json::from_slice(saved).ok().filter(|state: &Saved| state.version == VERSION).unwrap_or_default();
    // The hook of one host may have been called by another.
    let sessions = &Host::named(thread.host).unwrap_or(host).descriptor().sessions;
    let read = match (&sessions.store, &thread.transcript) {
        (Some(store), _) => (store.locate)(thread).and_then(|source| {
            let mut log = Log::following(&source, thread, folder, state.circumstances.take());
            let caught_up = (store.follow)(&source, &mut state.progress, &mut log, deadline)?;
            Some((log, caught_up))
        }),
        (None, Some(path)) => {
            read_file(&sessions.formats[0], Path::new(path), thread, folder, &mut state, deadline).ok()
        }
        (None, None) => None,
    };
    let Some((mut log, caught_up)) = read else { return unread() };
    // Some hosts keep all threads in one file.
    let steps = std::iter::from_fn(|| log.pop(true)).filter(|step| step.origin.thread.subagent == thread.subagent);
    let steps = steps.filter(|step| state.recent.is_new(step)).collect();
    state.recent.repeats_until.take_if(|_| caught_up);
    (state.version, state.circumstances) = (VERSION, Some(log.into_circumstances()));
    Followed { steps, saved: serde_json::to_vec(&state).unwrap_or_default(), caught_up, found: true }
}

/// The message that a running thread has just ended its turn with, if its transcript has that.
pub(crate) fn last_words(host: Host, thread: &Thread) -> Option<String> {
    let (path, format) = (Path::new(thread.transcript.as_ref()?), host.descriptor().sessions.formats.first()?);
    let length = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    let (mut file, mut tail) = (File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    let mut log = Log::following(&Source::File(path.to_owned()), thread, "/", None);
    let mut decoding = Decoding::resumed(format, (format.decoder)(), 0);
    for line in json::decode(&mut tail).lines().skip(usize::from(length > TAIL_BYTES)) {
        decoding.read(line, &mut log);
    }
    decoding.finish(&mut log);
    let steps = std::iter::from_fn(|| log.pop(true)).filter(|step| step.origin.thread.subagent == thread.subagent);
    if let Action::Stop { text } = steps.last()?.action { Some(text) } else { None }
}

fn read_file(
    format: &'static Format,
    path: &Path,
    thread: &Thread,
    folder: &str,
    state: &mut Saved,
    deadline: Instant,
) -> io::Result<(Log, bool)> {
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut file = File::open(path)?;
    let is_same = anchor(&mut file, state.progress.offset)? == state.progress.anchor;
    let decoder = (format.resume)(state.progress.decoder.take()).filter(|_| is_same).unwrap_or_else(|| {
        (state.progress, state.circumstances) = Default::default();
        state.recent.repeats_until = state.recent.horizon;
        (format.decoder)()
    });
    let progress = &mut state.progress;
    let mut log = Log::following(&Source::File(path.to_owned()), thread, folder, state.circumstances.take());
    log.cursor = Some(Cursor::new(File::open(path)?));
    let mut decoding = Decoding::resumed(format, decoder, progress.lines);

    file.seek(SeekFrom::Start(progress.offset))?;
    let (mut input, mut line, start) = (BufReader::new(&file), Vec::new(), progress.offset);
    let caught_up = loop {
        line.clear();
        let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        let is_whole = line.ends_with(b"\n");
        if !is_whole && length < MAX_LINE_BYTES {
            break true;
        }
        let bytes = progress.offset..progress.offset + length;
        progress.offset = bytes.end;
        if is_whole {
            let text = if progress.is_skipping { "".into() } else { json::decode(&mut line) };
            if let Some(cursor) = &mut log.cursor {
                cursor.enter(bytes, &text);
            }
            decoding.read(&text, &mut log);
            progress.lines += 1;
        }
        progress.is_skipping = !is_whole;
        if progress.offset - start >= MAX_BYTES || Instant::now() >= deadline {
            break input.fill_buf()?.is_empty();
        }
    };
    progress.anchor = anchor(&mut file, progress.offset)?;
    progress.decoder = decoding.save();
    Ok((log, caught_up))
}

fn anchor(file: &mut File, offset: u64) -> io::Result<u64> {
    let (start, mut bytes) = (offset.saturating_sub(ANCHOR_BYTES), Vec::with_capacity(1024));
    file.seek(SeekFrom::Start(start))?;
    file.take(offset - start).read_to_end(&mut bytes)?;
    Ok(xxh3_64(&bytes))
}
