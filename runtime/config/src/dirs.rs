//! The current folder, its project, and our own folders.
//!
//! Ours follow XDG on every system. They may not exist yet, and a user with no home has none.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_detect::Disk;
use backseat_session::project::Projects;
use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;

/// The current folder.
pub fn current() -> io::Result<PathBuf> {
    std::env::current_dir().map_err(|error| io::Error::other(format!("cannot find the current folder: {error}")))
}

/// Finds the projects on this machine.
pub fn projects() -> Projects {
    Projects::new(Arc::new(Disk), home().as_deref().and_then(Path::to_str))
}

/// The root of the project that holds an absolute folder, or else that folder.
pub fn project_root(folder: &Path) -> PathBuf {
    folder.to_str().and_then(|folder| projects().root(folder)).map_or_else(|| folder.to_owned(), PathBuf::from)
}

/// The user's home.
pub fn home() -> Option<PathBuf> {
    etcetera::home_dir().ok()
}

/// Holds the user's `config.toml` and `detectors/`.
pub fn config() -> Option<PathBuf> {
    ours(|xdg| Some(xdg.config_dir()))
}

/// Holds what can be rebuilt, such as compiled detectors.
pub fn cache() -> Option<PathBuf> {
    ours(|xdg| Some(xdg.cache_dir()))
}

/// Holds what sessions remember, and logs.
pub fn state() -> Option<PathBuf> {
    ours(Xdg::state_dir)
}

/// Holds the packs that were fetched.
pub fn packs() -> Option<PathBuf> {
    Some(ours(|xdg| Some(xdg.data_dir()))?.join("packs"))
}

/// Holds the principles of the nearest project at or above a folder.
pub fn project_detectors(folder: &Path) -> PathBuf {
    project_config(folder).join("detectors")
}

/// The `.backseat/` of the nearest project at or above a folder. Outside any project, the folder stands for one.
pub fn project_config(folder: &Path) -> PathBuf {
    let home = home();
    let mut candidates = folder.ancestors().filter(|each| each.parent().is_some() && Some(*each) != home.as_deref());
    let root =
        candidates.find(|each| [".backseat", ".git", ".wellactually.json"].iter().any(|mark| each.join(mark).exists()));
    root.unwrap_or(folder).join(".backseat")
}

fn ours(base: impl FnOnce(&Xdg) -> Option<PathBuf>) -> Option<PathBuf> {
    Some(base(&Xdg::new().ok()?)?.join("backseat"))
}
