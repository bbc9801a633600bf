//! What a project's `AGENTS.md` files tell an agent.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use backseat_model::blocklist;

const NAME: &str = "AGENTS.md";
/// Of one file. It is sent with every request.
const MAX_BYTES: usize = 32 << 10;

/// The files from the top of the repository down to `workdir`, worded for the system prompt.
pub fn read(workdir: &Path) -> Option<String> {
    let workdir = backseat_platform::real_path(workdir).ok()?;
    let top = workdir.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&workdir);
    let mut folders: Vec<_> = workdir.ancestors().take_while(|folder| folder.starts_with(top)).collect();
    folders.reverse();
    let mut sections = Vec::new();
    for path in folders.iter().map(|folder| folder.join(NAME)).filter(|path| path.is_file()) {
        match text(&path, top) {
            Ok(text) if text.is_empty() => {}
            Ok(text) => sections.push(format!("Instructions from {}:\n\n{text}", path.display())),
            Err(error) => tracing::warn!("the model will not see {}: {error}", path.display()),
        }
    }
    (!sections.is_empty()).then(|| sections.join("\n\n"))
}

fn text(path: &Path, top: &Path) -> io::Result<String> {
    // Through a link, a cloned repository could have any file sent to the provider.
    let real = backseat_platform::real_path(path)?;
    let is_inside = real.strip_prefix(top).is_ok_and(|inside| !inside.starts_with(".git"));
    if !is_inside || (real != path && blocklist::is_secret(&real.to_string_lossy())) {
        return Err(io::Error::other("it is a link to a secret, or out of the project"));
    }
    let mut bytes = Vec::new();
    File::open(real)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        tracing::warn!("the model will see only the first {} KiB of {}", MAX_BYTES >> 10, path.display());
        bytes.truncate(MAX_BYTES);
    }
    let text = backseat_model::decode_file(&bytes).ok_or_else(|| io::Error::other("it is not UTF-8 text"))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim().to_owned())
}
