//! Builds records and reads them back.

use std::fs;
use std::path::{Path, PathBuf};

use backseat_hosts::transcript::{self, Report, Session, Source};
use backseat_model::{Action, Effect, Excerpt, FileChange, Replacement, ShellResult, Step};
use serde_json::{Value, json};

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| record.to_string() + "\n").collect()
}

pub fn read_session(session: &Session) -> (Vec<Step>, Report) {
    let mut reader = transcript::open(session);
    (reader.by_ref().collect(), reader.finish())
}

pub fn read_bytes(bytes: impl AsRef<[u8]>) -> (Vec<Step>, Report) {
    read_session(&Session::of(Source::Memory { name: "t.jsonl".into(), bytes: bytes.as_ref().into() }))
}

/// The steps of records that must give no cause for complaint.
pub fn read(records: &[Value]) -> Vec<Step> {
    let (steps, report) = read_bytes(lines(records));
    assert_clean(&report);
    steps
}

pub fn assert_clean(report: &Report) {
    let Report { unknown_records, unknown_tools, warnings, errors, .. } = report;
    let is_clean = unknown_records.is_empty() && unknown_tools.is_empty() && warnings.is_empty() && errors.is_empty();
    assert!(is_clean, "{report:#?}");
}

/// Each step in a few words.
pub fn brief(steps: &[Step]) -> Vec<String> {
    let words = |step: &Step| match &step.action {
        Action::Prompt { text, .. } => format!("prompt {text}"),
        Action::Read { path, .. } => format!("read {path}"),
        Action::Change(changes) => changes.iter().fold("change".to_owned(), |all, each| all + " " + &each.path),
        Action::Command { command } => format!("command {command}"),
        Action::Ran { result, .. } => format!("ran {:?} {}", result.exit_code, result.output.as_deref().unwrap_or("?")),
        Action::Tool { server, tool, input } => format!("tool {server} {tool} {}", Value::Object(input.clone())),
        other => format!("{other:?}"),
    };
    steps.iter().map(words).collect()
}

pub fn keys(steps: &[Step]) -> Vec<&str> {
    steps.iter().map(|step| &*step.origin.key).collect()
}

pub fn change(step: &Step) -> &FileChange {
    let Action::Change(changes) = &step.action else { panic!("no change: {step:?}") };
    &changes[0]
}

pub fn replacements(step: &Step) -> &[Replacement] {
    let Effect::Edit { replacements, .. } = &change(step).effect else { panic!("no edit: {step:?}") };
    replacements
}

pub fn result(step: &Step) -> &ShellResult {
    let Action::Ran { result, .. } = &step.action else { panic!("no result: {step:?}") };
    result
}

/// A read's first line number, its text, and whether it reaches the end.
pub fn shown(step: &Step) -> Option<(u32, &str, bool)> {
    let Action::Read { shown, .. } = &step.action else { panic!("no read: {step:?}") };
    shown.as_ref().map(|Excerpt { start, text, reaches_end }| (*start, text.as_str(), *reaches_end))
}

pub fn put(root: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

/// The record with more keys.
pub fn with(mut record: Value, more: Value) -> Value {
    let Value::Object(more) = more else { panic!("no object") };
    record.as_object_mut().unwrap().extend(more);
    record
}

/// A user's record in Claude Code's format.
pub fn user(uuid: &str, content: impl Into<Value>) -> Value {
    json!({"type": "user", "uuid": uuid, "sessionId": "s", "cwd": "/repo", "timestamp": "2026-01-01T10:00:00.000Z",
        "message": {"role": "user", "content": content.into()}})
}
