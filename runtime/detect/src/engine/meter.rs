//! Native work that no detector is charged for, such as parsing a file for all of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use backseat_platform::thread_cpu_time;
use parking_lot::Mutex;

/// How much of such work one event gets, in CPU time. Beyond that, whoever asks pays.
pub(super) const MOST_UNCHARGED: Duration = Duration::from_secs(3);

/// The CPU time of an event's runs so far, on any thread.
#[derive(Default)]
pub(crate) struct Spent {
    pub charged: Duration,
    uncharged: Duration,
}

/// The uncharged work of an engine's current run, for its watchdog to see.
#[derive(Default)]
pub(crate) struct Credit {
    nanos: AtomicU64,
    is_growing: AtomicBool,
}

impl Credit {
    /// The CPU time that it took, unless some is being done now.
    pub(super) fn settled(&self) -> Option<Duration> {
        if self.is_growing.load(Ordering::SeqCst) {
            return None;
        }
        Some(Duration::from_nanos(self.nanos.load(Ordering::SeqCst)))
    }

    /// Ends a run.
    pub(super) fn take(&self) -> Duration {
        Duration::from_nanos(self.nanos.swap(0, Ordering::SeqCst))
    }
}

/// Does uncharged work for the runs of one engine on one event.
pub(crate) struct Meter {
    credit: Arc<Credit>,
    spent: Arc<Mutex<Spent>>,
}

impl Meter {
    pub fn new(credit: &Arc<Credit>, spent: &Arc<Mutex<Spent>>) -> Self {
        Self { credit: Arc::clone(credit), spent: Arc::clone(spent) }
    }

    pub fn uncharged<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.spent.lock().uncharged > MOST_UNCHARGED {
            return work();
        }
        self.credit.is_growing.store(true, Ordering::SeqCst);
        let started = thread_cpu_time();
        let result = work();
        let used = thread_cpu_time().saturating_sub(started);
        self.credit.nanos.fetch_add(used.as_nanos().try_into().unwrap_or(0), Ordering::SeqCst);
        self.credit.is_growing.store(false, Ordering::SeqCst);
        self.spent.lock().uncharged += used;
        result
    }
}
