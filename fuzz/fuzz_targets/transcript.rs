//! Any bytes are read as a transcript and replayed. Each step comes once, in an absolute folder, and each
//! event's changed lines are ones that it has.

#![no_main]

use std::collections::HashSet;

use backseat_hosts::transcript::{self, Session, Source};
use backseat_model::{Finding, path};
use backseat_session::fate::Fates;
use backseat_session::replay::Replay;

// Only a panic that escapes is a failure: those of the shell parser are caught.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |bytes: &[u8]| {
    let mut reader = transcript::open(&Session::of(Source::Memory { name: "fuzz".to_owned(), bytes: bytes.into() }));
    let (mut replay, mut fates, mut keys) = (Replay::new(None, None), Fates::default(), HashSet::new());
    for step in reader.by_ref() {
        assert!(path::is_absolute(&step.cwd));
        assert!(keys.insert(step.origin.key.clone()));
        for replayed in replay.apply(&step) {
            let (event, line) = (&replayed.event, replayed.event.written().last().copied());
            assert!(line.is_none_or(|line| line as usize <= event.lines().count()));
            assert!(event.written().is_sorted() && event.removed().is_sorted_by_key(|each| each.line));
            fates.observe(event, replayed.moved_from.as_deref(), &[("rule", &Finding { line, ..Finding::default() })]);
        }
    }
    let report = reader.finish();
    assert!(!report.host.is_empty() || !report.errors.is_empty());
});
