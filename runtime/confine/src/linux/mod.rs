//! Linux: Landlock for files and other processes, and [`seccomp`] for what Landlock does not cover.

mod seccomp;
#[cfg(test)]
mod tests;

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::{fs, io};

use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, Scope, make_bitflags,
};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

pub use self::seccomp::{filter_process, filter_thread};

/// What is allowed in a writable folder. No link is, since it could lead an unconfined process to write elsewhere.
const IN_FOLDER: BitFlags<AccessFs> =
    make_bitflags!(AccessFs::{WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir});

/// Where a thread may write.
pub struct Rules(RulesetCreated);

impl Rules {
    pub fn new(writable: &[PathBuf]) -> io::Result<Self> {
        let folders = writable.iter().map(|folder| (PathFd::new(folder), IN_FOLDER));
        let mut rules = deny_all_writing().map_err(|_| no_landlock())?;
        for (path, access) in folders.chain([(PathFd::new("/dev/null"), AccessFs::WriteFile.into())]) {
            let rule = PathBeneath::new(path.map_err(io::Error::other)?, access);
            rules = rules.add_rule(rule).map_err(io::Error::other)?;
        }
        Ok(Self(rules))
    }

    /// Binds this thread, and the threads and processes that it starts from now on.
    pub fn bind_thread(&self) -> io::Result<()> {
        drop_capabilities()?;
        self.0.try_clone()?.restrict_self().map_err(io::Error::other)?;
        Ok(())
    }
}

/// Fails if Landlock is missing, or `/proc`, through which we count threads and find our own program.
pub fn check() -> io::Result<()> {
    first_version().map_err(|_| no_landlock())?;
    count_threads().map(drop)
}

pub fn count_threads() -> io::Result<u64> {
    let tasks = fs::metadata("/proc/self/task").map_err(|error| io::Error::other(format!("/proc: {error}")))?;
    // A folder has two links, and one more for each folder in it.
    Ok(tasks.nlink().saturating_sub(2))
}

fn first_version() -> Result<Ruleset, RulesetError> {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::from_write(ABI::V1))
}

/// What later versions add is used where the kernel has it.
fn deny_all_writing() -> Result<RulesetCreated, RulesetError> {
    let rules = first_version()?.set_compatibility(CompatLevel::BestEffort);
    rules.handle_access(AccessFs::from_write(ABI::V6))?.scope(Scope::Signal)?.create()
}

fn no_landlock() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "the kernel offers no Landlock, which came with Linux 5.13")
}

/// Root could otherwise load a kernel module, say. It keeps only its access to other users' files, within the rules.
fn drop_capabilities() -> io::Result<()> {
    let kept = CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH;
    let mut sets = capabilities(None)?;
    if kept.contains(sets.permitted) {
        return Ok(());
    }
    sets.effective &= kept;
    sets.permitted &= kept;
    sets.inheritable &= kept;
    Ok(set_capabilities(None, sets)?)
}
