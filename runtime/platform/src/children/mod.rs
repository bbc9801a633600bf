//! All the children of a process that runs one command at a time, and must leave none behind when it is interrupted.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

pub use signal_hook::consts::SIGINT;

pub use self::system::{Children, INTERRUPTED};

/// How often to look for a child's end.
pub const TICK: Duration = Duration::from_millis(10);

/// How long an interrupted command has to clean up before it is killed.
const GRACE: Duration = Duration::from_secs(2);

/// How the current command is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It runs, or its end has been told already.
    Unchanged,
    /// It ended with this code, which after a signal is 128 plus the signal's number.
    Ended(i32),
    /// The system stopped it for using a terminal that is not its own.
    WantsTerminal,
}

/// The signals that ask this process to stop. From now on they are only noted.
#[derive(Debug)]
pub struct Signals(Arc<AtomicUsize>);

impl Signals {
    /// Starts to listen.
    pub fn new() -> io::Result<Self> {
        let last = Arc::new(AtomicUsize::new(0));
        for number in system::stop_signals() {
            signal_hook::flag::register_usize(number, Arc::clone(&last), number.unsigned_abs() as usize)?;
        }
        Ok(Self(last))
    }

    /// The number of the last one that came.
    pub fn last(&self) -> Option<u8> {
        u8::try_from(self.0.load(Relaxed)).ok().filter(|number| *number > 0)
    }

    /// Forgets those that came.
    pub fn clear(&self) {
        self.0.store(0, Relaxed);
    }
}
