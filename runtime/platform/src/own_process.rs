//! Settings of this process that only some systems have.

/// Makes a write past `ulimit -f` fail as one to a full disk does, instead of killing the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "the standard library cannot ignore a signal")]
    // SAFETY: ignoring a signal installs no handler, so no code runs in a signal's context.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// On Linux, closes `/proc/PID/environ` to the user's other processes, and keeps our memory out of core dumps. Where a
/// sandbox forbids the call, we lose only that.
pub fn hide_memory() {
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable).ok();
}
