//! What files held before a call, and so what a shell command changed.
//!
//! A session keeps one [snapshot] of each tree that its commands run in, and brings it up to date before and after each
//! command that can write. What differs before a command is not that command's doing. It may be the doing of another
//! that is still running, so it goes into that one's account in the [ledger]. After a command, its account and what
//! differs now are its differences. So calls may overlap, or never finish, and each change is reported once.
//!
//! Of those differences, [attribution] drops what git made, and [changes] reads the rest, a batch at a time. What a call
//! has no time for is left [waiting].

mod attribution;
mod changes;
mod commands;
mod ledger;
mod order;
mod released;
mod renames;
mod repo;
mod roots;
mod rules;
mod seal;
mod snapshot;
mod store;
mod tracker;
mod tree;
mod waiting;
mod walk;

use backseat_model::FileChange;
pub(super) use backseat_platform::now;
use backseat_shell::Script;

use self::changes::Difference;
pub(super) use self::ledger::CallKey;
use self::roots::Roots;
pub(super) use self::tracker::{Site, Tracker};
use super::clock::Clock;
use super::session::Work;
use super::{Report, Session, Skip};

/// Some of the changes that commands have made, the likeliest to matter first.
#[derive(Default)]
pub(super) struct Batch {
    /// With absolute paths, and the content on both sides.
    pub changes: Vec<FileChange>,
    /// What each was read from.
    sources: Vec<Difference>,
}

impl Batch {
    /// Whether this call made all of them.
    pub fn is_from(&self, call: CallKey) -> bool {
        self.sources.iter().all(|source| source.call == call)
    }
}

/// Whether a command can make a change that would be the agent's own.
pub(super) fn can_write(script: &Script) -> bool {
    !script.read_only && !script.only_checks_out()
}

impl Site {
    /// Notes how the files stand before a command that starts in `cwd` and can write.
    pub fn watch_command(&self, call: CallKey, cwd: &str, script: &Script, clock: Clock, report: &mut Report) {
        let roots = Roots::of(cwd, script, &self.projects);
        if !roots.is_empty() {
            self.track(true, clock, report, |tracker| tracker.before_command(call, roots, script.checks_out()));
        }
    }
}

impl Session {
    /// The first batch of what a command changed, if we saw it begin. The rest is left waiting.
    pub(super) fn command_changes(&self, call: CallKey, script: &Script, work: &mut Work) -> Option<Batch> {
        self.track(false, work, |tracker| tracker.after_command(call, script)).flatten()
    }

    /// The next batch of the changes that wait for this thread, if there are any. The main agent takes its subagents'.
    pub(super) fn waiting_changes(&self, work: &mut Work) -> Option<Batch> {
        if !waiting::exists(&self.folder) {
            return None;
        }
        let thread = self.thread.subagent.is_some().then_some(self.thread_key);
        self.track(false, work, |tracker| tracker.take_waiting(thread)).flatten()
    }

    /// Leaves for a later call those of a batch's changes that were skipped for lack of time.
    pub(super) fn put_off(&self, batch: Batch, work: &mut Work) {
        let mut late = Vec::new();
        for (change, source) in batch.changes.iter().zip(batch.sources) {
            let (target, skipped) = (change.moved_to.as_ref().unwrap_or(&change.path), &mut work.report.skipped);
            if let Some(at) = skipped.iter().position(|each| each.why == Skip::OutOfTime && each.what == *target) {
                skipped.remove(at);
                late.push(source);
            }
        }
        if !late.is_empty() {
            self.track(true, work, |tracker| tracker.leave_waiting(late));
        }
    }

    /// Counts as skipped the changes that still wait when the main agent's turn ends. The next turn takes them up.
    pub(super) fn count_waiting(&self, work: &mut Work) {
        if self.thread.subagent.is_none() && waiting::exists(&self.folder) {
            let files = self.track(false, work, |tracker| Some(tracker.load_waiting()));
            for file in files.flatten().unwrap_or_default() {
                work.report.skip(&file.shown_path(), Skip::OutOfTime);
            }
        }
    }
}
