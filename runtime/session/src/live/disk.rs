//! Reading a file for an event.

use backseat_detect::Disk;
use backseat_model::{Files, MAX_FILE_BYTES};

/// What is at a path.
pub(super) enum OnDisk {
    Text(String),
    Absent,
    TooLarge,
    /// A binary or unreadable file, or a folder.
    Other,
}

pub(super) fn read(path: &str) -> OnDisk {
    match Disk.stat(path) {
        None => OnDisk::Absent,
        Some(stat) if !stat.is_dir && stat.size > MAX_FILE_BYTES as u64 => OnDisk::TooLarge,
        Some(_) => Disk.read(path).map_or(OnDisk::Other, OnDisk::Text),
    }
}
