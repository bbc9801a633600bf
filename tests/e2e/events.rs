//! `backseat events`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Sandbox, checkout, shared};

fn events(paths: &[impl AsRef<Path>]) -> Vec<Value> {
    let paths = paths.iter().map(|path| path.as_ref().to_str().unwrap());
    Sandbox::new().run(&["events", "--no-disk"].into_iter().chain(paths).collect::<Vec<_>>()).exits(0).json_lines()
}

/// One key of each line in `written` or `removed`.
fn column(event: &Value, list: &str, key: &str) -> Value {
    event[list].as_array().map_or(Value::Null, |lines| lines.iter().map(|line| line[key].clone()).collect())
}

/// What the recorded truth and our output must agree on.
fn essence(kind: &Value, event: &Value, is_new: &Value, lines: &[Value; 4]) -> Value {
    let text = event["text"].as_str().filter(|_| kind == "prompt" || kind == "output").map(str::trim_end);
    json!([kind, event["path"], event["command"], text, is_new == true, lines])
}

fn assert_matches_the_recording(host: &str) {
    let folder = checkout("tests/fixtures/hosts").join(host);
    let mut transcripts: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    transcripts.retain(|path| !path.ends_with("expected-events.jsonl"));
    transcripts.sort();
    let actual = events(&transcripts);
    let expected = fs::read_to_string(folder.join("expected-events.jsonl")).unwrap();
    let mut expected: Vec<Value> = expected.lines().map(|line| serde_json::from_str(line).unwrap()).collect();

    expected.retain(|event| event["text"] != "");
    // Codex keeps no item for a call that it denied, and its service encrypts briefs.
    expected.retain(|event| host != "codex" || (event["denied"] != true && event["brief"] != true));
    for event in expected.iter_mut().filter(|event| event["kind"] == "delete" && event["viaShell"] == true) {
        // The file was never shown before `rm` took it.
        (event["removed"], event["removedText"]) = (json!([]), json!([]));
    }
    for thread in ["main", "subagent"] {
        let actual: Vec<_> = actual.iter().filter(|event| event["subagent"].is_null() == (thread == "main")).collect();
        let expected: Vec<_> = expected.iter().filter(|event| event["thread"] == thread).collect();
        for (actual, expected) in actual.iter().zip(&expected) {
            let ours = [("written", "line"), ("written", "text"), ("removed", "line"), ("removed", "text")];
            let ours = ours.map(|(list, key)| column(actual, list, key));
            let theirs = ["written", "writtenText", "removed", "removedText"].map(|key| expected[key].clone());
            assert_eq!(
                essence(&actual["event"], actual, &actual["isNew"], &ours),
                essence(&expected["kind"], expected, &expected["created"], &theirs)
            );
            if let Some(last) = expected["lines"][1].as_u64() {
                assert!(actual["text"].as_str().unwrap().lines().count() as u64 >= last, "{actual}");
            }
            let was_never_shown = actual["path"] == "src/old.js" || actual["path"] == "src/title.js";
            assert!(actual["partial"].is_null() || was_never_shown, "{actual}");
        }
        assert_eq!(actual.len(), expected.len(), "{thread}");
    }
}

#[test]
fn claude_code() {
    assert_matches_the_recording("claude");
}

#[test]
fn codex() {
    assert_matches_the_recording("codex");
}

#[test]
fn legacy_codex() {
    assert_matches_the_recording("codex-legacy");
}

#[test]
fn gemini_cli() {
    assert_matches_the_recording("gemini");
}

#[test]
fn pi() {
    assert_matches_the_recording("pi");
}

#[test]
fn opencode() {
    assert_matches_the_recording("opencode");
}

#[test]
fn a_line_has_the_keys_that_apply() {
    let events = events(&[checkout("tests/fixtures/hosts/claude/transcript.jsonl")]);
    let keys = |kind: &str| {
        let event = events.iter().find(|event| event["event"] == kind).unwrap();
        event.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(keys("write"), "event path isNew written removed text host model time session transcript record");
    assert_eq!(keys("output"), "event command text host model time session transcript record");
}

#[test]
fn a_copy_of_a_session_adds_nothing() {
    let (sandbox, original) = (Sandbox::new(), checkout("tests/fixtures/hosts/claude/transcript.jsonl"));
    let copy = sandbox.write("copy.jsonl", fs::read(&original).unwrap());
    assert_eq!(events(&[&original, &copy]).len(), events(&[&original]).len());
}

#[test]
fn a_bad_input_is_named_and_the_rest_is_printed() {
    let (sandbox, good) = (Sandbox::new(), checkout("tests/fixtures/hosts/pi/transcript.jsonl"));
    sandbox.write("notes.txt", "no transcript\n");
    let run = sandbox.run(&["events", "missing.jsonl", "notes.txt", good.to_str().unwrap()]).exits(2);
    assert!(run.stderr.contains("missing.jsonl") && run.stderr.contains("notes.txt"), "{}", run.stderr);
    assert_eq!(run.json_lines().len(), events(&[good]).len());
}

/// The records of the tool calls in a session that are named so, and did not fail.
fn successful_calls(transcript: &Path, tools: &[&str]) -> Vec<u64> {
    let text = fs::read_to_string(transcript).unwrap();
    let records: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let blocks = |record: &Value| record["message"]["content"].as_array().cloned().unwrap_or_default();
    let mut succeeded = Vec::new();
    for record in &records {
        let results = blocks(record).into_iter().chain([record["message"].clone()]);
        let results = results.filter(|result| result["is_error"] != true && result["isError"] != true);
        succeeded.extend(results.flat_map(|result| [result["tool_use_id"].clone(), result["toolCallId"].clone()]));
    }
    let is_wanted = |call: &Value| tools.iter().any(|tool| call["name"] == *tool) && succeeded.contains(&call["id"]);
    records
        .iter()
        .zip(1..)
        .flat_map(|(record, at)| blocks(record).into_iter().filter(is_wanted).map(move |_| at))
        .collect()
}

fn writes_at(transcript: &Path, records: &[u64]) -> Vec<Value> {
    let mut events = events(&[transcript]);
    events.retain(|event| event["event"] == "write" && records.iter().any(|record| event["record"] == *record));
    events
}

#[test]
#[ignore = "needs ../shared"]
fn each_successful_edit_of_a_published_session_is_one_event() {
    for entry in fs::read_dir(shared("transcripts/claude-code")).unwrap() {
        let transcript = entry.unwrap().path();
        let calls = successful_calls(&transcript, &["Edit", "MultiEdit", "Write"]);
        assert!(!calls.is_empty());
        assert_eq!(writes_at(&transcript, &calls).len(), calls.len(), "{}", transcript.display());
    }
    let writes = |name| events(&[shared(name)]).iter().filter(|event| event["event"] == "write").count();
    assert_eq!(writes("transcripts/codex/apply-patch.jsonl"), 4);
    assert_eq!(writes("transcripts/codex/code-mode-exec.jsonl"), 0);
}

#[test]
#[ignore = "needs ../shared"]
fn most_edits_of_the_published_pi_session_are_whole() {
    let transcript = shared("transcripts/pi/long-refactor.jsonl");
    let edits = writes_at(&transcript, &successful_calls(&transcript, &["edit"]));
    let whole = edits.iter().filter(|event| event["partial"].is_null()).count();
    assert_eq!(edits.len(), 84);
    assert!(whole >= 60, "{whole}");
}
