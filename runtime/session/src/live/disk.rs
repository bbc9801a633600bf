//! The disk as it is, and as it would be after a change.

use std::collections::BTreeMap;

use backseat_detect::Disk;
use backseat_model::{DirEntry, Files, MAX_FILE_BYTES, Stat, path};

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

/// The disk with some files replaced. One without content is gone.
#[derive(Debug, Default)]
pub(super) struct Planned(pub BTreeMap<String, Option<String>>);

impl Planned {
    /// The paths from a folder to the planned files below it.
    fn below<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(|(_, content)| content.is_some()).filter_map(move |(file, _)| path::inside(folder, file))
    }
}

impl Files for Planned {
    fn stat(&self, path: &str) -> Option<Stat> {
        match self.0.get(path) {
            Some(content) => content.as_ref().map(|content| Stat { is_dir: false, size: content.len() as u64 }),
            None => Disk.stat(path).or_else(|| self.below(path).next().map(|_| Stat { is_dir: true, size: 0 })),
        }
    }

    fn read(&self, path: &str) -> Option<String> {
        self.0.get(path).cloned().unwrap_or_else(|| Disk.read(path))
    }

    fn list(&self, folder: &str) -> Option<Vec<DirEntry>> {
        let mut entries = Disk.list(folder).or_else(|| self.below(folder).next().map(|_| Vec::new()))?;
        entries.retain(|entry| !self.0.contains_key(&path::resolve(folder, &entry.name)));
        for rest in self.below(folder) {
            let (name, is_dir) = rest.split_once('/').map_or((rest, false), |(name, _)| (name, true));
            if entries.iter().all(|entry| entry.name != name) {
                entries.push(DirEntry { name: name.to_owned(), is_dir });
            }
        }
        Some(entries)
    }

    fn real_path(&self, path: &str) -> String {
        Disk.real_path(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_lies_over_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| path::absolute(folder.path().to_str().unwrap(), name);
        for name in ["kept", "gone"] {
            std::fs::write(at(name), name).unwrap();
        }
        let planned = Planned([(at("gone"), None), (at("new/file"), Some("text".into()))].into());
        let mut listed: Vec<_> =
            planned.list(&at(".")).unwrap().into_iter().map(|each| (each.name, each.is_dir)).collect();
        listed.sort();
        assert_eq!(listed, [("kept".into(), false), ("new".into(), true)]);
        assert_eq!(planned.read(&at("new/file")).unwrap(), "text");
        assert_eq!((planned.stat(&at("gone")), planned.read(&at("kept"))), (None, Some("kept".into())));
    }
}
