//! Replacing a file in one step, so that a reader sees the old content or the new.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::create_private_folder;

/// Replaces or creates a file of the user's. Its mode, its owner and a link to it stay.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let old = fs::metadata(&target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    // Renaming would succeed, but whoever made the file read-only meant it to stay as it is.
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let folder = folder_of(&target);
    fs::create_dir_all(folder)?;
    // Opened as any new file is, so that the umask decides its mode.
    let mut file = tempfile::Builder::new().prefix(".backseat").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only root is likely to be writing another user's.
            fchown(file.as_file(), Some(old.uid()), Some(old.gid())).ok();
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}

/// Replaces or creates a file of ours, for this user alone. It is not synced, so a crash may leave it empty.
pub fn replace_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = folder_of(path);
    create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_mode_and_a_link_stay() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("new/file"), folder.path().join("link"));
        let mode = || file.metadata().unwrap().permissions().mode() & 0o777;
        replace_private(&file, b"first").unwrap();
        symlink(&file, &link).unwrap();
        replace(&link, b"second").unwrap();
        assert_eq!((fs::read(&file).unwrap(), mode(), link.is_symlink()), (b"second".into(), 0o600, true));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o400)).unwrap();
        assert!(replace(&file, b"third").is_err() && replace(folder.path(), b"third").is_err());
    }
}
