//! Compiled globs and their answers, shared by the whole process: most principles of a board use the same few, and
//! most events are about the same few files.

use std::collections::BTreeMap;
use std::sync::Arc;

use backseat_model::Event;
use backseat_model::glob::{self, Glob};
use parking_lot::Mutex;

/// Detectors can make patterns and paths up as they run, so each store starts over at its size.
const MOST_PATTERNS: usize = 1024;
const MOST_ANSWERS: usize = 256;
const LONGEST_KEPT_PATH: usize = 256;

struct Known {
    glob: Glob,
    answers: Mutex<BTreeMap<String, bool>>,
}

/// The stored value, or a new one, which is made with no lock held.
fn stored<T: Clone>(store: &Mutex<BTreeMap<String, T>>, size: usize, key: &str, make: impl FnOnce() -> T) -> T {
    if let Some(known) = store.lock().get(key) {
        return known.clone();
    }
    let (value, mut store) = (make(), store.lock());
    if store.len() >= size {
        store.clear();
    }
    store.insert(key.to_owned(), value.clone());
    value
}

pub(crate) fn matches(pattern: &str, path: &str) -> bool {
    static COMPILED: Mutex<BTreeMap<String, Arc<Known>>> = Mutex::new(BTreeMap::new());
    let compile = || Arc::new(Known { glob: Glob::new(pattern), answers: Mutex::default() });
    let known = stored(&COMPILED, MOST_PATTERNS, pattern, compile);
    let answer = || known.glob.matches(path);
    if path.len() > LONGEST_KEPT_PATH { answer() } else { stored(&known.answers, MOST_ANSWERS, path, answer) }
}

pub(crate) fn selects<S: AsRef<str>>(globs: &[S], path: &str) -> bool {
    glob::selects(globs, |pattern| matches(pattern, path))
}

/// Whether a handler's globs let an event through. One with no file always passes.
pub(crate) fn cover<S: AsRef<str>>(globs: &[S], event: &Event) -> bool {
    event.file().is_none_or(|file| selects(globs, &file.relative_path))
}
