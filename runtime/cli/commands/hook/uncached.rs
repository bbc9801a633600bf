//! Principles that a hook first needed when it could no longer write the cache, such as those of a nested folder.
//!
//! It builds them for itself and notes where they are. The next call caches them before it confines itself. A confined
//! process wrote the note, so it says nothing but where to look.

use std::fs;
use std::path::{Path, PathBuf};

use backseat_config::{Setup, dirs};
use backseat_detect::Source;

const NOTE: &str = "uncached";

/// Notes what this process has built and could not cache, if there is anything.
pub(super) fn note(state: &Path) {
    let folders = backseat_detect::uncached_folders();
    if !folders.is_empty()
        && let Ok(json) = serde_json::to_vec(&folders)
    {
        // Without the note they are only built again.
        backseat_platform::replace_private(&state.join(NOTE), &json).ok();
    }
}

/// Caches what an earlier call has noted.
pub(super) fn catch_up(state: &Path, setup: &Setup) {
    let note = state.join(NOTE);
    let Ok(json) = fs::read(&note) else { return };
    // Whoever removes it does the work, and only once, even if that never ends.
    if fs::remove_file(&note).is_err() {
        return;
    }
    let folders: Vec<Option<PathBuf>> = serde_json::from_slice(&json).unwrap_or_default();
    let source = |folder: Option<_>| folder.map_or_else(|| Source::Embedded(setup.built_in.to_vec()), Source::Folder);
    backseat_detect::load(&folders.into_iter().map(source).collect::<Vec<_>>(), dirs::cache().as_deref());
}
