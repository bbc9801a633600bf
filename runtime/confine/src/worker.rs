//! What a worker process needs of the system besides its confinement.

use std::io;
use std::path::PathBuf;

/// The program of this process, to start again as a worker.
pub fn own_program() -> io::Result<PathBuf> {
    let program = std::env::current_exe()?;
    // An upgrade may have replaced it during a long session, and a worker must be the very same binary.
    Ok(if cfg!(target_os = "linux") && !program.exists() { "/proc/self/exe".into() } else { program })
}

/// Keeps this process from dumping core and, if a size is given, from growing past it, as far as the system allows.
#[cfg(unix)]
pub fn limit_memory(bytes: Option<u64>) {
    use rustix::process::{Resource, Rlimit, setrlimit};
    for (resource, limit) in [(Resource::Core, Some(0)), (Resource::Data, bytes)] {
        if limit.is_some() {
            setrlimit(resource, Rlimit { current: limit, maximum: limit }).ok();
        }
    }
}

/// Windows has no such limits for a process to set on itself.
#[cfg(not(unix))]
pub fn limit_memory(_bytes: Option<u64>) {}

/// Ends this process without its exit handlers, since an engine's threads may still be running.
pub fn exit_at_once() -> ! {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "the standard library always runs the handlers")]
    // SAFETY: it takes no pointer and does not return.
    unsafe {
        libc::_exit(0)
    }
    #[cfg(not(unix))]
    std::process::exit(0)
}
