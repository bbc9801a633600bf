//! Replacing a file of the user's in one step.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Error, Problem};

/// Far more than any settings, so that a link to something endless is refused.
pub(super) const MAX_BYTES: u64 = 64 << 20;

/// A file as it is, and as it is to be. `None` stands for no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// What it holds.
    pub old: Option<String>,
    /// What it is to hold.
    pub new: Option<String>,
}

impl Change {
    pub(super) fn plan(
        path: &Path,
        edit: impl FnOnce(Option<&str>) -> Result<Option<String>, Problem>,
    ) -> Result<Self, Error> {
        let old = read(path)?;
        let new = edit(old.as_deref()).map_err(|problem| problem.at(path))?;
        Ok(Self { path: path.to_owned(), old, new })
    }

    /// Whether the file is as it should be already.
    pub fn is_empty(&self) -> bool {
        self.old == self.new
    }

    /// Makes the change. A reader sees the old file or the new one; its mode, its owner and a link to it stay.
    pub fn apply(&self) -> Result<(), Error> {
        if self.is_empty() {
            return Ok(());
        }
        if read(&self.path)? != self.old {
            return Err(Problem::Raced.at(&self.path));
        }
        let done = match &self.new {
            Some(text) => replace(&self.path, text),
            None => fs::remove_file(&self.path),
        };
        done.map_err(|error| Problem::Io(error).at(&self.path))
    }

    /// Removes the folders below `root` that removing the file has left empty.
    pub fn prune(&self, root: &Path) {
        let mut folders = self.path.ancestors().skip(1).take_while(|folder| *folder != root);
        // The first folder that still holds something ends it.
        let _ = folders.try_for_each(fs::remove_dir);
    }
}

/// The file's text, or nothing if there is no file.
pub(crate) fn read(path: &Path) -> Result<Option<String>, Error> {
    let problem = match fs::metadata(path) {
        Ok(file) if file.is_file() && file.len() <= MAX_BYTES => match fs::read_to_string(path) {
            Ok(text) => return Ok(Some(text)),
            Err(error) => error.into(),
        },
        Err(error) if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => error.into(),
        Err(_) if !path.is_symlink() => return Ok(None),
        _ => Problem::Unfit,
    };
    Err(problem.at(path))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // Renaming would succeed, but whoever made the file read-only meant it to stay as it is.
    if fs::metadata(path).is_ok_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    backseat_platform::replace(path, text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_by_someone_else_is_not_lost() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        let change = Change::plan(&path, |_| Ok(Some("ours".into()))).unwrap();
        fs::write(&path, "theirs").unwrap();
        assert!(matches!(change.apply().unwrap_err().problem, Problem::Raced));
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
    }
}
