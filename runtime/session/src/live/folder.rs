//! Where sessions keep their state, and when it goes.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use backseat_model::Thread;
use xxhash_rust::xxh3::xxh3_128;

/// A session that never said it had ended is forgotten after this long without a write.
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

/// The folder of a thread's session. The id comes from outside, so it is hashed rather than trusted as a name.
pub fn of(state: &Path, thread: &Thread) -> PathBuf {
    let id = format!("{}:{}", thread.host, thread.session);
    state.join("live").join(format!("{:032x}", xxh3_128(id.as_bytes())))
}

/// Removes the folders of sessions long gone. What cannot be removed is tried again next time.
pub(super) fn sweep(state: &Path) {
    let is_fresh = |time: SystemTime| time.elapsed().unwrap_or_default() < KEPT_FOR;
    let is_used = |entry: &fs::DirEntry| entry.metadata().and_then(|each| each.modified()).is_ok_and(is_fresh);
    for session in fs::read_dir(state.join("live")).into_iter().flatten().flatten() {
        let files: Vec<_> = fs::read_dir(session.path()).into_iter().flatten().flatten().collect();
        if !(files.iter().any(is_used) || files.is_empty() && is_used(&session)) {
            fs::remove_dir_all(session.path()).ok();
        }
    }
}
