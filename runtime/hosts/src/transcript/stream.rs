//! The steps of one transcript.

use std::io::{self, Cursor};

use backseat_model::Step;

use super::lines::Lines;
use super::records::{self, Input};
use super::{Error, Feed, Head, Log, Report, SavedSession, Source};

/// How many records may go by before we stop looking for a transcript's folder and start.
const MAX_HEAD_RECORDS: u64 = 200;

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
    feed: Option<Box<dyn Feed>>,
    log: Log,
}

impl Stream {
    pub fn new(source: &Source) -> Self {
        let mut log = Log::new(source);
        let text = |input: io::Result<Input>| match input {
            Ok(input) => Ok(Box::new(Lines::new(input)) as Box<dyn Feed>),
            Err(cause) => Err(Error::Io { name: source.to_string(), cause }),
        };
        let feed = match source {
            Source::File(path) => text(records::open_file(path)),
            Source::Stdin => text(records::open(io::stdin())),
            Source::Memory { bytes, .. } => text(records::open(Cursor::new(bytes.clone()))),
            Source::Sample(sample) => {
                log.report.task.clone_from(&sample.task);
                text(sample.read().and_then(|json| records::open(Cursor::new(json))))
            }
            Source::Database { host, path, id } => {
                log.set_host(host.name());
                match &host.descriptor().sessions.store {
                    Some(store) => (store.open)(path, id, &mut log),
                    None => Err(Error::NotATranscript { name: source.to_string() }),
                }
            }
        };
        Self { feed: feed.map_err(|error| log.report.errors.push(error)).ok(), log }
    }

    /// The same, knowing which of the session's subagents have transcripts of their own.
    pub fn beside(mut self, session: &SavedSession) -> Self {
        self.log.subagents = session.subagents.iter().map(|(source, _)| source.clone()).collect();
        self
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
        let Some(feed) = &mut self.feed else { return };
        let more = feed.advance(&mut self.log);
        if !matches!(more, Ok(true)) {
            self.feed = None;
            self.log.report.errors.extend(more.err());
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
