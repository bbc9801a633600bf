use backseat_hosts::transcript::{SavedSession, Source};
use backseat_model::{Before, Effect};
use serde_json::{Value, json};

use crate::support::*;

pub fn header(id: &str) -> Value {
    json!({"sessionId": id, "projectHash": "0", "startTime": "2026-01-01T10:00:00.000Z"})
}

pub fn said(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "user", "content": [{"text": text}]})
}

pub fn reply(id: &str, name: &str, args: &Value, status: &str, output: &str) -> Value {
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    let call = json!({"id": format!("call-{id}"), "name": name, "args": args, "status": status, "result": result});
    json!({"id": id, "type": "gemini", "content": "", "model": "pro", "toolCalls": [call]})
}

fn shell(id: &str, status: &str, output: &str) -> Value {
    reply(id, "run_shell_command", &json!({"command": "make"}), status, output)
}

#[test]
fn a_call_counts_once_from_its_final_state_even_after_a_rewind() {
    let context = said("0", "<session_context>\n- **Workspace Directories:**\n  - /repo\n</session_context>");
    let done = shell("2", "success", "Output: built\nProcess Group PGID: 1");
    let steps = read(&[
        header("s"),
        json!({"$set": {"messages": [context]}}),
        said("1", "Go."),
        shell("2", "scheduled", ""),
        done.clone(),
        done.clone(),
        json!({"$set": {"messages": [context, said("1", "Go."), done]}}),
        json!({"$rewindTo": "1"}),
        json!({"$patch": {"updates": []}}),
        said("3", "Again."),
    ]);
    assert_eq!(brief(&steps), ["prompt Go.", "command make", "ran Some(0) built", "prompt Again."]);
    assert_eq!(&*steps[0].cwd, "/repo");
}

#[test]
fn one_object_reads_like_lines_and_survives_a_cut() {
    let messages = [said("1", "Go."), shell("2", "success", "Output: (empty)"), said("3", "Last.")];
    let expected = brief(&read(&[&[header("s")], &messages[..]].concat()));
    let object = with(header("s"), json!({"messages": messages}));
    let indented = serde_json::to_string_pretty(&object).unwrap();
    for text in [&object.to_string(), &indented] {
        let (steps, report) = read_bytes(text);
        assert_clean(&report);
        assert_eq!((brief(&steps), steps[3].origin.record), (expected.clone(), Some(3)));
    }
    let (steps, report) = read_bytes(&indented[..indented.find("Last.").unwrap()]);
    assert_eq!((&brief(&steps)[..], report.warnings.len(), report.errors.len()), (&expected[..3], 1, 0));
}

#[test]
fn a_commands_output_is_freed_of_its_report() {
    for (status, report, expected) in [
        (
            "success",
            "<untrusted_context>\nOutput: a\nError: b\nExit Code: 3\nProcess Group PGID: 9\n</untrusted_context>\n\n<hook_context>x</hook_context>",
            Some("ran Some(3) a\nError: b"),
        ),
        (
            "success",
            "Command: make\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 9",
            Some("ran Some(0) a"),
        ),
        ("error", "Tool execution blocked: no", None),
        ("cancelled", "", None),
    ] {
        assert_eq!(brief(&read(&[header("s"), shell("1", status, report)])).get(1).map(String::as_str), expected);
    }
}

#[test]
fn a_read_loses_its_notes_and_shortened_lines() {
    let note = "\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines 6-8 of 19 total lines.\n\n\
        --- FILE CONTENT (truncated) ---\na\nlong... [truncated]\nc";
    for (output, expected) in [("a\n\n\n<hook_context>x</hook_context>", (1, "a\n", true)), (note, (6, "a\n", false))] {
        let steps = read(&[header("s"), reply("1", "read_file", &json!({"file_path": "a"}), "success", output)]);
        assert_eq!(shown(&steps[0]), Some(expected));
    }
}

#[test]
fn an_edit_gives_both_contents_and_shows_the_folder() {
    let args = json!({"file_path": "src/a", "old_string": "x", "new_string": "y"});
    let mut edit = reply("2", "replace", &args, "success", "Successfully modified");
    edit["toolCalls"][0]["resultDisplay"] =
        json!({"filePath": "/repo/src/a", "originalContent": "x", "newContent": "y"});
    let prompt = said("1", "Fix @a\n--- Content from referenced files ---\nsecret");
    let steps = read(&[header("s"), prompt, edit, reply("3", "replace", &args, "error", "")]);
    assert_eq!((brief(&steps), &*steps[0].cwd), (vec!["prompt Fix @a".to_owned(), "change src/a".to_owned()], "/repo"));
    assert_eq!(
        (&change(&steps[1]).before, &change(&steps[1]).effect),
        (&Before::Content("x".into()), &Effect::Write("y".into()))
    );
}

#[test]
fn an_instant_answer_is_a_stop_hooks_unless_the_user_queued_it() {
    let at = |record, second: &str| with(record, json!({"timestamp": format!("2026-01-01T10:00:{second}Z")}));
    let stop = |id| json!({"id": id, "type": "gemini", "content": "Done."});
    let records = lines(&[
        header("s"),
        at(stop("1"), "01.0"),
        at(said("2", "From a hook."), "01.3"),
        at(stop("3"), "02.0"),
        at(said("4", "Queued."), "02.1"),
        at(stop("5"), "03.0"),
        at(said("6", "Typed."), "09.0"),
    ]);
    let store = tempfile::tempdir().unwrap();
    put(store.path(), "logs.json", r#"[{"type": "user", "message": "Queued."}]"#);
    let (steps, _) = read_session(&SavedSession::of(Source::File(put(store.path(), "chats/session-1.jsonl", records))));
    assert_eq!(brief(&steps), ["prompt Queued.", "prompt Typed."]);
}

#[test]
fn a_prompt_that_compression_keeps_counts_once() {
    let id_again = json!({"$set": {"sessionId": "s"}});
    let steps = read(&[
        header("s"),
        said("1", "Go."),
        id_again.clone(),
        said("2", "<state_snapshot>So far</state_snapshot>"),
        json!({"id": "3", "type": "gemini", "content": [{"text": "Got it."}]}),
        said("4", "Go."),
        json!({"$patch": {"removeIds": ["1"]}}),
        said("5", "Go on."),
        id_again,
        said("6", "Resumed."),
    ]);
    assert_eq!(brief(&steps), ["prompt Go.", "prompt Go on.", "prompt Resumed."]);
}
