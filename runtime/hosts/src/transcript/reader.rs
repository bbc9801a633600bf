//! Merging the transcripts of a session.

use std::collections::HashSet;

use backseat_model::Step;
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_128;

use super::stream::Stream;
use super::{Report, SavedSession, Source};

/// How many transcripts of a session may be open at once, which keeps within the system's limit on open files.
const MAX_OPEN: usize = 32;

/// The steps of a session, each once.
///
/// Agents of one session change each other's files, so their steps come in the order of their times. Those of one
/// transcript keep their order.
pub struct Reader {
    /// The transcripts that have not been opened, the earliest last.
    waiting: Vec<(Source, Option<Timestamp>)>,
    open: Vec<Open>,
    seen: HashSet<u128>,
    main: Report,
    subagents: Report,
}

struct Open {
    stream: Box<Stream>,
    is_main: bool,
    next: Step,
}

impl Open {
    fn time(&self) -> Option<Timestamp> {
        self.next.origin.time.as_deref()?.parse().ok()
    }
}

impl Reader {
    pub(super) fn new(session: &SavedSession) -> Self {
        let mut waiting = session.subagents.clone();
        waiting.sort_by_key(|(_, start)| *start);
        waiting.reverse();
        let (main, subagents) = Default::default();
        let mut reader = Self { waiting, open: Vec::new(), seen: HashSet::new(), main, subagents };
        reader.resume(0, Box::new(Stream::new(&session.main).beside(session)), true);
        reader
    }

    /// What else the transcripts showed, as far as they were read.
    pub fn finish(mut self) -> Report {
        for open in std::mem::take(&mut self.open) {
            self.close(*open.stream, open.is_main);
        }
        self.main.absorb(self.subagents);
        if self.main.unseen > 0 {
            let Report { transcript, unseen, warnings, .. } = &mut self.main;
            warnings.push(format!("{transcript}: what {unseen} of its tool calls did is not on record"));
        }
        self.main
    }

    fn resume(&mut self, at: usize, mut stream: Box<Stream>, is_main: bool) {
        match stream.next() {
            Some(next) => self.open.insert(at, Open { stream, is_main, next }),
            None => self.close(*stream, is_main),
        }
    }

    fn close(&mut self, stream: Stream, is_main: bool) {
        if is_main {
            self.main = stream.into_report();
        } else {
            self.subagents.absorb(stream.into_report());
        }
    }

    /// The open transcript whose step is next, once every transcript that starts before that step is open.
    fn earliest(&mut self) -> Option<usize> {
        loop {
            if self.waiting.is_empty() && self.open.len() == 1 {
                return Some(0);
            }
            let earliest = self.open.iter().enumerate().map(|(at, open)| (open.time(), at)).min();
            let has_room = self.open.len() < MAX_OPEN;
            match self.waiting.pop_if(|(_, start)| has_room && earliest.is_none_or(|(time, _)| *start <= time)) {
                Some((source, _)) => self.resume(self.open.len(), Box::new(Stream::new(&source)), false),
                None => return earliest.map(|(_, at)| at),
            }
        }
    }
}

impl Iterator for Reader {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        loop {
            let at = self.earliest()?;
            let Open { stream, is_main, next } = self.open.remove(at);
            self.resume(at, stream, is_main);
            if self.seen.insert(xxh3_128(next.origin.key.as_bytes())) {
                return Some(next);
            }
        }
    }
}
