//! Finding principles, and building them unless the cache is current.

mod advice;
mod cache;
mod cache_file;
mod folder;
mod handlers;
mod seen;
mod tree;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::FileSystem;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use self::cache::cache_problem;
use self::cache::{Cache, Cached};
pub(crate) use self::cache_file::shared_bytes;
pub(crate) use self::folder::own_files;
use self::folder::{Known, Loader};
use self::tree::EMBEDDED_ROOT;
pub(crate) use self::tree::Tree;
use crate::Principle;
use crate::build::{self, Builder};

const ADVICE_FILE: &str = "principle.md";
const ENTRY_FILES: [&str; 3] = ["detector.ts", "detector.js", "detector.mjs"];

static UNCACHED: Mutex<BTreeSet<Option<PathBuf>>> = Mutex::new(BTreeSet::new());

/// Where to look for principles.
#[derive(Clone, Debug)]
pub enum Source {
    /// A principle's folder, or one that holds principles at any depth. If it is missing, it holds none.
    Folder(PathBuf),
    /// Files in the binary, by their paths, such as `keep-tests/principle.md`.
    Embedded(Vec<(&'static str, &'static str)>),
}

/// A folder that was taken for a principle.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// The folder's name.
    pub id: String,
    /// The place of its source among those given.
    pub source: usize,
    /// The folder, absolute, unless it is embedded.
    pub folder: Option<PathBuf>,
    /// What its author should know, though it may work.
    pub warnings: Vec<String>,
    /// The principle, or why it did not load.
    pub loaded: Result<Arc<Principle>, String>,
}

/// Whether a folder of this name can be a principle: 3 to 64 of `a-z 0-9 -`, with no dash at either end.
pub fn is_valid_id(id: &str) -> bool {
    (3..=64).contains(&id.len())
        && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && id.trim_matches('-') == id
}

/// Every principle in the sources, in their order and then by path. `cache` is the user's own cache folder.
pub fn load(sources: &[Source], cache: Option<&Path>) -> Vec<Entry> {
    from_each(sources, |source| load_source(source, cache))
}

/// As [`load`], with no cache, and with detectors that take no shortcut: their code is all there and as it was
/// written, and each run gets an engine's heap or realm that is newly made.
pub fn load_without_shortcuts(sources: &[Source]) -> Vec<Entry> {
    from_each(sources, |source| Built::new(source, &Known::new(), false).entries)
}

/// The sources that this process has built when it was confined, and so could not cache. An embedded one has no folder.
pub fn uncached_folders() -> Vec<Option<PathBuf>> {
    UNCACHED.lock().iter().cloned().collect()
}

fn from_each(sources: &[Source], load: impl Fn(&Source) -> Vec<Entry>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (at, source) in sources.iter().enumerate() {
        if !matches!(source, Source::Folder(folder) if !folder.is_dir()) {
            entries.extend(load(source).into_iter().map(|entry| Entry { source: at, ..entry }));
        }
    }
    entries
}

fn load_source(source: &Source, folder: Option<&Path>) -> Vec<Entry> {
    let Some(cache) = folder.and_then(|folder| Cache::new(folder, source)) else {
        return Built::new(source, &Known::new(), true).entries;
    };
    if let Some(Cached { entries, is_current: true }) = cache.read() {
        return entries;
    }
    // Whoever held the lock has most likely done the work.
    let _lock = cache.lock();
    let outdated = match cache.read() {
        Some(Cached { entries, is_current: true }) => return entries,
        cached => cached.map(|cached| cached.entries).unwrap_or_default(),
    };
    let principles = outdated.iter().filter_map(|entry| entry.loaded.as_deref().ok());
    let known: Known = principles.filter_map(|each| Some((&*each.script.as_ref()?.code, each))).collect();
    let Built { entries, root, tree } = Built::new(source, &known, true);
    if backseat_confine::is_confined() {
        UNCACHED.lock().insert(if let Source::Folder(folder) = source {
            std::path::absolute(folder).ok()
        } else {
            None
        });
    } else if let Err(error) = cache.write(&root, &tree.stamps(), &entries) {
        cache.report(&error);
    }
    entries
}

/// The principles of one source, and what they were built from.
struct Built {
    entries: Vec<Entry>,
    root: PathBuf,
    tree: Tree,
}

impl Built {
    fn new(source: &Source, known: &Known<'_>, takes_shortcuts: bool) -> Self {
        let (tree, root) = match source {
            Source::Embedded(files) => (Tree::embedded(files), PathBuf::from(EMBEDDED_ROOT)),
            Source::Folder(folder) => (Tree::default(), std::path::absolute(folder).unwrap_or_else(|_| folder.clone())),
        };
        // The folder as it was named is an input too: it may be a link.
        let root = tree.metadata(&root).and_then(|_| tree.canonicalize(&root)).unwrap_or(root);
        let builder = Builder::new(tree.clone(), takes_shortcuts);
        let entries = build::in_parallel(
            &find(&tree, &root),
            || Loader::new(&builder, known),
            |loader, found| {
                let (Ok(folder) | Err((folder, _))) = found;
                let (id, mut warnings) =
                    (folder.file_name().unwrap_or_default().to_string_lossy().into_owned(), Vec::new());
                let loaded = match found {
                    Ok(_) => loader.load(&id, folder, &mut warnings).map(Arc::new),
                    Err((_, why)) => Err(why.clone()),
                };
                let folder = matches!(source, Source::Folder(_)).then(|| folder.clone());
                Entry { id, source: 0, folder, warnings, loaded }
            },
        );
        Self { entries, root, tree }
    }
}

/// The principles' folders, and those that look like a principle gone wrong. None is looked for inside another.
fn find(tree: &Tree, root: &Path) -> Vec<Result<PathBuf, (PathBuf, String)>> {
    let is_principle = |folder: &Path| tree.is_file(&folder.join(ADVICE_FILE));
    let mut found = BTreeSet::new();
    for file in tree.walk(root, usize::MAX, |folder| !folder.parent().is_some_and(is_principle)) {
        found.extend(match file {
            Ok(file) if file.ends_with(ADVICE_FILE) => file.parent().map(|folder| Ok(folder.to_owned())),
            Ok(file) if ENTRY_FILES.iter().any(|name| file.ends_with(name)) => {
                let folder = file.parent().filter(|folder| !is_principle(folder));
                folder.map(|folder| Err((folder.to_owned(), format!("it has a detector, but no {ADVICE_FILE}"))))
            }
            Ok(_) => None,
            Err((folder, why)) => Some(Err((folder, format!("it cannot be read: {why}")))),
        });
    }
    found.into_iter().collect()
}
