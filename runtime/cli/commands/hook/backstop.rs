//! Sees to it that a hook ends in time and with exit code 0.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{process, thread};

/// When a hook that is still running is given up. With the time for its last words, that is under 5 s.
const BACKSTOP: Duration = Duration::from_millis(4500);
const LAST_WORDS: Duration = Duration::from_millis(200);

static STDOUT_CLAIMED: AtomicBool = AtomicBool::new(false);
static PANIC: OnceLock<String> = OnceLock::new();

/// Does the work and ends the process. If it fails, panics or hangs, `give_up` is told why.
///
/// The thread that keeps the time lasts as long as the process. It first does `meanwhile`, which must end within the
/// time that it is given.
pub(super) fn run(
    meanwhile: impl FnOnce(Duration) + Send + 'static,
    work: impl FnOnce() -> anyhow::Result<()>,
    give_up: impl Fn(&str) + Send + Sync + 'static,
) -> ! {
    backseat_platform::survive_file_size_limit();
    panic::set_hook(Box::new(|panic| drop(PANIC.set(panic.to_string()))));
    let give_up = Arc::new(give_up);
    let late = Arc::clone(&give_up);
    // Without a thread to spare, the host's own timeout is the backstop.
    let _ = thread::Builder::new().spawn(move || {
        let began = Instant::now();
        meanwhile(BACKSTOP);
        thread::sleep(BACKSTOP.saturating_sub(began.elapsed()));
        // What blocks the work, such as a dead disk, may block these words too.
        let _ = thread::Builder::new().spawn(move || late(&format!("it took more than {} s", BACKSTOP.as_secs_f32())));
        thread::sleep(LAST_WORDS);
        process::exit(0);
    });
    if let Err(problem) = attempt(work) {
        attempt(|| {
            give_up(&problem);
            Ok(())
        })
        .ok();
    }
    process::exit(0)
}

/// Whether the caller is the first to ask. A host takes one reply, and the backstop may have its own.
pub(super) fn claim_stdout() -> bool {
    !STDOUT_CLAIMED.swap(true, Ordering::Relaxed)
}

fn attempt(work: impl FnOnce() -> anyhow::Result<()>) -> Result<(), String> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| format!("{error:#}")),
        Err(_) => Err(format!("Backseat has a bug: {}", PANIC.get().map_or("it panicked", String::as_str))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_problem_like_any_other() {
        assert_eq!(attempt(|| panic!("on purpose")).unwrap_err(), "Backseat has a bug: it panicked");
        assert_eq!(attempt(|| anyhow::bail!("no")).unwrap_err(), "no");
    }
}
