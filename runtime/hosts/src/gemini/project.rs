//! Which folder a Gemini CLI session ran in. Its transcript gives only a hash of it.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

/// The file that names the project, in the folder that holds its `chats`.
const MARKER: &str = ".project_root";

/// The project of a transcript that lies in its usual place.
pub(super) fn of(transcript: &Path) -> Option<String> {
    let transcript = std::path::absolute(transcript).ok()?;
    marked(transcript.ancestors().find(|folder| folder.ends_with("chats"))?.parent()?)
}

fn marked(folder: &Path) -> Option<String> {
    Some(fs::read_to_string(folder.join(MARKER)).ok()?.trim().to_owned())
}

/// Whether `hash` stands for the folder.
pub(super) fn is_hash_of(hash: &str, folder: &str) -> bool {
    [folder, &folder.replace('/', "\\")].iter().any(|spelling| {
        let digest = Sha256::digest(spelling.as_bytes()).iter().fold(String::new(), |mut hex, byte| {
            let _ = write!(hex, "{byte:02x}");
            hex
        });
        digest == hash
    })
}

/// Whether a folder in Gemini CLI's `tmp` is that of a project. Older versions name it by the hash and mark nothing.
pub(crate) fn may_hold(folder: &Path, is_inside: impl Fn(&str) -> bool, spellings: &[String]) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    match marked(folder) {
        Some(root) => is_inside(&backseat_model::path::absolute("/", &root)),
        None => spellings.iter().any(|project| is_hash_of(&name, project)),
    }
}
