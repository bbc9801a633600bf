//! CPU time by thread, so that a busy machine changes no finding.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// How far a measurement may be too high.
const PRECISION: Duration = Duration::from_millis(1);

/// The CPU time that the calling thread has used.
fn own() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Measures CPU time on the thread that made it. That clock takes a system call to read and most runs take
/// microseconds, so the wall clock stands in for it over short spans.
pub(super) struct Stopwatch {
    read_at: Instant,
    reading: Duration,
}

impl Stopwatch {
    pub fn new() -> Self {
        Self { read_at: Instant::now(), reading: own() }
    }

    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> (T, Duration) {
        let started = Instant::now();
        if started - self.read_at > PRECISION {
            *self = Self::new();
        }
        let (result, passed) = (work(), started.elapsed());
        (result, if passed < PRECISION { passed } else { own().saturating_sub(self.reading) })
    }
}

/// A thread's CPU time, for another thread to read.
#[derive(Clone, Copy, Debug)]
pub(super) struct ThreadClock {
    #[cfg(target_os = "linux")]
    id: Option<libc::clockid_t>,
    made: Instant,
}

#[cfg_attr(target_os = "linux", expect(unsafe_code, reason = "no safe wrapper reads another thread's clock"))]
impl ThreadClock {
    /// The calling thread's.
    pub fn current() -> Self {
        Self {
            #[cfg(target_os = "linux")]
            id: {
                let mut id = 0;
                // SAFETY: the thread is this one, and `id` is a valid place to write to.
                (unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &raw mut id) } == 0).then_some(id)
            },
            made: Instant::now(),
        }
    }

    /// Where the system cannot tell, half the time that has passed: the run itself still fails by its [`Stopwatch`].
    pub fn read(self) -> Duration {
        #[cfg(target_os = "linux")]
        if let Some(id) = self.id {
            let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
            // SAFETY: `time` is a valid place to write to. The clock of a thread that has ended gives an error.
            unsafe { libc::clock_gettime(id, &raw mut time) };
            return Duration::new(time.tv_sec.try_into().unwrap_or(0), time.tv_nsec.try_into().unwrap_or(0));
        }
        self.made.elapsed() / 2
    }
}
