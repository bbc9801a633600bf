//! Files and folders for this user alone.
//!
//! On Windows a new file takes the access rights of its folder, and a user's own folders admit nobody else.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

/// Options under which a file that is created is this user's alone.
pub fn private_options() -> OpenOptions {
    #[cfg_attr(windows, expect(unused_mut, reason = "only Unix has a mode to set"))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Creates a folder, and those above it that are missing, for this user alone.
pub fn create_private_folder(path: impl AsRef<Path>) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file to read and write. What is missing is created for this user alone.
pub fn open_private(path: &Path) -> io::Result<File> {
    let mut options = private_options();
    options.read(true).write(true).create(true);
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            create_private_folder(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

/// Whether another user owns what is at a path. A link is not followed.
#[cfg(unix)]
pub fn is_foreign(path: impl AsRef<Path>) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.as_ref().symlink_metadata().is_ok_and(|metadata| metadata.uid() != rustix::process::geteuid().as_raw())
}

/// Whether another user owns what is at a path. Windows is not asked, since its users share no temporary folder.
#[cfg(windows)]
pub fn is_foreign(_path: impl AsRef<Path>) -> bool {
    false
}

/// Whether every user may put files into a folder, as into `/tmp`.
#[cfg(unix)]
pub fn is_shared(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    folder.metadata().is_ok_and(|metadata| metadata.mode() & 0o1002 == 0o1002)
}

/// Whether every user may put files into a folder. Windows is not asked.
#[cfg(windows)]
pub fn is_shared(_folder: &Path) -> bool {
    false
}

/// This user's own folder in the temporary one. It is refused if another user made it or can enter it.
#[cfg(unix)]
pub fn private_temp_folder() -> io::Result<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    let user = rustix::process::geteuid().as_raw();
    let folder = std::env::temp_dir().join(format!("backseat-{user}"));
    let metadata = folder.symlink_metadata().or_else(|_| {
        create_private_folder(&folder)?;
        folder.symlink_metadata()
    })?;
    if metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o777 == 0o700 {
        return Ok(folder);
    }
    Err(io::Error::new(io::ErrorKind::PermissionDenied, format!("{} is not yours alone", folder.display())))
}

/// This user's own folder in the temporary one.
#[cfg(windows)]
pub fn private_temp_folder() -> io::Result<PathBuf> {
    let folder = std::env::temp_dir().join("backseat");
    create_private_folder(&folder)?;
    Ok(folder)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn what_is_created_is_closed_to_others() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a/b/c");
        open_private(&file).unwrap();
        let modes: Vec<_> = file.ancestors().take(3).map(|each| each.metadata().unwrap().mode() & 0o777).collect();
        assert_eq!(modes, [0o600, 0o700, 0o700]);
        assert!(!is_foreign(&file));
    }
}
