//! Any bytes are read as a transcript and replayed. Each step comes once, in an absolute folder.

#![no_main]

use std::collections::HashSet;

use backseat_hosts::transcript::{self, Session, Source};
use backseat_model::path;
use backseat_session::replay::Replay;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut reader = transcript::open(&Session::of(Source::Memory { name: "fuzz".to_owned(), bytes: bytes.into() }));
    let (mut replay, mut keys) = (Replay::new(None, None), HashSet::new());
    for step in reader.by_ref() {
        assert!(path::is_absolute(&step.cwd));
        assert!(keys.insert(step.origin.key.clone()));
        replay.apply(&step);
    }
    let report = reader.finish();
    assert!(!report.host.is_empty() || !report.errors.is_empty());
});
