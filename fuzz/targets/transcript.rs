//! Any bytes are read as a transcript, replayed and kept as history. Each step comes once, in an absolute folder, and
//! each event's changed lines are ones that it has.

use std::collections::HashSet;
use std::sync::Arc;

use backseat_hosts::transcript::{self, SavedSession, Source};
use backseat_model::{Finding, path};
use backseat_session::fate::Fates;
use backseat_session::history::ReplayedHistory;
use backseat_session::replay::Replay;

pub fn run(bytes: &[u8]) {
    read(&SavedSession::of(Source::Memory { name: "fuzz".to_owned(), bytes: bytes.into() }));
}

pub fn read(session: &SavedSession) {
    let mut reader = transcript::open(session);
    let (mut replay, mut history) = (Replay::new(None, None), ReplayedHistory::default());
    let (mut fates, mut keys) = (Fates::default(), HashSet::new());
    for step in reader.by_ref() {
        assert!(path::is_absolute(&step.cwd));
        assert!(keys.insert(step.origin.key.clone()));
        let mut events = Vec::new();
        for replayed in replay.apply(&step) {
            let (event, line) = (&replayed.event, replayed.event.written().last().copied());
            assert!(line.is_none_or(|line| line as usize <= event.lines().count()));
            assert!(event.written().is_sorted() && event.removed().is_sorted_by_key(|each| each.line));
            fates.observe(event, replayed.moved_from.as_deref(), &[("rule", &Finding { line, ..Finding::default() })]);
            events.push(Arc::clone(event));
        }
        history.record(&step, &events, &mut replay, &mut |_| Vec::new());
    }
    let report = reader.finish();
    assert!(!report.host.is_empty() || !report.errors.is_empty());
}
