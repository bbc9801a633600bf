//! Adding, updating, removing and fetching packs.
//!
//! Each fetches all that it needs before it writes to a project, and replaces files whole. So a failure or an
//! interruption leaves the rules as they were.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use backseat_detect::Source;
use serde::Serialize;

use super::document::Document;
use super::fetch::Download;
use super::lock::{Lock, Locked};
use super::{PackTable, check_name, defaults, principle_folders, stored_at};
use crate::config::Places;
use crate::file::File;
use crate::overlay::Overlay;
use crate::{Problems, dirs};

/// Why a command on packs changed nothing.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(super) String);

impl Error {
    pub(super) fn at(path: &Path, why: impl Display) -> Self {
        Self(format!("{}: {}", path.display(), why.to_string().trim_end()))
    }
}

/// A pack as a command left it.
#[derive(Debug, Serialize)]
pub struct Pinned {
    /// Its key in `[packs]`.
    pub name: String,
    /// Where it comes from.
    #[serde(flatten)]
    pub table: PackTable,
    /// The commit that is locked.
    pub commit: String,
    /// The commit that was locked before.
    pub previous: Option<String>,
    /// The ids of its principles.
    pub principles: Vec<String>,
}

/// Adds the pack at `GIT-URL[@REV]` to the project that holds `cwd`, or moves it to that revision.
pub fn add(cwd: &Path, address: &str) -> Result<Pinned, Error> {
    let folder = dirs::project_config(cwd);
    let mut table = PackTable::parse(address);
    table.check().map_err(Error)?;
    if table.has_password() {
        return Err(Error("the URL holds a password, and would be saved in config.toml: let git ask for it".into()));
    }
    // In the file, a relative path starts at the project.
    if base(&folder) != cwd && cwd.join(&table.git).exists() {
        table.git = cwd.join(&table.git).to_string_lossy().into_owned();
    }
    let name = table.name().to_owned();
    check_name(&name).map_err(Error)?;
    if let Some(other) = Document::read(&folder)?.url(&name).filter(|other| *other != table.git) {
        return Err(Error(format!("the pack `{name}` comes from {other}: run `backseat remove {name}` first")));
    }
    let mut pinned = pin(&folder, name, table, None)?;

    fs::create_dir_all(&folder).map_err(|error| Error::at(&folder, error))?;
    let _turn = backseat_platform::lock_folder(&folder);
    let (mut document, mut lock) = (Document::read(&folder)?, read_lock(&folder)?);
    document.set(&pinned.name, &pinned.table)?;
    record(&mut pinned, &mut lock);
    // The lock goes first, since an entry there that the configuration does not name has no effect.
    lock.write(&folder)?;
    document.write()?;
    Ok(pinned)
}

/// Locks the packs with these names, or all that apply in `cwd`, to what their revisions stand for now.
pub fn update(cwd: &Path, names: &[String]) -> Result<Vec<Pinned>, Error> {
    let mut listed = listed(cwd)?;
    let is_listed = |name: &&String| listed.iter().flat_map(|(_, packs)| packs).any(|(each, _)| each == *name);
    if let Some(name) = names.iter().find(|name| !is_listed(name)) {
        return Err(unknown(name));
    }
    let mut updated = Vec::new();
    for (folder, packs) in &mut listed {
        read_lock(folder)?;
        let wanted = packs.drain(..).filter(|(name, _)| names.is_empty() || names.contains(name));
        updated.push(wanted.map(|(name, table)| pin(folder, name, table, None)).collect::<Result<Vec<_>, _>>()?);
    }
    for ((folder, _), packs) in listed.iter().zip(&mut updated).filter(|(_, packs)| !packs.is_empty()) {
        let _turn = backseat_platform::lock_folder(folder);
        let mut lock = read_lock(folder)?;
        for pinned in packs {
            record(pinned, &mut lock);
        }
        lock.write(folder)?;
    }
    Ok(updated.into_iter().flatten().collect())
}

