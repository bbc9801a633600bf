//! The board over saved sessions. Internal: its interface may change in any release.
//!
//! [`run`] hands each session to a thread, which replays and judges it alone, and joins the results in order for a
//! [`Sink`]. Since no session depends on another, a run can be split over any number of machines.

mod item;
mod merge;
mod seen;
mod session;
mod survey;
mod workers;

use std::io;
use std::sync::Arc;

use backseat_detect::Engine;
use backseat_hosts::transcript::SavedSession;
use backseat_model::{Fate, Step};
use backseat_session::judge::{Rules, Verdict};
use backseat_session::replay::Replay;

pub use self::item::{Finding, Item, Provenance};
use self::merge::Merge;
pub use self::survey::{SessionFacts, Survey, Work, session_key};

/// How to lint.
pub struct Options<'a> {
    /// The rules for every session.
    pub rules: &'a Arc<Rules>,
    /// What runs their detectors.
    pub engine: Engine,
    /// Starts the replay of one session.
    pub replay: &'a (dyn Fn() -> Replay + Sync),
}

/// Takes what a run finds.
pub trait Sink {
    /// What has been looked at so far.
    fn survey(&mut self) -> &mut Survey;

    /// A reason not to trust the run.
    fn error(&mut self, message: String);

    /// All of a verdict but its findings, with its event's place on record.
    fn remarks(&mut self, verdict: &Verdict, place: &str);

    /// A finding.
    fn push(&mut self, item: &Item) -> io::Result<()>;

    /// A later copy of a session went on, and shows what became of a finding that was pushed.
    fn settle(&mut self, id: String, fate: Fate);
}

/// Lints the sessions, calling `done` after each. It stops only if the sink fails.
pub fn run(sessions: &[SavedSession], options: &Options<'_>, sink: &mut dyn Sink, done: impl Fn()) -> io::Result<()> {
    let mut merge = Merge::new(sink);
    workers::lint(sessions, options, |linted| {
        done();
        merge.add(linted)
    })
}

/// Identifies a step among all sessions, in few enough bytes to remember every one. A fork's copy has the same key.
pub fn step_key(step: &Step) -> u64 {
    xxhash_rust::xxh3::xxh3_64(step.origin.key.as_bytes())
}
