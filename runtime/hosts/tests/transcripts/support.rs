//! Builds records and reads them back.

use std::fs;
use std::path::{Path, PathBuf};

use backseat_hosts::transcript::{self, Report, SavedSession, Source};
use backseat_model::history::Speaker;
use backseat_model::{Action, Effect, Excerpt, FileChange, Replacement, ShellResult, Step};
use serde_json::{Value, json};

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| record.to_string() + "\n").collect()
}

/// The steps that give events.
pub fn read_session(session: &SavedSession) -> (Vec<Step>, Report) {
    let gives_event = |step: &Step| {
        use Action::{Aside, Collected, Ended, Say, Stop};
        !matches!(step.action, Aside { .. } | Say { .. } | Stop { .. } | Ended { .. } | Collected { .. })
    };
    let mut reader = transcript::open(session);
    (reader.by_ref().filter(gives_event).collect(), reader.finish())
}

fn session(bytes: impl AsRef<[u8]>) -> SavedSession {
    SavedSession::of(Source::Memory { name: "t.jsonl".into(), bytes: bytes.as_ref().into() })
}

pub fn read_bytes(bytes: impl AsRef<[u8]>) -> (Vec<Step>, Report) {
    read_session(&session(bytes))
}

/// Every step.
pub fn whole_bytes(bytes: impl AsRef<[u8]>) -> (Vec<Step>, Report) {
    let mut reader = transcript::open(&session(bytes));
    (reader.by_ref().collect(), reader.finish())
}

pub fn whole(records: &[Value]) -> Vec<Step> {
    let (steps, report) = whole_bytes(lines(records));
    assert_clean(&report);
    steps
}

/// The transcript of a real agent's run.
pub fn recording(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/hosts").join(name);
    fs::read(folder.join("transcript.jsonl")).or_else(|_| fs::read(folder.join("transcript.json"))).unwrap()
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
    steps.iter().map(|step| words(&step.action)).collect()
}

fn words(action: &Action) -> String {
    let printed = |result: &ShellResult| format!("{:?} {}", result.exit_code, result.output.as_deref().unwrap_or("?"));
    match action {
        Action::Prompt { text, from: Speaker::User } => format!("prompt {text}"),
        Action::Prompt { text, from: Speaker::Agent } => format!("brief {text}"),
        Action::Aside { text, from: Speaker::User } => format!("aside {text}"),
        Action::Aside { text, from: Speaker::Agent } => format!("agent's aside {text}"),
        Action::Say { text } => format!("say {text}"),
        Action::Stop { text } => format!("stop {text}"),
        Action::Read { path, .. } => format!("read {path}"),
        Action::Change(changes) => changes.iter().fold("change".to_owned(), |all, each| all + " " + &each.path),
        Action::Command { command } => format!("command {command}"),
        Action::Ran { result, .. } => format!("ran {}", printed(result)),
        Action::Collected { result } => format!("collected {}", printed(result)),
        Action::Tool { server, tool, input } => format!("tool {server} {tool} {}", Value::Object(input.clone())),
        Action::Ended { asked, outcome, .. } => format!("{outcome:?} {}", words(asked)),
    }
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
