//! What a file's metadata says about whether it has changed.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Files are dated by a clock that lags the real one by up to a scheduler tick.
pub const CLOCK_LAG: Duration = Duration::from_millis(20);
/// The step of that clock on a file system that records no fraction of a second.
const COARSE_STEP: Duration = Duration::from_secs(2);

/// A file's size and dates. The dates count from the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// In bytes.
    pub size: u64,
    /// When it was last written, or whatever a program has set.
    pub modified: Duration,
    /// When the file or its metadata last changed, which no program can set back. Windows does not tell, so there it
    /// is the later of its creation and its last write.
    pub changed: Duration,
    /// Tells it from another file that takes its name. On Windows, the time of its creation does that.
    pub inode: u64,
}

impl Stamp {
    /// The stamp in this metadata.
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let modified = date(metadata.mtime(), metadata.mtime_nsec());
        let changed = date(metadata.ctime(), metadata.ctime_nsec());
        Self { size: metadata.len(), modified, changed, inode: metadata.ino() }
    }

    /// The stamp in this metadata.
    #[cfg(windows)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::windows::fs::MetadataExt;
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        let changed = modified.max(metadata.created().map(since_epoch).unwrap_or_default());
        Self { size: metadata.len(), modified, changed, inode: metadata.creation_time() }
    }

    /// The stamp of what is at a path, after following links.
    pub fn at(path: impl AsRef<Path>) -> Option<Self> {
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

/// A folder whose files are about to be stamped. Unix keeps it open, and so need not find it again for each.
#[derive(Debug)]
pub struct OpenFolder {
    /// The folder's own.
    pub stamp: Stamp,
    #[cfg(unix)]
    handle: fs::File,
    #[cfg(windows)]
    path: std::path::PathBuf,
}

#[cfg(unix)]
impl OpenFolder {
    /// The folder at a path, if it can be listed.
    pub fn at(path: impl AsRef<Path>) -> Option<Self> {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let handle = fs::File::from(rustix::fs::open(path.as_ref(), flags, Mode::empty()).ok()?);
        Some(Self { stamp: Stamp::of(&handle.metadata().ok()?), handle })
    }

    /// The stamp of what is at a path from here, after following links.
    pub fn stamp_at(&self, path: impl AsRef<Path>) -> Option<Stamp> {
        self.stat(path.as_ref(), rustix::fs::AtFlags::empty())
    }

    /// The stamp of an entry itself, even if it is a link.
    pub fn stamp_of(&self, name: impl AsRef<Path>) -> Option<Stamp> {
        self.stat(name.as_ref(), rustix::fs::AtFlags::SYMLINK_NOFOLLOW)
    }

    fn stat(&self, path: &Path, flags: rustix::fs::AtFlags) -> Option<Stamp> {
        let stat = rustix::fs::statat(&self.handle, path, flags).ok()?;
        let (modified, changed) = (date(stat.st_mtime, stat.st_mtime_nsec), date(stat.st_ctime, stat.st_ctime_nsec));
        Some(Stamp { size: stat.st_size.try_into().ok()?, modified, changed, inode: stat.st_ino })
    }
}

#[cfg(windows)]
impl OpenFolder {
    /// The folder at a path.
    pub fn at(path: impl AsRef<Path>) -> Option<Self> {
        let metadata = fs::metadata(&path).ok().filter(Metadata::is_dir)?;
        Some(Self { stamp: Stamp::of(&metadata), path: path.as_ref().to_owned() })
    }

    /// The stamp of what is at a path from here, after following links.
    pub fn stamp_at(&self, path: impl AsRef<Path>) -> Option<Stamp> {
        Stamp::at(self.path.join(path))
    }

    /// The stamp of an entry itself, even if it is a link.
    pub fn stamp_of(&self, name: impl AsRef<Path>) -> Option<Stamp> {
        fs::symlink_metadata(self.path.join(name)).ok().map(|metadata| Stamp::of(&metadata))
    }
}

#[cfg(unix)]
fn date(seconds: impl TryInto<u64>, nanos: impl TryInto<u32>) -> Duration {
    Duration::new(seconds.try_into().unwrap_or(0), nanos.try_into().unwrap_or(0))
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// The time since the Unix epoch.
pub fn now() -> Duration {
    since_epoch(SystemTime::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_is_the_same_however_it_is_taken_until_the_file_changes() {
        let folder = tempfile::tempdir().unwrap();
        let (file, began) = (folder.path().join("a"), now());
        fs::write(&file, "1").unwrap();
        let (stamp, open) = (Stamp::at(&file).unwrap(), OpenFolder::at(&folder).unwrap());
        assert_eq!([open.stamp_of("a"), open.stamp_at("a"), open.stamp_at(&file)], [Some(stamp); 3]);
        assert!(stamp.is_recent(began) && !stamp.is_recent(now() + 2 * COARSE_STEP));
        fs::write(&file, "12").unwrap();
        assert_ne!(Stamp::at(&file).unwrap().digest(), stamp.digest());
        assert!(open.stamp_of("b").is_none() && OpenFolder::at(&file).is_none());
    }
}
