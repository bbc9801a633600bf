//! CPU time by thread.

use std::time::{Duration, Instant};

pub use self::system::thread_cpu_time;

/// A thread's CPU time, for another thread to read.
#[derive(Clone, Copy, Debug)]
pub struct ThreadClock {
    id: Option<system::ClockId>,
    made: Instant,
}

impl ThreadClock {
    /// The calling thread's.
    pub fn current() -> Self {
        Self { id: system::current_clock(), made: Instant::now() }
    }

    /// The time that the thread has used, or zero once it has ended. Where the system cannot tell, it is half the time
    /// that has passed since the clock was made.
    pub fn read(self) -> Duration {
        self.id.map_or_else(|| self.made.elapsed() / 2, system::read_clock)
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe wrapper reads another thread's clock")]
mod system {
    use std::time::Duration;

    pub(super) type ClockId = libc::clockid_t;

    /// The CPU time that the calling thread has used.
    pub fn thread_cpu_time() -> Duration {
        read_clock(libc::CLOCK_THREAD_CPUTIME_ID)
    }

    #[cfg(target_os = "linux")]
    pub(super) fn current_clock() -> Option<ClockId> {
        let mut id = 0;
        // SAFETY: the thread is this one, and `id` is a valid place to write to.
        (unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &raw mut id) } == 0).then_some(id)
    }

    #[cfg(not(target_os = "linux"))]
    pub(super) fn current_clock() -> Option<ClockId> {
        None
    }

    pub(super) fn read_clock(id: ClockId) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is a valid place to write to. The clock of a thread that has ended gives an error.
        unsafe { libc::clock_gettime(id, &raw mut time) };
        Duration::new(time.tv_sec.try_into().unwrap_or(0), time.tv_nsec.try_into().unwrap_or(0))
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library reads no thread's clock")]
mod system {
    use std::time::Duration;

    use windows_sys::Win32::Foundation::{CloseHandle, FILETIME, HANDLE};
    use windows_sys::Win32::System::Threading::{
        GetCurrentThread, GetCurrentThreadId, GetThreadTimes, OpenThread, THREAD_QUERY_LIMITED_INFORMATION,
    };

    pub(super) type ClockId = u32;

    /// The CPU time that the calling thread has used. It advances in steps of about 16 ms.
    pub fn thread_cpu_time() -> Duration {
        // SAFETY: the call has no precondition, and its handle needs no closing.
        time_of(unsafe { GetCurrentThread() })
    }

    #[expect(clippy::unnecessary_wraps, reason = "on other systems there may be none")]
    pub(super) fn current_clock() -> Option<ClockId> {
        // SAFETY: the call has no precondition.
        Some(unsafe { GetCurrentThreadId() })
    }

    pub(super) fn read_clock(id: ClockId) -> Duration {
        // SAFETY: any id may be asked for.
        let thread = unsafe { OpenThread(THREAD_QUERY_LIMITED_INFORMATION, 0, id) };
        if thread.is_null() {
            return Duration::ZERO;
        }
        let time = time_of(thread);
        // SAFETY: the handle is open, and ours.
        unsafe { CloseHandle(thread) };
        time
    }

    fn time_of(thread: HANDLE) -> Duration {
        let [mut created, mut ended, mut kernel, mut user] = [FILETIME { dwLowDateTime: 0, dwHighDateTime: 0 }; 4];
        // SAFETY: all four are valid places to write to.
        unsafe { GetThreadTimes(thread, &raw mut created, &raw mut ended, &raw mut kernel, &raw mut user) };
        let ticks = |time: FILETIME| (u64::from(time.dwHighDateTime) << 32) | u64::from(time.dwLowDateTime);
        Duration::from_nanos(100 * (ticks(kernel) + ticks(user)))
    }
}

#[cfg(all(test, any(target_os = "linux", windows)))]
mod tests {
    use super::*;

    #[test]
    fn another_thread_reads_the_time_that_this_one_used() {
        let clock = ThreadClock::current();
        while thread_cpu_time() < Duration::from_millis(2) {}
        let before = thread_cpu_time();
        let read = std::thread::spawn(move || clock.read()).join().unwrap();
        assert!((before..=thread_cpu_time()).contains(&read));
    }
}
