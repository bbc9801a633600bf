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

    /// Whether there is time to copy another file into the store. The next scan goes on from there.
    pub fn may_store(self) -> bool {
        self.began.elapsed() < self.limit / 2
    }

    /// Whether there is time to list another folder.
    pub fn may_list(self) -> bool {
        self.began.elapsed() < self.limit / 4 * 3
    }

    /// Whether there is time to fetch the two sides of another change.
    pub fn may_compare(self) -> bool {
        self.began.elapsed() < self.limit / 8 * 7
    }

    /// Whether there is time to run the detectors on another file.
    pub fn may_judge(self) -> bool {
        self.began.elapsed() < self.limit
    }
}
