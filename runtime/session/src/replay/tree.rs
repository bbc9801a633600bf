//! The files of a session at one moment.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use backseat_model::{DirEntry, Files, MAX_FILE_BYTES, Stat, path};

use super::content::Content;

/// What the record says of one path.
#[derive(Clone, Debug)]
pub(super) enum Known {
    File(Arc<Content>),
    /// A file that is too large for detectors, or not text.
    Skipped,
    /// A file that may have changed or gone since.
    Forgotten,
    Folder,
    /// Deleted, with all that was in it.
    Absent,
}

impl Known {
    /// A file with this content, where `None` is content that detectors may not see.
    pub fn file(content: Option<Content>) -> Self {
        content.filter(|content| !content.is_too_large()).map_or(Self::Skipped, |content| Self::File(Arc::new(content)))
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File(_) | Self::Skipped | Self::Forgotten)
    }
}

/// Replayed files over the disk. A clone shares its memory with the original and never sees later changes.
#[derive(Clone, Default)]
pub(super) struct Tree {
    known: imbl::OrdMap<Arc<str>, Known>,
    pub disk: Option<Arc<dyn Files>>,
}

impl Tree {
    pub fn new(disk: Option<Arc<dyn Files>>) -> Self {
        Self { known: imbl::OrdMap::new(), disk }
    }

    pub fn get(&self, path: &str) -> Option<&Known> {
        self.known.get(path)
    }

    pub fn set(&mut self, path: &str, known: Known) {
        self.known.insert(path.into(), known);
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.known.ptr_eq(&other.known)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Arc<str>> {
        self.known.keys()
    }

    /// Everything on record in a folder, at any depth.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = (&Arc<str>, &Known)> {
        let folder = folder.trim_end_matches('/');
        // `0` is the character after `/`.
        let (first, end): (Arc<str>, Arc<str>) = (format!("{folder}/").into(), format!("{folder}0").into());
        self.known.range::<_, Arc<str>>((Bound::Included(first), Bound::Excluded(end)))
    }

    /// Whether the record shows a folder there.
    pub fn is_folder(&self, path: &str) -> bool {
        matches!(self.get(path), Some(Known::Folder))
            || self.below(path).any(|(_, known)| !matches!(known, Known::Absent))
    }

    /// Forgets the content of a file, or of all files in a folder, and that any of them was deleted.
    pub fn forget(&mut self, path: &str) {
        let below = self.below(path).map(|(path, _)| path.clone()).collect::<Vec<_>>();
        below.iter().map(|each| &**each).chain([path]).for_each(|each| self.forget_one(each));
    }

    pub fn forget_one(&mut self, path: &str) {
        match self.get(path) {
            Some(Known::File(_)) => self.set(path, Known::Forgotten),
            Some(Known::Absent) => drop(self.known.remove(path)),
            _ => {}
        }
    }

    /// The disk, unless the record says that the path went with a folder above it.
    fn disk_at(&self, path: &str) -> Option<&dyn Files> {
        let deleted = |each| matches!(self.get(each), Some(Known::Absent));
        self.disk.as_deref().filter(|_| !path::ancestors(path).any(deleted))
    }
}

impl Files for Tree {
    fn stat(&self, path: &str) -> Option<Stat> {
        let file = |size: usize| Stat { is_dir: false, size: size as u64 };
        let on_disk = || self.disk_at(path)?.stat(path);
        match self.get(path) {
            Some(Known::File(content)) if content.is_whole() => Some(file(content.raw().len())),
            Some(Known::File(content)) => on_disk().or(Some(file(content.raw().len()))),
            Some(Known::Skipped) => on_disk().or(Some(file(MAX_FILE_BYTES + 1))),
            Some(Known::Forgotten) => on_disk().or(Some(file(0))),
            _ if self.is_folder(path) => Some(Stat { is_dir: true, size: 0 }),
            _ => on_disk(),
        }
    }

    fn read(&self, path: &str) -> Option<String> {
        match self.get(path) {
            Some(Known::File(content)) if content.is_whole() => Some(content.raw().to_owned()),
            Some(Known::Skipped | Known::Folder) => None,
            _ => self.disk_at(path)?.read(path),
        }
    }

    fn list(&self, path: &str) -> Option<Vec<DirEntry>> {
        let on_disk = self.disk_at(path).and_then(|disk| disk.list(path));
        if on_disk.is_none() && !self.is_folder(path) {
            return None;
        }
        let mut entries: BTreeMap<_, _> = on_disk.into_iter().flatten().map(|each| (each.name, each.is_dir)).collect();
        for (each, known) in self.below(path) {
            let Some(rest) = path::inside(path, each) else { continue };
            match (rest.split_once('/'), known) {
                (None, Known::Absent) => entries.remove(rest),
                (None, _) => entries.insert(rest.to_owned(), !known.is_file()),
                (Some(_), Known::Absent) => None,
                (Some((folder, _)), _) => entries.insert(folder.to_owned(), true),
            };
        }
        Some(entries.into_iter().map(|(name, is_dir)| DirEntry { name, is_dir }).collect())
    }

    fn real_path(&self, path: &str) -> String {
        self.disk.as_ref().map_or_else(|| path.to_owned(), |disk| disk.real_path(path))
    }
}
