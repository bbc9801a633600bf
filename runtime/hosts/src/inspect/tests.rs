use std::path::Path;

use serde_json::json;

use super::list;
use crate::atif::tests::spell;

/// Inspect 0.3 wrote this, with a scripted model and its own `bash` and `python` tools.
const TIDY: &[u8] = include_bytes!("tidy.eval");
/// Inspect 0.3.150 wrote this. It deflates the entries, and calls a command `cmd`.
const DEFLATED: &[u8] = include_bytes!("deflated.eval");

fn samples(bytes: &[u8]) -> Vec<(Vec<String>, crate::transcript::Report)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    list(file.path()).unwrap().unwrap().into_iter().map(|listed| spell(listed.source)).collect()
}

#[test]
fn each_sample_is_a_session_with_its_score() {
    let samples = samples(TIDY);
    let scores: Vec<_> =
        samples.iter().map(|(_, report)| (report.host, report.task.as_deref(), report.reward)).collect();
    assert_eq!(scores, [("inspect", Some("tidy/a"), Some(1.0)), ("inspect", Some("tidy/2"), Some(0.0))]);
    let steps = &samples[0].0;
    assert!(steps[0].starts_with("prompt Write it.") && steps[2].ends_with("long \ndebugger;\nEOF"), "{steps:?}");
    let rest = [
        "Some(0) ",
        "say Next.",
        "/$ echo out; echo err >&2; exit 3",
        "Some(3) err\n\nout",
        "say Next.",
        "/$ python3 - <<'PYTHON'\nprint(1)\nPYTHON",
        "Some(0) 1",
        "stop done",
    ];
    assert_eq!(steps[3..], rest);
}

#[test]
fn an_older_deflated_log_is_read() {
    let (steps, report) = samples(DEFLATED).remove(0);
    assert_eq!((report.task.as_deref(), report.reward), (Some("tidy/a"), Some(1.0)));
    assert!(steps[0] == "prompt Write it." && steps[2].starts_with("/$ cat > a.test.js"), "{steps:?}");
    assert_eq!(steps[5..], ["/$ echo out; exit 3", "Some(3) out", "stop done"]);
}

#[test]
fn a_log_in_json_with_messages_alone_is_read() {
    let call = json!({ "id": "c", "function": "bash", "arguments": { "cmd": "rm NaN" } });
    let messages = json!([
        { "role": "system", "content": "rules" },
        { "role": "user", "content": "go" },
        { "role": "assistant", "content": "", "tool_calls": [call] },
        { "role": "tool", "tool_call_id": "c", "content": "", "error": { "type": "approval", "message": "no" } },
        { "role": "assistant", "content": [{ "type": "reasoning", "reasoning": "hm" }, { "type": "text", "text": "Sorry." }] },
    ]);
    let sample = json!({ "id": 1, "epoch": 1, "input": "go", "target": "", "messages": messages, "scores": { "s": { "value": 7 } } });
    let log = json!({ "version": 2, "status": "success", "eval": { "task": "t" }, "samples": [sample] });
    let text = format!("\u{feff}{log:#}").replace(": 7", ": NaN").replace('\n', "\r\n");
    let (steps, report) = samples(text.as_bytes()).remove(0);
    assert_eq!(steps, ["prompt go", "/$ rm NaN", "Refused", "stop Sorry."]);
    assert_eq!((report.task.as_deref(), report.reward), (Some("t/1"), None));
}

#[test]
fn a_cut_archive_is_an_error_and_another_file_is_no_log() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &TIDY[..TIDY.len() / 2]).unwrap();
    assert!(list(file.path()).is_err());
    assert!(list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml")).unwrap().is_none());
}
