//! What the folders around a Gemini CLI transcript say about it. Of its project, the transcript has only a hash.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::json::{self, Fields, List};

/// The file that names the project, in the folder that holds its `chats`.
const MARKER: &str = ".project_root";

/// The folder that Gemini CLI keeps for a project, if the transcript lies in one.
fn store(transcript: &Path) -> Option<PathBuf> {
    let transcript = std::path::absolute(transcript).ok()?;
    Some(transcript.ancestors().take(3).find(|folder| folder.ends_with("chats"))?.parent()?.to_owned())
}

/// The project of a transcript that lies in its usual place.
pub(super) fn of(transcript: &Path) -> Option<String> {
    marked(&store(transcript)?)
}

/// The session that a subagent's transcript belongs to, which gives its folder its name.
pub(super) fn parent_session(transcript: &Path) -> Option<String> {
    let transcript = std::path::absolute(transcript).ok()?;
    let name = transcript.parent()?.file_name()?.to_str()?;
    let is_uuid = name.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    (is_uuid || transcript.ancestors().nth(2)?.ends_with("chats")).then(|| name.to_owned())
}

/// Every message that the user has typed in the transcript's project.
pub(super) fn typed(transcript: &Path) -> Option<HashSet<String>> {
    let mut bytes = fs::read(store(transcript)?.join("logs.json")).ok()?;
    let text = json::decode(&mut bytes);
    let entries: List<Fields> = serde_json::from_str(&text).ok()?;
    Some(entries.0.iter().filter_map(|entry| Some(entry.string("message")?.trim().to_owned())).collect())
}

fn marked(folder: &Path) -> Option<String> {
    Some(fs::read_to_string(folder.join(MARKER)).ok()?.trim().to_owned())
}

/// Whether `hash` stands for the folder.
pub(super) fn is_hash_of(hash: &str, folder: &str) -> bool {
    [folder, &folder.replace('/', "\\")].iter().any(|spelling| hex::encode(Sha256::digest(spelling)) == hash)
}

/// Whether a folder in Gemini CLI's `tmp` is that of a project. Older versions name it by the hash and mark nothing.
pub(super) fn may_hold(folder: &Path, spellings: &[String]) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    match marked(folder) {
        Some(root) => crate::discover::is_in(spellings, &backseat_model::path::absolute("/", &root)),
        None => spellings.iter().any(|project| is_hash_of(&name, project)),
    }
}
