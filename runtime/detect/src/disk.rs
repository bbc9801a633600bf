//! The real disk as detectors see it.

use std::fs;
use std::io::Read;

use backseat_model::{DirEntry, Files, MAX_FILE_BYTES, Stat, decode_file};

/// This machine's files, as they are when asked. Pipes, devices and dead links do not exist in it.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

fn stat(path: impl AsRef<std::path::Path>) -> Option<Stat> {
    let metadata = fs::metadata(path).ok().filter(|each| each.is_file() || each.is_dir())?;
    Some(Stat { is_dir: metadata.is_dir(), size: metadata.len() })
}

impl Files for Disk {
    fn stat(&self, path: &str) -> Option<Stat> {
        stat(path)
    }

    fn read(&self, path: &str) -> Option<String> {
        let limit = MAX_FILE_BYTES as u64;
        let size = stat(path).filter(|stat| !stat.is_dir && stat.size <= limit)?.size;
        let mut bytes = Vec::with_capacity(usize::try_from(size).ok()? + 1);
        fs::File::open(path).ok()?.take(limit + 1).read_to_end(&mut bytes).ok()?;
        decode_file(&bytes)
    }

    fn list(&self, path: &str) -> Option<Vec<DirEntry>> {
        let entries = fs::read_dir(path).ok()?.flatten().filter_map(|entry| {
            let is_dir = stat(entry.path())?.is_dir;
            Some(DirEntry { name: entry.file_name().to_string_lossy().into_owned(), is_dir })
        });
        Some(entries.collect())
    }

    fn real_path(&self, path: &str) -> String {
        let Ok(real) = fs::canonicalize(path) else { return path.to_owned() };
        let real = real.to_string_lossy();
        // Elsewhere a backslash is a character of a name.
        if cfg!(windows) { backseat_model::path::absolute("/", &real) } else { real.into_owned() }
    }
}
