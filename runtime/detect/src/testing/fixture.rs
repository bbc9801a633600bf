//! The disk of a detector under test: one of the principle's folders at `/project`, and the event's file over it.

use std::collections::BTreeMap;
use std::path::Path;

use backseat_model::{DirEntry, Event, EventKind, Files, Stat, decode_file, path};
use walkdir::WalkDir;

use super::PROJECT;

/// The bytes of each file, by its path.
pub(super) struct Fixture(BTreeMap<String, Vec<u8>>);

impl Fixture {
    pub fn new(principle: &Path, name: Option<&str>, event: &Event) -> Result<Self, String> {
        let mut files = BTreeMap::new();
        if let Some(name) = name {
            let root = principle.join(path::resolve("/", name).trim_start_matches('/'));
            if !root.is_dir() {
                return Err(format!("unknown project \"{name}\": the principle has no such folder"));
            }
            let entries = WalkDir::new(&root).follow_links(true).into_iter().flatten();
            for file in entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path) {
                let bytes = std::fs::read(&file).map_err(|error| format!("{}: {error}", file.display()))?;
                let relative = file.strip_prefix(&root).unwrap_or(&file).to_string_lossy();
                files.insert(format!("{PROJECT}/{}", relative.replace(std::path::MAIN_SEPARATOR, "/")), bytes);
            }
        }
        match event.file() {
            Some(file) if event.kind() == EventKind::Delete => files.remove(&file.path),
            Some(file) => files.insert(file.path.clone(), event.text.clone().into_bytes()),
            None => None,
        };
        Ok(Self(files))
    }

    /// The paths of the files below a folder, from it. Nothing above the project exists.
    fn below<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.keys().filter(move |_| folder != "/").filter_map(move |file| path::inside(folder, file))
    }
}

impl Files for Fixture {
    fn stat(&self, path: &str) -> Option<Stat> {
        let file = self.0.get(path).map(|bytes| Stat { is_dir: false, size: bytes.len() as u64 });
        file.or_else(|| {
            (path == PROJECT || self.below(path).next().is_some()).then_some(Stat { is_dir: true, size: 0 })
        })
    }

    fn read(&self, path: &str) -> Option<String> {
        decode_file(self.0.get(path)?)
    }

    fn list(&self, path: &str) -> Option<Vec<DirEntry>> {
        let names = self.below(path).map(|rest| rest.split_once('/').map_or((rest, false), |(name, _)| (name, true)));
        let names: BTreeMap<_, _> = names.collect();
        Some(names.into_iter().map(|(name, is_dir)| DirEntry { name: name.to_owned(), is_dir }).collect())
    }
}