/// Fetches the locked commit of each pack that applies in `cwd`, unless it is on this machine. One may fail alone.
pub fn sync(cwd: &Path) -> Result<Vec<Result<Pinned, Error>>, Error> {
    let mut synced = Vec::new();
    for (folder, packs) in listed(cwd)? {
        let mut lock = read_lock(&folder)?;
        for (name, table) in packs {
            synced.push(match lock.packs.remove(&name).filter(|locked| locked.table == table) {
                Some(locked) => pin(&folder, name, table, Some(locked.commit)),
                None => {
                    Err(Error(format!("the pack `{name}` is not locked as configured: run `backseat update {name}`")))
                }
            });
        }
    }
    Ok(synced)
}

/// Drops a pack from the nearest `config.toml` that names it, and returns that file. Its stored files stay, since
/// other projects may use them.
pub fn remove(cwd: &Path, name: &str) -> Result<PathBuf, Error> {
    for folder in folders(cwd).into_iter().rev() {
        let _turn = backseat_platform::lock_folder(&folder);
        let mut document = Document::read(&folder)?;
        if document.remove(name) {
            let mut lock = read_lock(&folder)?;
            document.write()?;
            lock.packs.remove(name);
            lock.write(&folder)?;
            return Ok(folder.join("config.toml"));
        }
    }
    Err(unknown(name))
}

/// Sees to it that a pack's files are in the store: those of the `locked` commit, or else of its revision.
fn pin(folder: &Path, name: String, table: PackTable, locked: Option<String>) -> Result<Pinned, Error> {
    let stored = locked.clone().and_then(|commit| Some((stored_at(&name, &commit).filter(|at| at.is_dir())?, commit)));
    let (files, commit) = if let Some(stored) = stored {
        stored
    } else {
        let download = Download::new(&table, base(folder))?;
        let commit = download.commit(locked.as_deref().or(table.rev.as_deref()).unwrap_or("HEAD"))?;
        // A branch may be named like a hash, and the hash of a tag leads to another.
        if locked.as_ref().is_some_and(|locked| !locked.eq_ignore_ascii_case(&commit)) {
            return Err(Error(format!("{} does not have the commit that `{name}` is locked to", table.git)));
        }
        (download.store(&name, &commit)?, commit)
    };
    let sources: Vec<_> = principle_folders(&files).into_iter().map(Source::Folder).collect();
    let entries = backseat_detect::load(&sources, dirs::cache().as_deref());
    if entries.is_empty() && defaults(&files, &mut Problems::default()).is_none_or(|(_, rules)| rules.is_empty()) {
        return Err(Error(format!("{} holds no principle, which is a folder with a principle.md", table.git)));
    }
    let principles = entries.into_iter().map(|entry| entry.id).collect();
    Ok(Pinned { name, table, commit, previous: locked, principles })
}

fn record(pinned: &mut Pinned, lock: &mut Lock) {
    let locked = Locked { table: pinned.table.clone(), commit: pinned.commit.clone() };
    pinned.previous = lock.packs.insert(pinned.name.clone(), locked).map(|old| old.commit);
}

/// The folders of configuration that apply in `cwd`: the user's, then the project's.
fn folders(cwd: &Path) -> Vec<PathBuf> {
    dirs::config().into_iter().chain(Places::of(cwd, &Overlay::default()).projects).collect()
}

type Named = Vec<(String, PackTable)>;

/// The packs that each of those folders names.
fn listed(cwd: &Path) -> Result<Vec<(PathBuf, Named)>, Error> {
    let mut listed = Vec::new();
    for folder in folders(cwd) {
        let (path, mut problems) = (folder.join("config.toml"), Problems::default());
        let packs = File::read(&path, &Overlay::default(), &mut problems).take_packs(&path, &mut problems);
        if let Some(error) = problems.errors.pop() {
            return Err(Error(error));
        }
        packs.iter().try_for_each(|(name, _)| check_name(name)).map_err(|why| Error::at(&path, why))?;
        listed.extend((!packs.is_empty()).then_some((folder, packs)));
    }
    Ok(listed)
}

fn read_lock(folder: &Path) -> Result<Lock, Error> {
    Lock::read(folder, &Overlay::default()).map_err(Error)
}

/// Where a relative URL in this folder's `config.toml` starts.
fn base(folder: &Path) -> &Path {
    folder.parent().unwrap_or(folder)
}

fn unknown(name: &str) -> Error {
    Error(format!("no pack is named `{name}` here"))
}
