//! What a team needs: rules by path, packs, the guard, the journal, and the commands that explain them.

mod claude;
mod explaining;
mod guard;
mod journal;
#[cfg(feature = "oneshot")]
mod own_agent;
mod packs;
mod rules;

use crate::lint::{FLAGS_BAD, columns};
use crate::support::Sandbox;

const CONFIG: &str = ".backseat/config.toml";

/// A project with this configuration, whose board is one principle, `no-bad`.
fn project(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.principle("no-bad", FLAGS_BAD);
    configure(&sandbox, config);
    sandbox
}

/// Replaces the project's configuration, which stays without the built-ins.
fn configure(sandbox: &Sandbox, config: &str) {
    sandbox.write(CONFIG, format!("builtin = false\n{config}"));
}

/// Each principle on the board, with these columns of `list`.
#[track_caller]
fn listed(sandbox: &Sandbox, keys: &[&str]) -> Vec<String> {
    columns(sandbox.run(&["list", "--agent"]).json()["rows"].as_array().unwrap(), keys)
}
