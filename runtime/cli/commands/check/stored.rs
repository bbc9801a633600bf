//! Files as git has them.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Context as _;
use backseat_detect::Disk;
use backseat_git::{Blob, Blobs, Difference, Repo};
use backseat_model::{decode_file, path};
use backseat_session::overlay::{Overlay, StoredFile};
use parking_lot::Mutex;

/// A repository's blobs, with one running git for them all.
pub struct Objects {
    pub repo: Repo,
    blobs: Mutex<Blobs>,
    /// The paths whose text a filter makes from their blobs.
    converted: HashSet<String>,
}

/// A file in git.
#[derive(Clone)]
pub struct Stored {
    objects: Arc<Objects>,
    path: String,
    /// Without one, it is the file on the disk, as it would be committed.
    blob: Option<String>,
}

impl Objects {
    /// For reading the files at these paths.
    pub fn open(repo: &Repo, paths: &[&str]) -> anyhow::Result<Arc<Self>> {
        let (blobs, converted) = (Mutex::new(repo.blobs()?), repo.converted_among(paths)?);
        Ok(Arc::new(Self { repo: repo.clone(), blobs, converted }))
    }

    pub fn file(self: &Arc<Self>, path: &str, blob: &str) -> Stored {
        Stored { objects: Arc::clone(self), path: path.to_owned(), blob: Some(blob.to_owned()) }
    }

    /// The file on the disk as git sees it, if a filter stands between the two.
    pub fn filtered(self: &Arc<Self>, path: &str) -> Option<Stored> {
        self.converted.contains(path).then(|| Stored { objects: Arc::clone(self), path: path.to_owned(), blob: None })
    }

    /// The disk, with its tracked files as they are at the start of a diff that leads to it.
    pub fn overlay(self: &Arc<Self>, differences: &[Difference]) -> Overlay {
        let mut files = Overlay::new(Some(Arc::new(Disk)));
        for Difference { path, old, .. } in differences.iter().filter(|each| !each.unmerged) {
            let file = path::absolute("/", &self.repo.file(path).to_string_lossy());
            match old {
                Some(blob) => files.store(&file, Arc::new(self.file(path, blob))),
                None => files.remove(&file),
            }
        }
        files
    }
}

impl Stored {
    /// Its content, unless its filter fails, as LFS does for a file that it cannot fetch.
    pub fn read(&self) -> anyhow::Result<Option<Blob>> {
        let Self { objects, path, blob } = self;
        let filtered = match blob {
            Some(blob) if !objects.converted.contains(path) => {
                let content = objects.blobs.lock().get(blob)?;
                return content.map(Some).with_context(|| format!("git does not have the object {blob}"));
            }
            Some(blob) => objects.repo.checked_out(blob, path),
            None => objects.repo.round_trip(path),
        };
        Ok(filtered.inspect_err(|error| tracing::warn!("the filter of {path} failed. {error}")).ok())
    }
}

impl StoredFile for Stored {
    fn size(&self) -> Option<u64> {
        Some(self.read().ok()??.size)
    }

    fn text(&self) -> Option<String> {
        decode_file(&self.read().ok()??.bytes?)
    }
}
