//! Has the operating system confine a process that runs detectors. Internal: its interface may change in any release.
//!
//! A confined process, and all that it starts, has no network, writes only in the folders that it named, and cannot get
//! into other processes. It reads what it could read before. There is no way back. Only Linux is supported.
//!
//! Threads share their memory, so a process counts as confined only once every thread is. A [`Plan`] says what
//! stays writable, and is carried out at once by a process with one thread, or in two steps by one with two.

#[cfg_attr(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")), path = "linux/mod.rs")]
mod system;

pub mod self_check;
pub mod worker;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use self::system::Rules;

/// A thread that has done its work is still counted for a moment.
const LONGEST_WAIT: Duration = Duration::from_millis(20);
const PAUSE: Duration = Duration::from_micros(50);

static IS_CONFINED: AtomicBool = AtomicBool::new(false);

/// Whether this process has confined all of its threads.
pub fn is_confined() -> bool {
    IS_CONFINED.load(Ordering::Acquire)
}

/// Whether this system can confine a process.
pub fn is_available() -> bool {
    static IS_AVAILABLE: LazyLock<bool> = LazyLock::new(|| system::check().is_ok());
    *IS_AVAILABLE
}

/// Tries it all on a thread of its own, to learn what is missing on this system, if anything is.
pub fn rehearse() -> io::Result<()> {
    system::check()?;
    let thread = thread::Builder::new().spawn(|| {
        Rules::new(&[])?.bind_thread()?;
        system::filter_thread()
    })?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A confinement that does not hold yet.
pub struct Plan(Rules);

impl Plan {
    /// It leaves a process the right to write below these folders, which must exist.
    pub fn new(writable: &[PathBuf]) -> io::Result<Self> {
        Rules::new(writable).map(Self)
    }

    /// Confines this process. It is refused if there is another thread.
    pub fn confine(self) -> io::Result<()> {
        wait_for_threads(1)?;
        self.begin()?;
        IS_CONFINED.store(true, Ordering::Release);
        Ok(())
    }

    /// Confines this thread, which must last as long as the process, and filters the system calls of all.
    pub fn begin(self) -> io::Result<Begun> {
        self.0.bind_thread()?;
        // A system that refuses the filter would refuse it to a worker too, so we go on without. `rehearse` tells of it.
        system::filter_process().ok();
        Ok(Begun(self.0))
    }
}

/// A confinement that holds for one of a process's two threads, while the other can still write anywhere.
pub struct Begun(Rules);

impl Begun {
    /// Confines the other thread, which calls this. It is refused if there is a third.
    pub fn complete(self) -> io::Result<()> {
        wait_for_threads(2)?;
        self.0.bind_thread()?;
        IS_CONFINED.store(true, Ordering::Release);
        Ok(())
    }
}

fn wait_for_threads(expected: u64) -> io::Result<()> {
    let began = Instant::now();
    while system::count_threads()? != expected {
        if began.elapsed() > LONGEST_WAIT {
            return Err(io::Error::other("another thread is running"));
        }
        thread::sleep(PAUSE);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_with_another_thread_is_refused() {
        let attempt = thread::spawn(|| Plan::new(&[])?.confine());
        assert!(attempt.join().unwrap().is_err());
        assert!(!is_confined());
    }
}
