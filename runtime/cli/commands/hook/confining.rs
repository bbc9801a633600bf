//! Confines the hook's two threads, at little cost to the one that the agent waits for.
//!
//! The main thread makes the plan, since opening folders can hang. The backstop's thread has nothing else to do, so it
//! confines itself and installs the filter, while the main thread loads the board and can still write the cache.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use backseat_confine::{Begun, Plan};

use crate::confinement;

/// The main thread's part.
pub(super) struct Confining {
    plans: SyncSender<Plan>,
    begun: Receiver<io::Result<Begun>>,
}

impl Confining {
    /// Also returns the backstop's part, which waits for a plan no longer than it is told.
    pub fn new() -> (Self, impl FnOnce(Duration) + Send) {
        let ((plans, planned), (report, begun)) = (mpsc::sync_channel::<Plan>(1), mpsc::sync_channel(1));
        let backstops_part = move |limit| {
            if let Ok(plan) = planned.recv_timeout(limit) {
                report.send(plan.begin()).ok();
            }
        };
        (Self { plans, begun }, backstops_part)
    }

    /// Does `load`, which must leave no thread running, and then confines the process. If that cannot be done, detectors
    /// run in a worker, which only takes longer.
    pub fn after<T>(self, state: &Path, load: impl FnOnce() -> T) -> T {
        let sent = confinement::plan_for_hook(state).and_then(|plan| self.plans.send(plan).map_err(|_| no_thread()));
        let loaded = load();
        if let Err(error) = sent.and_then(|()| self.begun.recv().map_err(|_| no_thread())??.complete()) {
            tracing::debug!("this process is not confined: {error}");
        }
        loaded
    }
}

fn no_thread() -> io::Error {
    io::Error::other("the backstop's thread is not there")
}
