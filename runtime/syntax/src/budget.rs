//! A limit on a thread's CPU time, so that a busy machine changes no result.

use std::time::{Duration, Instant};

use backseat_platform::thread_cpu_time;

pub(crate) struct Budget {
    limit: Duration,
    wall_start: Instant,
    cpu_start: Duration,
}

impl Budget {
    pub(crate) fn start(limit: Duration) -> Self {
        Self { limit, wall_start: Instant::now(), cpu_start: thread_cpu_time() }
    }

    pub(crate) fn is_spent(&self) -> bool {
        // The wall clock is far cheaper to read, and never behind.
        self.wall_start.elapsed() >= self.limit && thread_cpu_time().saturating_sub(self.cpu_start) >= self.limit
    }
}
