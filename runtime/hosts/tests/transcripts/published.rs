//! Real sessions that other projects have published, which may not be copied here.

use std::path::{Path, PathBuf};

use backseat_hosts::discover;
use backseat_model::Action;
use serde_json::Value;

use crate::opencode::Store;
use crate::support::*;

fn published(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/transcripts").join(name)
}

fn changes(transcript: PathBuf) -> usize {
    let found = discover::named(&[transcript], None);
    let [session] = &found.sessions[..] else { panic!("{found:?}") };
    let (steps, report) = read_session(session);
    assert_clean(&report);
    steps.iter().map(|step| if let Action::Change(changes) = &step.action { changes.len() } else { 0 }).sum()
}

#[test]
#[ignore = "needs ../shared"]
fn each_successful_edit_or_write_is_one_change() {
    for (name, successes) in [
        ("claude-code/v1-multiedit.jsonl", 1),
        ("claude-code/v1-sidechains-japanese.jsonl", 31),
        ("claude-code/v1-small-edits.jsonl", 3),
        ("claude-code/v2-go-bugfix.jsonl", 11),
        ("claude-code/v2-plan-then-write.jsonl", 2),
        ("codex/apply-patch.jsonl", 4),
        ("codex/code-mode-exec.jsonl", 0),
        ("gemini/legacy-replace.json", 1),
        ("gemini/shell-failure.jsonl", 0),
        ("pi/long-refactor.jsonl", 87),
    ] {
        assert_eq!(changes(published(name)), successes, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_opencode_parts_are_read_from_a_database() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("opencode.db");
    let store = Store::create(&database);
    let text = std::fs::read_to_string(published("opencode/parts-write-edit.jsonl")).unwrap();
    let parts: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    store.session("s", None, parts[0]["_cwd"].as_str().unwrap(), 0);
    for (time, part) in (1..).zip(&parts) {
        store.message("s", part["_role"].as_str().unwrap(), time, part);
    }
    assert_eq!(changes(database), 11);
}
