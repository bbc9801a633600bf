//! A transcript that is read while it grows, cut in the middle of lines, gives what it gives when it is read at once.

use std::fs;
use std::time::{Duration, Instant};

use backseat_hosts::Host;
use backseat_hosts::transcript::{self, SavedSession, Source};
use backseat_model::{Action, Thread};

pub fn run(bytes: &[u8]) {
    let session = SavedSession::of(Source::Memory { name: "fuzz".to_owned(), bytes: bytes.into() });
    let Ok(host) = transcript::open(&session).finish().host.parse() else { return };
    assert_eq!(follow(host, bytes, 7), follow(host, bytes, 1));
}

/// The actions of a transcript that is written in this many pieces, and read after each.
fn follow(host: Host, bytes: &[u8], pieces: usize) -> Vec<Action> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let transcript = Some(file.path().display().to_string());
    let thread = Thread { host: host.name(), session: "s".to_owned(), subagent: None, transcript };
    let (mut saved, mut actions) = (Vec::new(), Vec::new());
    for piece in 1..=pieces {
        fs::write(&file, &bytes[..bytes.len() * piece / pieces]).unwrap();
        let followed = transcript::follow(host, &thread, "/repo", &saved, Instant::now() + Duration::from_hours(1));
        actions.extend(followed.steps.into_iter().map(|step| step.action));
        saved = followed.saved;
    }
    actions
}
