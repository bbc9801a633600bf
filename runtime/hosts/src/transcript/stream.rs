//! The steps of one transcript.

use std::io::{self, BufRead, Cursor, Read};

use backseat_model::Step;

use super::records::{self, Input, Objects};
use super::{Decoder, Error, Format, Head, Log, Report, Source, format};
use crate::json::{self, Fields};
use crate::opencode;

/// How many lines may go by before one shows the format.
const MAX_UNRECOGNISED_LINES: u64 = 1000;
/// How many records may go by before we stop looking for a transcript's folder and start.
const MAX_HEAD_RECORDS: u64 = 200;
/// The capacity that the line buffer keeps after a long line.
const KEPT_BUFFER_BYTES: usize = 1 << 20;

/// What the start of a transcript says, without reading the rest.
pub(crate) fn head(source: &Source) -> Result<Head, Error> {
    let mut stream = Stream::new(source);
    while stream.feed.is_some() && !stream.knows_head() {
        stream.advance();
    }
    match stream.log.report.errors.pop() {
        Some(error) if stream.log.report.host.is_empty() => Err(error),
        _ => Ok(stream.log.head),
    }
}

pub(super) struct Stream {
    /// What is left to read.
    feed: Option<Feed>,
    log: Log,
}

enum Feed {
    Text(Text),
    Database(opencode::store::Rows),
}

impl Stream {
    pub fn new(source: &Source) -> Self {
        let mut log = Log::new(source);
        let text = |input: io::Result<Input>| match input {
            Ok(input) => Ok(Feed::Text(Text::new(input))),
            Err(cause) => Err(Error::Io { name: source.to_string(), cause }),
        };
        let feed = match source {
            Source::File(path) => text(records::open_file(path)),
            Source::Stdin => text(records::open(io::stdin())),
            Source::Memory { bytes, .. } => text(records::open(Cursor::new(bytes.clone()))),
            Source::Database { path, id } => {
                log.set_host(crate::Host::OpenCode.name());
                opencode::store::Rows::open(path, id, &mut log).map(Feed::Database)
            }
        };
        Self { feed: feed.map_err(|error| log.report.errors.push(error)).ok(), log }
    }

    pub fn into_report(self) -> Report {
        self.log.into_report()
    }

    fn knows_head(&self) -> bool {
        let Head { thread, folder, time } = &self.log.head;
        let gave_up = self.log.record >= MAX_HEAD_RECORDS && !self.log.report.host.is_empty();
        gave_up || (thread.is_some() && folder.is_some() && time.is_some())
    }

    fn advance(&mut self) {
        let more = match &mut self.feed {
            Some(Feed::Text(text)) => text.advance(&mut self.log),
            Some(Feed::Database(rows)) => rows.advance(&mut self.log),
            None => return,
        };
        if !more.unwrap_or_else(|error| {
            self.log.report.errors.push(error);
            false
        }) {
            self.feed = None;
        }
    }
}

impl Iterator for Stream {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        loop {
            let ended = self.feed.is_none();
            let step = self.log.pop(ended);
            if step.is_some() || ended {
                return step;
            }
            self.advance();
        }
    }
}

/// A transcript in JSON, read a line at a time.
struct Text {
    input: Input,
    buffer: Vec<u8>,
    decoding: Decoding,
}

#[derive(Default)]
struct Decoding {
    /// The format and its decoder, once a record has shown it.
    chosen: Option<(&'static Format, Box<dyn Decoder>)>,
    line: u64,
    first_damaged_line: Option<u64>,
    damaged_lines: u64,
}

impl Text {
    fn new(input: Input) -> Self {
        Self { input, buffer: Vec::new(), decoding: Decoding::default() }
    }

    /// Reads the next line, and says whether there may be more.
    fn advance(&mut self, log: &mut Log) -> Result<bool, Error> {
        let read = self.fill();
        let is_cut = !self.buffer.ends_with(b"\n");
        let damaged_before = self.decoding.damaged_lines;
        self.decoding.read(&json::decode(&mut self.buffer), log);
        let hopeless = self.decoding.chosen.is_none() && self.decoding.line >= MAX_UNRECOGNISED_LINES;
        if read.is_ok() && !is_cut && !hopeless {
            return Ok(true);
        }
        let name = log.report.transcript.clone();
        let known = self.decoding.finish(log, is_cut && damaged_before == 0);
        read.map_err(|cause| Error::Io { name: name.clone(), cause })?;
        if known { Ok(false) } else { Err(Error::NotATranscript { name }) }
    }

    fn fill(&mut self) -> io::Result<()> {
        self.buffer.clear();
        self.buffer.shrink_to(KEPT_BUFFER_BYTES);
        self.input.read_until(b'\n', &mut self.buffer)?;
        // Indented JSON opens with a bracket on a line of its own, and has no lines that could be parsed alone.
        if self.decoding.chosen.is_none() && matches!(self.buffer.trim_ascii(), b"{" | b"[") {
            self.input.read_to_end(&mut self.buffer)?;
        }
        Ok(())
    }
}

impl Decoding {
    fn read(&mut self, text: &str, log: &mut Log) {
        self.line += 1;
        log.record = self.line;
        if text.trim_start().starts_with('{') && self.record(text, log).is_ok() {
            return;
        }
        let mut objects = Objects::new(text);
        let line_of = |from: usize, to: usize| memchr::memchr_iter(b'\n', &text.as_bytes()[from..to]).count() as u64;
        let (mut counted, mut line) = (0, self.line);
        while let Some((start, object)) = objects.next() {
            line += line_of(counted, start);
            (counted, log.record) = (start, line);
            // Inside damage, most whole objects are only pieces of a record.
            let is_record = objects.damage.is_none_or(|_| self.recognises(object));
            if is_record && self.record(object, log).is_err() && self.chosen.is_some() {
                log.unknown_record("(unreadable)");
            }
        }
        if let Some(damage) = objects.damage {
            self.first_damaged_line.get_or_insert(self.line + line_of(0, damage));
            self.damaged_lines += 1;
        }
    }

    fn recognises(&self, object: &str) -> bool {
        let fields = serde_json::from_str(object).unwrap_or_default();
        self.chosen.as_ref().is_none_or(|(format, _)| (format.recognises)(&fields))
    }

    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        if self.chosen.is_none()
            && let Some(format) = format::of(&serde_json::from_str::<Fields>(json)?)
        {
            log.set_host(format.host);
            self.chosen = Some((format, (format.decoder)()));
        }
        self.chosen.as_mut().map_or(Ok(()), |(_, decoder)| decoder.record(json, log))
    }

    /// Ends the transcript, and says whether it was one.
    fn finish(&mut self, log: &mut Log, only_the_end_is_cut: bool) -> bool {
        let Some((_, decoder)) = &mut self.chosen else { return false };
        decoder.finish(log);
        if let Some(line) = self.first_damaged_line {
            let problem = match self.damaged_lines {
                1 if only_the_end_is_cut => "is cut off, perhaps because the agent is still writing".to_owned(),
                1 => "is damaged".to_owned(),
                lines => format!("is the first of {lines} damaged lines"),
            };
            log.report
                .warnings
                .push(format!("{}:{line}: this line {problem}; every whole record was read", log.report.transcript));
        }
        true
    }
}
