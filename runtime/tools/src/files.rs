//! Reading and replacing confined files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use backseat_platform::{create_public_folder, persist, public_temp_file, real_path};

use crate::call::refuse;
use crate::workspace::{Confined, Workspace};
use crate::{CallError, Change, Previous};

/// The largest file that a tool loads.
pub(crate) const MAX_FILE_BYTES: usize = 20 << 20;

/// The content of a regular file, unless it is larger than `limit`.
pub(crate) fn read(file: &Confined, limit: usize) -> Result<Option<Vec<u8>>, CallError> {
    let failed = |error| CallError::io("read", &file.shown, &error);
    // Looking before opening matters: opening a named pipe would wait for a writer.
    let metadata = file.real.metadata().map_err(failed)?;
    if metadata.is_dir() {
        refuse!("{} is a directory", file.shown);
    } else if !metadata.is_file() {
        refuse!("{} is not a regular file", file.shown);
    } else if metadata.len() > limit as u64 {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    File::open(&file.real).and_then(|opened| opened.take(metadata.len()).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(Some(bytes))
}

/// What a write to this path would replace.
pub(crate) fn previous(file: &Confined) -> Result<Previous, CallError> {
    if !file.real.exists() {
        return Ok(Previous::Absent);
    }
    let text = read(file, MAX_FILE_BYTES)?.and_then(|bytes| String::from_utf8(bytes).ok());
    Ok(text.map_or(Previous::Opaque, Previous::Text))
}

/// Makes a planned change. A user may have taken minutes to approve it, so everything is checked again.
pub(crate) fn commit(workspace: &Workspace, file: &Confined, change: &Change) -> Result<(), CallError> {
    if workspace.confine_target(&file.shown)? != *file || previous(file)? != change.before {
        refuse!("{} changed after this call was made, so nothing was written; read it again", file.shown);
    }
    replace(&file.real, &change.after).map_err(|error| CallError(format!("cannot write {}: {error}", file.shown)))
}

fn replace(path: &Path, content: &str) -> io::Result<()> {
    let parent = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    make_dirs(parent)?;
    let mut temp = public_temp_file(parent)?;
    if let Ok(existing) = fs::metadata(path) {
        temp.as_file().set_permissions(existing.permissions())?;
    }
    temp.write_all(content.as_bytes())?;
    temp.as_file().sync_all()?;
    persist(temp, path)
}

/// Makes the missing folders of a path that had no symlinks, and checks at each that it still has none.
fn make_dirs(dir: &Path) -> io::Result<()> {
    let missing: Vec<&Path> = dir.ancestors().take_while(|ancestor| !ancestor.exists()).collect();
    for each in missing.into_iter().rev() {
        create_public_folder(each)?;
        if real_path(each)? != each {
            return Err(io::Error::other("a folder on the way became a symlink"));
        }
    }
    Ok(())
}
