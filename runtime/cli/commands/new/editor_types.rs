//! The SDK's types beside a folder's principles, for an editor.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use include_dir::{Dir, include_dir};

static SDK_TYPES: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk-ts");

/// Where `TSCONFIG` looks for the types. The dot keeps the search for principles out of it.
const FOLDER: &str = ".backseat-sdk";
const TSCONFIG: &str = include_str!("template/editor.json");
/// Two of its `paths`. The one that an older Backseat wrote has only the second.
const BACKSEAT_PATH: &str = r#""@backseat/sdk/*": ["./.backseat-sdk/backseat/*.d.ts"],"#;
const WELL_ACTUALLY_PATH: &str = r#""@wellactually/sdk/*": ["./.backseat-sdk/*.d.ts"],"#;

/// Renews the types, which are ours, and adds a `tsconfig.json` unless there is one, which is the user's.
pub fn write(board: &Path) -> io::Result<()> {
    renew(board)?;
    match fs::File::create_new(board.join("tsconfig.json")) {
        Ok(mut file) => file.write_all(TSCONFIG.as_bytes()),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

/// Renews the types in a folder of principles, or beside a principle's own, if there are any.
pub fn refresh(folder: &Path) {
    let Ok(folder) = backseat_platform::real_path(folder) else { return };
    let boards = folder.ancestors().take(if folder.join("principle.md").is_file() { 2 } else { 1 });
    for board in boards.filter(|board| board.join(FOLDER).is_dir()) {
        if let Err(error) = renew(board) {
            tracing::debug!("cannot renew the SDK's types in {}: {error}", board.display());
        }
    }
}

fn renew(board: &Path) -> io::Result<()> {
    let types = board.join(FOLDER);
    if !is_current(&SDK_TYPES, &types) {
        // Writing over the old files would follow any links that a cloned repository put among them.
        if types.symlink_metadata().is_ok() {
            fs::remove_dir_all(&types)?;
        }
        fs::create_dir_all(&types)?;
        SDK_TYPES.extract(&types)?;
    }
    add_path(&board.join("tsconfig.json"))
}

/// Git may have changed the line endings.
fn is_current(ours: &Dir<'_>, types: &Path) -> bool {
    let is_same = |file: &include_dir::File<'_>| {
        let path = types.join(file.path());
        let theirs = if path.is_file() { fs::read_to_string(path).ok() } else { None };
        theirs.zip(file.contents_utf8()).is_some_and(|(theirs, ours)| theirs.lines().eq(ours.lines()))
    };
    ours.files().all(is_same) && ours.dirs().all(|inner| is_current(inner, types))
}

/// Lets a `tsconfig.json` that points at our types find those of `@backseat/sdk` too.
fn add_path(tsconfig: &Path) -> io::Result<()> {
    if !tsconfig.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
        return Ok(());
    }
    let Ok(text) = fs::read_to_string(tsconfig) else { return Ok(()) };
    let line = text.split_inclusive('\n').find(|line| line.trim() == WELL_ACTUALLY_PATH);
    let Some(line) = line.filter(|_| !text.contains("@backseat/sdk")) else { return Ok(()) };
    let both = line.replace(WELL_ACTUALLY_PATH, BACKSEAT_PATH) + line;
    backseat_platform::replace(tsconfig, text.replacen(line, &both, 1).as_bytes())
}
