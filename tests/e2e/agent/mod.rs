//! `agent` against a scripted model.

mod detectors;
mod example;
mod exits;
mod formats;
mod history;
mod providers;
#[cfg(feature = "repl")]
mod repl;
mod retries;
mod session;
mod settings;
mod signals;
mod steps;

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::model_server::{ModelServer, Step, call};
use crate::support::{Run, Sandbox};

/// `backseat agent`, pointed at the server.
fn command(sandbox: &Sandbox, server: &ModelServer, args: &[&str]) -> Command {
    let mut command = sandbox.command(&["agent", "--provider", server.wire.name(), "--base-url", &server.url]);
    command.args(args);
    command
}

fn run(sandbox: &Sandbox, server: &ModelServer, args: &[&str]) -> Run {
    Run::of(&mut command(sandbox, server, args), "")
}

fn write(path: &str, content: &str) -> Step {
    call("write_file", &json!({ "path": path, "content": content }))
}

fn list() -> Step {
    call("list_dir", &json!({}))
}

/// It needs `--allow sh`.
fn shell(script: &str) -> Step {
    call("shell_exec", &json!({ "argv": ["sh", "-c", script] }))
}

/// The lines of `--format json` that have this type.
fn events(run: &Run, kind: &str) -> Vec<Value> {
    run.json_lines().into_iter().filter(|event| event["type"] == kind).collect()
}

/// The file of the only saved session.
fn session_file(sandbox: &Sandbox) -> PathBuf {
    let folder = sandbox.home.join(".local/state/backseat/agent");
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), 1);
    files.remove(0)
}
