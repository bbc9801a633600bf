//! Locks that end with their process.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(16);

/// Takes the file's exclusive lock if that is free within `limit`, and tells whether it did. Closing the file releases
/// the lock, and so does the end of the process.
pub fn lock_within(file: &File, limit: Duration) -> io::Result<bool> {
    let (began, mut pause) = (Instant::now(), FIRST_PAUSE);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if began.elapsed() >= limit => return Ok(false),
            Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
        }
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}

/// Waits for a folder's lock, which lasts until the file is dropped. Some file systems have none.
pub fn lock_folder(folder: &Path) -> Option<File> {
    #[cfg(unix)]
    let file = File::open(folder);
    // Windows locks only files, so one in the temporary folder stands for it.
    #[cfg(windows)]
    let file = crate::real_path(folder).and_then(|real| {
        let name = format!("{:016x}.lock", xxhash_rust::xxh3::xxh3_64(real.as_os_str().as_encoded_bytes()));
        crate::open_private(&crate::private_temp_folder()?.join(name))
    });
    file.ok().filter(|file| file.lock().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::open_private;

    #[test]
    fn a_lock_is_had_only_once_it_is_released() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = [(); 2].map(|()| open_private(&folder.path().join("lock")).unwrap());
        assert!(lock_within(&first, Duration::ZERO).unwrap());
        assert!(!lock_within(&second, FIRST_PAUSE).unwrap());
        drop(first);
        assert!(lock_within(&second, Duration::MAX).unwrap());
    }
}
