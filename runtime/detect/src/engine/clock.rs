//! CPU time by thread, so that a busy machine changes no finding.

use std::time::{Duration, Instant};

use backseat_platform::thread_cpu_time;

/// How far a measurement may be too high.
const PRECISION: Duration = Duration::from_millis(1);

/// Measures CPU time on the thread that made it. That clock takes a system call to read and most runs take
/// microseconds, so the wall clock stands in for it over short spans.
pub(super) struct Stopwatch {
    read_at: Instant,
    reading: Duration,
}

impl Stopwatch {
    pub fn new() -> Self {
        Self { read_at: Instant::now(), reading: thread_cpu_time() }
    }

    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> (T, Duration) {
        let started = Instant::now();
        if started - self.read_at > PRECISION {
            *self = Self::new();
        }
        let (result, passed) = (work(), started.elapsed());
        (result, if passed < PRECISION { passed } else { thread_cpu_time().saturating_sub(self.reading) })
    }
}
