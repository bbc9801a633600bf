//! Which principles to test.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use backseat_config::Assembly;

use crate::context::Context;
use crate::dirs;

#[derive(Default)]
pub struct Targets {
    pub folders: Vec<PathBuf>,
    /// Why an id leads to no folder.
    pub errors: Vec<String>,
}

impl Targets {
    /// A name is a folder if there is one, and otherwise an id on the board.
    pub fn of(names: &[PathBuf], context: &Context, cwd: &Path) -> anyhow::Result<Self> {
        let board = LazyCell::new(|| {
            let assembly = Assembly::load(context, cwd);
            assembly.setup_problems().log();
            assembly
        });
        let (mut targets, mut has_id) = (Self::default(), false);
        for name in names {
            let Some(id) = name.to_str().filter(|id| backseat_detect::is_valid_id(id) && !name.is_dir()) else {
                targets.folders.push(name.clone());
                continue;
            };
            has_id = true;
            match board.find(id).map(|candidate| &candidate.folder) {
                Ok(Some(folder)) => targets.folders.push(folder.clone()),
                Ok(None) => targets.errors.push(format!("`{id}` is built in, and its tests are not in the binary")),
                Err(unknown) => targets.errors.push(format!("{id}: there is no such folder, and {unknown}")),
            }
        }
        // With an id, `--detectors` only says where to look for it.
        if has_id {
            return Ok(targets);
        }
        targets.folders.extend_from_slice(&context.global.detectors);
        if targets.folders.is_empty() {
            let own = dirs::project_detectors(cwd);
            anyhow::ensure!(
                own.exists(),
                "{} does not exist: name a folder, such as `.`, or run `backseat new ID`",
                own.display()
            );
            targets.folders.push(own);
        }
        Ok(targets)
    }
}
