//! What a file's metadata says about whether it has changed.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, Mode, OFlags};
use xxhash_rust::xxh3::xxh3_64;

/// Files are dated by a clock that lags the real one by up to a scheduler tick.
pub(super) const CLOCK_LAG: Duration = Duration::from_millis(20);
/// The step of that clock on a file system that records no fraction of a second.
const COARSE_STEP: Duration = Duration::from_secs(2);

/// A file's size and dates. The dates count from the Unix epoch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    pub size: u64,
    pub modified: Duration,
    /// When the file or its metadata last changed. No program can set this back.
    pub changed: Duration,
    inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        let changed = date(metadata.ctime(), metadata.ctime_nsec());
        Self { size: metadata.len(), modified, changed, inode: metadata.ino() }
    }

    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|metadata| Self::of(&metadata))
    }

    /// All of it as one number.
    pub fn digest(&self) -> u64 {
        let fields = [self.modified.as_nanos(), self.changed.as_nanos(), self.size.into(), self.inode.into()];
        xxh3_64(fields.map(u128::to_le_bytes).as_flattened())
    }

    /// Whether a write just after `now` could leave the stamp as it is.
    pub fn is_recent(&self, now: Duration) -> bool {
        self.changed + if self.changed.subsec_nanos() == 0 { COARSE_STEP } else { CLOCK_LAG } >= now
    }
}

/// A folder whose files are about to be stamped. It is kept open, so the system need not find it again for each.
pub(super) struct OpenFolder {
    handle: fs::File,
    pub stamp: Stamp,
}

impl OpenFolder {
    pub fn at(path: &str) -> Option<Self> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let handle = fs::File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
        Some(Self { stamp: Stamp::of(&handle.metadata().ok()?), handle })
    }

    pub fn stamp_of(&self, name: &str) -> Option<Stamp> {
        let stat = rustix::fs::statat(&self.handle, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let (modified, changed) = (date(stat.st_mtime, stat.st_mtime_nsec), date(stat.st_ctime, stat.st_ctime_nsec));
        Some(Stamp { size: stat.st_size.try_into().ok()?, modified, changed, inode: stat.st_ino })
    }
}

fn date(seconds: impl TryInto<u64>, nanos: impl TryInto<u32>) -> Duration {
    Duration::new(seconds.try_into().unwrap_or(0), nanos.try_into().unwrap_or(0))
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// The time since the Unix epoch.
pub(in crate::live) fn now() -> Duration {
    since_epoch(SystemTime::now())
}
