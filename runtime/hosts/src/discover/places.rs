//! Where each host keeps its sessions.

use std::path::Path;

use super::Place;
use crate::{Env, Host, own};

/// Every host's usual places.
pub(super) fn usual(env: &Env) -> Vec<Place> {
    let place = |host: Host| move |path| Place { host: Some(host.name()), path };
    let theirs =
        Host::ALL.into_iter().flat_map(|host| (host.descriptor().sessions.places)(env).into_iter().map(place(host)));
    let state = env.path("XDG_STATE_HOME").filter(|path| path.is_absolute()).or_else(|| env.in_home(".local/state"));
    let ours = state.map(|state| Place { host: Some(own::NAME), path: state.join("backseat").join(own::SESSIONS) });
    theirs.chain(ours).collect()
}

/// Whether a file in a folder has a name that a transcript could have.
pub(super) fn may_be_transcript(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    ["jsonl", "ndjson", "json", "zst", "db", "sqlite", "eval"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a host keeps this file beside its subagents' transcripts.
pub(super) fn is_sidecar(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name == "journal.jsonl" || name.ends_with(".meta.json")
}

/// Whether a folder is known to hold many files and no transcripts.
pub(super) fn is_barren(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| [".git", "node_modules", "tool-results"].iter().any(|known| name == *known))
}
