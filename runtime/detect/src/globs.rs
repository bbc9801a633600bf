//! Compiled globs, shared by the whole process: most principles of a board use the same few.

use std::collections::BTreeMap;
use std::sync::Arc;

use backseat_model::glob::{self, Glob};
use parking_lot::Mutex;

/// Detectors can make patterns up as they run, so the store starts over at this size.
const MOST_PATTERNS: usize = 1024;

pub(crate) fn matches(pattern: &str, path: &str) -> bool {
    static COMPILED: Mutex<BTreeMap<String, Arc<Glob>>> = Mutex::new(BTreeMap::new());
    let known = COMPILED.lock().get(pattern).cloned();
    let glob = known.unwrap_or_else(|| {
        let glob = Arc::new(Glob::new(pattern));
        let mut compiled = COMPILED.lock();
        if compiled.len() >= MOST_PATTERNS {
            compiled.clear();
        }
        compiled.insert(pattern.to_owned(), Arc::clone(&glob));
        glob
    });
    glob.matches(path)
}

pub(crate) fn selects<S: AsRef<str>>(globs: &[S], path: &str) -> bool {
    glob::selects(globs, |pattern| matches(pattern, path))
}
