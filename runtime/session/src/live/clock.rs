//! Shares out one call's time, so that slow work early on cannot leave none for the detectors.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    began: Instant,
    limit: Duration,
}

impl Clock {
    pub fn start(limit: Duration) -> Self {
        Self { began: Instant::now(), limit }
    }

    /// A clock for one step, which may take this percentage of the time that is left.
    pub fn share(self, percent: u32) -> Self {
        Self::start(self.limit.saturating_sub(self.began.elapsed()) / 100 * percent)
    }

    pub fn deadline(self) -> Instant {
        self.began + self.limit
    }

    pub fn is_up(self) -> bool {
        self.began.elapsed() >= self.limit
    }
}
