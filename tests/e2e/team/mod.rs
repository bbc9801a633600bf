//! What a team needs: rules by path, packs, the guard, the journal, and the commands that explain them.

mod packs;

use crate::lint::columns;
use crate::support::Sandbox;

/// Each principle on the board, with these columns of `list`.
#[track_caller]
fn listed(sandbox: &Sandbox, keys: &[&str]) -> Vec<String> {
    columns(sandbox.run(&["list", "--agent"]).json()["rows"].as_array().unwrap(), keys)
}
