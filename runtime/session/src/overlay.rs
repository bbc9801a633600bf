//! Some files laid over the disk: those that replay knows, that a call is about to change, or that git has stored.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use backseat_model::{DirEntry, Files, MAX_FILE_BYTES, Stat, path};

use crate::content::Content;

/// A file that is read only when a detector asks for it.
pub trait StoredFile: Send + Sync {
    /// Its size in bytes, if it can be read.
    fn size(&self) -> Option<u64>;

    /// Its text, unless it cannot be read or detectors may not see it.
    fn text(&self) -> Option<String>;
}

/// What is known of one path.
#[derive(Clone)]
pub(crate) enum Known {
    File(Arc<Content>),
    Stored(Arc<dyn StoredFile>),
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
        matches!(self, Self::File(_) | Self::Stored(_) | Self::Skipped | Self::Forgotten)
    }
}

/// Files over the disk, by absolute path. A clone shares its memory with the original and never sees later changes.
#[derive(Clone, Default)]
pub struct Overlay {
    known: imbl::OrdMap<Arc<str>, Known>,
    /// The paths of which there is something to forget, so that forgetting a tree does not visit all the others.
    certain: imbl::OrdSet<Arc<str>>,
    pub(crate) disk: Option<Arc<dyn Files>>,
}

impl Overlay {
    /// Nothing yet over `disk`, or over no files at all.
    pub fn new(disk: Option<Arc<dyn Files>>) -> Self {
        Self { disk, ..Self::default() }
    }

    /// Gives a file this text.
    pub fn write(&mut self, path: &str, text: String) {
        self.set(path, Known::file(Content::whole(text)));
    }

    /// Gives a file the content of a stored one.
    pub fn store(&mut self, path: &str, file: Arc<dyn StoredFile>) {
        self.set(path, Known::Stored(file));
    }

    /// Hides a file.
    pub fn remove(&mut self, path: &str) {
        self.set(path, Known::Absent);
    }

    pub(crate) fn get(&self, path: &str) -> Option<&Known> {
        self.known.get(path)
    }

    pub(crate) fn set(&mut self, path: &str, known: Known) {
        if !matches!(known, Known::File(_) | Known::Absent) {
            self.certain.remove(path);
        } else if !self.certain.contains(path) {
            self.certain.insert(path.into());
        }
        self.known.insert(path.into(), known);
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.known.ptr_eq(&other.known)
    }

    /// The paths whose content or absence is known, in a folder at any depth, or else anywhere.
    pub(crate) fn certain(&self, folder: Option<&str>) -> impl Iterator<Item = &Arc<str>> {
        self.certain.range::<_, Arc<str>>(folder.map_or((Bound::Unbounded, Bound::Unbounded), span))
    }

    /// Everything on record in a folder, at any depth.
    pub(crate) fn below(&self, folder: &str) -> impl Iterator<Item = (&Arc<str>, &Known)> {
        self.known.range::<_, Arc<str>>(span(folder))
    }

    /// Whether the record shows a folder there.
    pub(crate) fn is_folder(&self, path: &str) -> bool {
        matches!(self.get(path), Some(Known::Folder))
            || self.below(path).any(|(_, known)| !matches!(known, Known::Absent))
    }

    /// Forgets the content of a file, or of all files in a folder, and that any of them was deleted.
    pub(crate) fn forget(&mut self, path: &str) {
        let below = self.certain(Some(path)).cloned().collect::<Vec<_>>();
        below.iter().map(|each| &**each).chain([path]).for_each(|each| self.forget_one(each));
    }

    pub(crate) fn forget_one(&mut self, path: &str) {
        match self.get(path) {
            Some(Known::File(_)) => self.set(path, Known::Forgotten),
            Some(Known::Absent) => drop((self.known.remove(path), self.certain.remove(path))),
            _ => {}
        }
    }

    /// The disk, unless the record says that the path went with a folder above it.
    fn disk_at(&self, path: &str) -> Option<&dyn Files> {
        let deleted = |each| matches!(self.get(each), Some(Known::Absent));
        self.disk.as_deref().filter(|_| !path::ancestors(path).any(deleted))
    }
}

/// The paths in a folder.
fn span(folder: &str) -> (Bound<Arc<str>>, Bound<Arc<str>>) {
    let folder = folder.trim_end_matches('/');
    // `0` is the character after `/`.
    (Bound::Included(format!("{folder}/").into()), Bound::Excluded(format!("{folder}0").into()))
}

impl Files for Overlay {
    fn stat(&self, path: &str) -> Option<Stat> {
        let file = |size: usize| Stat { is_dir: false, size: size as u64 };
        let on_disk = || self.disk_at(path)?.stat(path);
        match self.get(path) {
            Some(Known::File(content)) if content.is_whole() => Some(file(content.raw().len())),
            Some(Known::File(content)) => on_disk().or(Some(file(content.raw().len()))),
            Some(Known::Stored(stored)) => Some(Stat { is_dir: false, size: stored.size()? }),
            Some(Known::Skipped) => on_disk().or(Some(file(MAX_FILE_BYTES + 1))),
            Some(Known::Forgotten) => on_disk().or(Some(file(0))),
            _ if self.is_folder(path) => Some(Stat { is_dir: true, size: 0 }),
            _ => on_disk(),
        }
    }

    fn read(&self, path: &str) -> Option<String> {
        match self.get(path) {
            Some(Known::File(content)) if content.is_whole() => Some(content.raw().to_owned()),
            Some(Known::Stored(stored)) => stored.text(),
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
        let mut planned = Overlay::new(Some(Arc::new(backseat_detect::Disk)));
        planned.remove(&at("gone"));
        planned.write(&at("new/file"), "text".into());
        let mut listed: Vec<_> =
            planned.list(&at(".")).unwrap().into_iter().map(|each| (each.name, each.is_dir)).collect();
        listed.sort();
        assert_eq!(listed, [("kept".into(), false), ("new".into(), true)]);
        assert_eq!(planned.read(&at("new/file")).unwrap(), "text");
        assert_eq!((planned.stat(&at("gone")), planned.read(&at("kept"))), (None, Some("kept".into())));
    }
}
