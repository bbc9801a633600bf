//! Finding programs, and what they need of the environment.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The variables that ordinary programs do not work without.
#[cfg(unix)]
pub const USUAL_VARIABLES: &[&str] = &["PATH", "HOME", "USER", "LANG", "TERM", "TMPDIR"];
/// The variables that ordinary programs do not work without.
#[cfg(windows)]
#[rustfmt::skip]
pub const USUAL_VARIABLES: &[&str] = &[
    "PATH", "HOME", "LANG", "TERM", "APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "PROGRAMDATA", "PROGRAMFILES",
    "PROGRAMFILES(X86)", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE", "WINDIR",
];

/// A variable's name in the spelling to compare. Windows ignores case there.
pub fn variable_name(name: impl AsRef<OsStr>) -> OsString {
    if cfg!(windows) { name.as_ref().to_ascii_uppercase() } else { name.as_ref().to_owned() }
}

/// The program of this bare name on our `PATH`. Relative entries are passed over: through them, a file in a project
/// could pose as the program.
pub fn find(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).find_map(|folder| runnable(folder.join(name)))
}

#[cfg(unix)]
fn runnable(file: PathBuf) -> Option<PathBuf> {
    (file.is_file() && rustix::fs::access(&file, rustix::fs::Access::EXEC_OK).is_ok()).then_some(file)
}

/// Beside `npm.cmd` lies an `npm` for Unix shells, which Windows cannot start.
#[cfg(windows)]
fn runnable(file: PathBuf) -> Option<PathBuf> {
    const ENDINGS: [&str; 4] = ["com", "exe", "bat", "cmd"];
    if file.extension().is_some_and(|ending| ENDINGS.iter().any(|each| ending.eq_ignore_ascii_case(each))) {
        return file.is_file().then_some(file);
    }
    ENDINGS.iter().map(|ending| file.with_added_extension(ending)).find(|file| file.is_file())
}

/// What to start for a program that a user has named. By itself, Windows finds only an `.exe`, and takes `bash` for the
/// one that leads into a Linux machine.
pub fn named(name: impl AsRef<OsStr>) -> OsString {
    let name = name.as_ref();
    let found = match name.to_str() {
        _ if cfg!(unix) => None,
        Some("bash") => git_bash(),
        Some(bare) if !bare.contains(std::path::is_separator) => find(bare),
        _ => None,
    };
    found.map_or_else(|| name.to_owned(), PathBuf::into_os_string)
}

/// The Bash of Git for Windows, whose `git.exe` is in `cmd`, `bin` or `mingw64/bin`.
pub fn git_bash() -> Option<PathBuf> {
    let beside = |folder: &Path| Some(folder.join("bin").join("bash.exe")).filter(|bash| bash.is_file());
    find("git")?.ancestors().skip(2).take(2).find_map(beside)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_found_by_its_bare_name() {
        let shell = if cfg!(windows) { "cmd" } else { "sh" };
        let found = find(shell).unwrap();
        assert!(found.is_absolute() && found.ends_with(format!("{shell}{}", env::consts::EXE_SUFFIX)));
        assert_eq!(find("backseat-has-no-such-program"), None);
    }
}
