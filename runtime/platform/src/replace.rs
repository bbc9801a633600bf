//! Replacing a file in one step, so that a reader sees the old content or the new.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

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
    persist(file, &target)
}

/// Replaces or creates a file of ours, for this user alone. It is not synced, so a crash may leave it empty.
pub fn replace_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = folder_of(path);
    create_private_folder(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    persist(file, path)
}

/// Renames a temporary file to `path`, even while another process reads what is there.
pub fn persist(file: NamedTempFile, path: &Path) -> io::Result<()> {
    match file.persist(path) {
        Ok(_) => Ok(()),
        // On Windows, only the standard library's way of renaming replaces an open file.
        Err(failed) if cfg!(windows) => {
            let (_, temporary) = failed.file.keep()?;
            fs::rename(&temporary, path).inspect_err(|_| drop(fs::remove_file(&temporary)))
        }
        Err(failed) => Err(failed.error),
    }
}

/// A temporary file in a folder, which others may read but not write.
pub fn public_temp_file(folder: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
    builder.prefix(".backseat-").tempfile_in(folder)
}

/// Creates a folder, and those above it that are missing, which others may read but not write.
pub fn create_public_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o755);
    builder.recursive(true).create(path)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_whole_and_nothing_is_left_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("new/file");
        replace_private(&file, b"first").unwrap();
        replace(&file, b"2nd").unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"2nd");
        assert!(replace_private(folder_of(&file), b"third").is_err());
        assert_eq!([folder.path(), folder_of(&file)].map(|each| each.read_dir().unwrap().count()), [1, 1]);
    }

    #[test]
    #[cfg(unix)]
    fn a_mode_and_a_link_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};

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
