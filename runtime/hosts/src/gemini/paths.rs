//! The file that Gemini CLI's `replace` changes. Given a relative path with no file, it looks for one that ends so.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use backseat_model::path;

use crate::descriptor::Surroundings;
use crate::json::Fields;

/// How many folders Gemini CLI looks through, the nearest first.
const MAX_FOLDERS: usize = 50;

/// The file that a result names, where that is another in the project than the one asked for.
pub(super) fn locate(asked: &str, around: &Surroundings) -> Option<String> {
    let real = path::absolute("/", &around.response?.details::<Fields>()?.string("filePath")?);
    let is_found = !path::is_absolute(asked) && path::inside(around.folder, &real).is_some() && real.ends_with(asked);
    (is_found && real != path::absolute(around.folder, asked)).then_some(real)
}

/// The file that an edit of `asked` is about to change, where that is not `asked` itself.
pub(super) fn search(folder: &str, asked: &str) -> Option<String> {
    if path::is_absolute(asked) || Path::new(folder).join(asked).exists() {
        return None;
    }
    let (mut waiting, mut found) = (VecDeque::from([PathBuf::from(folder)]), Vec::new());
    for _ in 0..MAX_FOLDERS {
        let Some(next) = waiting.pop_front() else { break };
        let mut entries: Vec<_> = fs::read_dir(next).into_iter().flatten().flatten().collect();
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(Some(entry.path()).filter(|file| file.ends_with(asked)));
            } else if entry.file_name() != ".git" && entry.file_name() != "node_modules" {
                waiting.push_back(entry.path());
            }
        }
    }
    let [only] = &found[..] else { return None };
    Some(path::absolute("/", only.to_str()?))
}
