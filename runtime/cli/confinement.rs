//! What a command keeps the right to write, when it confines itself to run detectors in its own process.
//!
//! This is only for speed. In a process that is not confined, for whatever reason, detectors run in confined workers.

use std::io;
use std::path::{Path, PathBuf};

use backseat_config::dirs;
use backseat_confine::Plan;
use backseat_platform::{create_private_folder, private_temp_folder};

/// Gives up the network, and all writing but that of temporary files. Call it before starting any thread, and after
/// loading principles, since the cache cannot be written any more.
pub fn confine() {
    if !backseat_confine::is_available() {
        return;
    }
    let attempt = || {
        let temp = private_temp_folder()?;
        plan(std::slice::from_ref(&temp))?.confine()?;
        // It fails only if the folder has been set already.
        tempfile::env::override_temp_dir(&temp).ok();
        io::Result::Ok(())
    };
    if let Err(error) = attempt() {
        tracing::debug!("this process is not confined: {error}");
    }
}

/// A hook writes its state folder too.
pub fn plan_for_hook(state: &Path) -> io::Result<Plan> {
    if !backseat_confine::is_available() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    // A folder that cannot be had is of no use to the hook either, which says so when it needs it.
    let state = create_private_folder(state).map(|()| state.to_owned());
    plan(&[state, private_temp_folder()].into_iter().flatten().collect::<Vec<_>>())
}

/// Refuses a folder that holds what decides which code later runs, as when two XDG variables have one value.
fn plan(writable: &[PathBuf]) -> io::Result<Plan> {
    let real: Vec<_> = writable.iter().map(|folder| folder.canonicalize()).collect::<io::Result<_>>()?;
    let is_writable = |path: &Path| writable.iter().chain(&real).any(|folder| path.starts_with(folder));
    for protected in [dirs::cache(), dirs::config(), dirs::packs()].into_iter().flatten() {
        let nearest_that_exists = protected.ancestors().find(|each| each.exists()).unwrap_or(&protected);
        if is_writable(&protected) || is_writable(&nearest_that_exists.canonicalize()?) {
            return Err(io::Error::other(format!("{} would stay writable", protected.display())));
        }
    }
    Plan::new(&real)
}
