//! Reading a transcript in JSON a line at a time, and reading around damage.

use std::io::{self, BufRead, Read};

use super::records::{Input, Objects};
use super::{Decoder, Error, Feed, Format, Log, format};
use crate::json::{self, Fields};

/// How many lines may go by before one shows the format.
const MAX_UNRECOGNISED_LINES: u64 = 1000;
/// The size of the largest record that is kept until a later one shows the format.
const MAX_UNRECOGNISED_BYTES: usize = 4096;
/// The capacity that the line buffer keeps after a long line.
const KEPT_BUFFER_BYTES: usize = 1 << 20;

pub(super) struct Lines {
    input: Input,
    buffer: Vec<u8>,
    decoding: Decoding,
}

#[derive(Default)]
pub(super) struct Decoding {
    /// The format and its decoder, once a record has shown it.
    chosen: Option<(&'static Format, Box<dyn Decoder>)>,
    /// The records that came before that, and their lines.
    unrecognised: Vec<(u64, String)>,
    line: u64,
    /// The lines that are not whole records.
    damage: Damage,
    /// Those of them that start like one.
    broken: Damage,
}

#[derive(Clone, Copy, Default)]
struct Damage {
    first_line: Option<u64>,
    lines: u64,
}

impl Damage {
    fn add(&mut self, line: u64) {
        self.first_line.get_or_insert(line);
        self.lines += 1;
    }
}

impl Feed for Lines {
    fn advance(&mut self, log: &mut Log) -> Result<bool, Error> {
        let read = self.fill();
        let is_last = !self.buffer.ends_with(b"\n");
        self.decoding.read(&json::decode(&mut self.buffer), log);
        let is_hopeless = self.decoding.chosen.is_none() && self.decoding.line >= MAX_UNRECOGNISED_LINES;
        if read.is_ok() && !is_last && !is_hopeless {
            return Ok(true);
        }
        self.decoding.finish(log);
        let name = log.report.transcript.clone();
        match read {
            Err(cause) => Err(Error::Io { name, cause }),
            Ok(()) if self.decoding.chosen.is_none() => Err(Error::NotATranscript { name }),
            Ok(()) => Ok(false),
        }
    }
}

impl Lines {
    pub fn new(input: Input) -> Self {
        Self { input, buffer: Vec::new(), decoding: Decoding::default() }
    }

    fn fill(&mut self) -> io::Result<()> {
        self.buffer.clear();
        self.buffer.shrink_to(KEPT_BUFFER_BYTES);
        // `read_until` searches without vector instructions, which shows in the time of a whole run.
        while !self.buffer.ends_with(b"\n") {
            let available = match self.input.fill_buf() {
                Ok([]) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other?,
            };
            let length = memchr::memchr(b'\n', available).map_or(available.len(), |at| at + 1);
            self.buffer.extend_from_slice(&available[..length]);
            self.input.consume(length);
        }
        // Indented JSON opens with a bracket on a line of its own, and has no lines that could be parsed alone.
        if self.decoding.chosen.is_none() && matches!(self.buffer.trim_ascii(), b"{" | b"[") {
            self.input.read_to_end(&mut self.buffer)?;
        }
        Ok(())
    }
}

impl Decoding {
    /// Goes on after `line` lines.
    pub fn resumed(format: &'static Format, decoder: Box<dyn Decoder>, line: u64) -> Self {
        Self { chosen: Some((format, decoder)), line, ..Self::default() }
    }

    pub fn save(&self) -> serde_json::Value {
        self.chosen.as_ref().map(|(_, decoder)| decoder.save()).unwrap_or_default()
    }

    pub fn read(&mut self, text: &str, log: &mut Log) {
        self.line += 1;
        log.record = self.line;
        let starts_like_record = text.trim_start().starts_with('{');
        if starts_like_record && self.record(text, log).is_ok() {
            return;
        }
        let mut objects = Objects::new(text);
        let newlines = |from: usize, to: usize| memchr::memchr_iter(b'\n', &text.as_bytes()[from..to]).count() as u64;
        let (mut counted, mut line) = (0, self.line);
        while let Some((start, object)) = objects.next() {
            line += newlines(counted, start);
            (counted, log.record) = (start, line);
            // Inside damage, most whole objects are only pieces of a record.
            let is_record = objects.damage.is_none() || self.recognises(object);
            if is_record && self.record(object, log).is_err() {
                log.unknown_record("(unreadable)");
            }
        }
        if let Some(offset) = objects.damage {
            let line = self.line + newlines(0, offset);
            self.damage.add(line);
            if starts_like_record {
                self.broken.add(line);
            }
        }
    }

    fn recognises(&self, object: &str) -> bool {
        let fields = serde_json::from_str(object).unwrap_or_default();
        match &self.chosen {
            Some((format, _)) => (format.recognises)(&fields),
            None => format::of(&fields).is_some(),
        }
    }

    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        if let Some((_, decoder)) = &mut self.chosen {
            return decoder.record(json, log);
        }
        let line = log.record;
        let Some(format) = format::of(&serde_json::from_str::<Fields>(json)?) else {
            let has_room =
                json.len() <= MAX_UNRECOGNISED_BYTES && (self.unrecognised.len() as u64) < MAX_UNRECOGNISED_LINES;
            self.unrecognised.extend(has_room.then(|| (line, json.to_owned())));
            return Ok(());
        };
        log.set_host(format.host);
        let (_, decoder) = self.chosen.insert((format, (format.decoder)()));
        for (line, earlier) in std::mem::take(&mut self.unrecognised) {
            log.record = line;
            decoder.record(&earlier, log)?;
        }
        log.record = line;
        decoder.record(json, log)
    }

    pub fn finish(&mut self, log: &mut Log) {
        let Some((_, decoder)) = &mut self.chosen else { return };
        decoder.finish(log);
        let damage = if decoder.is_terminal_output() { self.broken } else { self.damage };
        let Some(line) = damage.first_line else { return };
        let problem = match damage.lines {
            1 if line == self.line => "is cut off, perhaps because the agent is still writing".to_owned(),
            1 => "is damaged".to_owned(),
            lines => format!("is the first of {lines} damaged lines"),
        };
        let name = &log.report.transcript;
        log.report.warnings.push(format!("{name}:{line}: this line {problem}; every whole record was read"));
    }
}
