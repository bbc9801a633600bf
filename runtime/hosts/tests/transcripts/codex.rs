use backseat_model::{Action, Before, Effect};
use serde_json::{Value, json};

use crate::support::*;

pub fn record(kind: &str, payload: Value) -> Value {
    let mut record = json!({"timestamp": "2026-01-01T10:00:00.000Z", "type": kind});
    record["payload"] = payload;
    record
}

pub fn header(id: &str, more: Value) -> Value {
    record("session_meta", with(json!({"id": id, "cwd": "/repo"}), more))
}

pub fn message(text: &str) -> Value {
    record("event_msg", json!({"type": "user_message", "message": text}))
}

pub fn item(item: Value) -> Value {
    record("event_msg", with(json!({"type": "item_completed"}), Value::from_iter([("item", item)])))
}

pub fn call(id: &str, name: &str, arguments: &Value) -> Value {
    let payload = json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()});
    record("response_item", payload)
}

pub fn output(id: &str, text: &str) -> Value {
    record("response_item", json!({"type": "function_call_output", "call_id": id, "output": text}))
}

pub fn exited(code: i32, text: &str) -> String {
    format!("Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{text}")
}

const PATCH: &str = "*** Begin Patch\n*** Add File: b\n+x\n*** Delete File: a\n*** End Patch";

#[test]
fn a_paginated_rollout_is_read_from_its_items() {
    let changes = json!({
        "/repo/z": {"type": "update", "unified_diff": "@@ -4 +4 @@\n-a\n+b\n", "move_path": "/repo/y"},
        "/repo/a": {"type": "delete", "content": "old\n"},
    });
    let steps = read(&[
        header("t", json!({"history_mode": "paginated"})),
        record("response_item", json!({"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": "x()"})),
        output("c", "Script completed"),
        item(json!({"type": "UserMessage", "id": "1", "content": [{"type": "text", "text": "Go."}]})),
        item(json!({"type": "CommandExecution", "id": "2", "command": ["/bin/zsh", "-lc", "ls"],
            "cwd": "file:///repo/%C3%A9%20d", "aggregated_output": "a\n", "exit_code": 2, "status": "failed"})),
        item(json!({"type": "FileChange", "id": "3", "changes": changes, "status": "completed"})),
        item(json!({"type": "FileChange", "id": "4", "changes": changes, "status": "declined"})),
        item(json!({"type": "McpToolCall", "id": "5", "server": "db", "tool": "query", "arguments": {}})),
        item(json!({"type": "CommandExecution", "id": "6", "command": ["pwsh.exe", "-Command", "dir"],
            "cwd": "file:///c:/proj", "status": "declined"})),
    ]);
    let expected =
        ["prompt Go.", "command ls", "ran Some(2) a\n", "change /repo/a /repo/z", "tool db query {}", "command dir"];
    assert_eq!(brief(&steps), expected);
    assert_eq!((&*steps[2].cwd, &*steps[3].cwd, &*steps[5].cwd), ("/repo/é d", "/repo", "C:/proj"));
    let Action::Change(changes) = &steps[3].action else { panic!() };
    assert_eq!(
        (&changes[0].before, changes[1].moved_to.as_deref()),
        (&Before::Content("old\n".into()), Some("/repo/y"))
    );
}

#[test]
fn a_subagent_skips_its_copy_of_the_parent() {
    let facts = json!({"session_id": "root", "parent_thread_id": "middle", "subagent_history_start_ordinal": 3});
    let records = [header("child", facts), header("middle", json!({})), message("Copied."), message("Own.")];
    let numbered: Vec<_> = (0..).zip(records).map(|(at, record)| with(record, json!({"ordinal": at}))).collect();
    let steps = read(&numbered);
    let thread = &steps[0].origin.thread;
    assert_eq!(brief(&steps), ["brief Own."]);
    assert_eq!((thread.session.as_str(), thread.subagent.as_deref()), ("root", Some("child")));
}

#[test]
fn an_older_fork_has_the_keys_of_its_original() {
    let original =
        vec![header("a", json!({})), message("Go."), message("Go."), call("1", "exec_command", &json!({"cmd": "ls"}))];
    let fork = [vec![header("b", json!({}))], original.clone()].concat();
    assert_eq!(read(&original).len(), 3);
    assert_eq!(keys(&read(&original)), keys(&read(&fork)));
    assert_eq!(read(&fork)[0].origin.thread.session, "b");
}

#[test]
fn older_commands_are_read_from_calls_and_their_answers() {
    let steps = read(&[
        header("t", json!({})),
        call("1", "shell", &json!({"command": ["git", "commit", "-m", "a b"], "workdir": "sub"})),
        output("1", r#"{"output":"done","metadata":{"exit_code":1}}"#),
        call("2", "shell_command", &json!({"command": "ls"})),
        output("2", "Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code: 9"),
        call("3", "exec_command", &json!({"cmd": "rm x"})),
        output("3", "exec command rejected by user"),
    ]);
    let expected =
        ["command git commit -m 'a b'", "ran Some(1) done", "command ls", "ran Some(0) Exit code: 9", "command rm x"];
    assert_eq!(brief(&steps), expected);
    assert_eq!(&*steps[1].cwd, "/repo/sub");
}

#[test]
fn the_output_of_a_polled_command_is_joined() {
    let running = "Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\none\n";
    let start = [header("t", json!({})), call("1", "exec_command", &json!({"cmd": "make"})), output("1", running)];
    let poll = [call("2", "write_stdin", &json!({"session_id": 7})), output("2", &exited(2, "two\n"))];
    assert_eq!(brief(&read(&[&start[..], &poll].concat())), ["command make", "ran Some(2) one\ntwo\n"]);
    assert_eq!(brief(&read(&start)), ["command make", "ran None one\n"]);
}

#[test]
fn a_patch_counts_once_and_only_if_it_was_applied() {
    let end = |id| {
        let changes = json!({"/repo/b": {"type": "add", "content": "x\n"}});
        record("event_msg", json!({"type": "patch_apply_end", "call_id": id, "success": true, "changes": changes}))
    };
    let steps = read(&[
        header("t", json!({})),
        call("1", "apply_patch", &json!({"input": PATCH})),
        end("1"),
        output("1", &exited(0, "Success.")),
        call("2", "shell", &json!({"command": ["apply_patch", PATCH]})),
        output("2", &exited(0, "Success.")),
        call("3", "apply_patch", &json!({"input": PATCH})),
        output("3", "apply_patch verification failed"),
        call("4", "exec_command", &json!({"cmd": "apply_patch <<EOF"})),
        end("4"),
        output("4", &exited(0, "Success.")),
    ]);
    assert_eq!(brief(&steps), ["change /repo/b", "change b a", "command apply_patch <<EOF", "change /repo/b"]);
}

#[test]
fn a_rollout_without_envelopes_is_read() {
    let said = |text| json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]});
    let steps = read(&[
        json!({"id": "t", "timestamp": "2025-08-01T00:00:00Z", "instructions": null}),
        json!({"record_type": "state"}),
        said("<environment_context>\n  <cwd>/old</cwd>\n</environment_context>"),
        said("Go."),
        call("1", "db__query", &json!({}))["payload"].clone(),
    ]);
    assert_eq!((brief(&steps), &*steps[0].cwd), (vec!["prompt Go.".to_owned(), "tool db query {}".to_owned()], "/old"));
}

#[test]
fn the_headless_stream_has_unseen_changes_and_points_to_the_rollout() {
    let changes = json!([{"path": "/p/src/a", "kind": "update"}, {"path": "/p/test/b", "kind": "delete"}]);
    let command = json!({"id": "0", "type": "command_execution", "command": "/bin/bash -lc 'echo \"a b\"'",
        "aggregated_output": "a b\n", "exit_code": 0});
    let records = lines(&[
        json!({"type": "thread.started", "thread_id": "t1"}),
        json!({"type": "item.started", "item": command}),
        json!({"type": "item.completed", "item": command}),
        json!({"type": "item.completed", "item": {"id": "1", "type": "file_change", "changes": changes}}),
    ]);
    let (steps, report) = read_bytes(format!("WARNING: no {{sandbox}}\n{records}Reading from stdin\n"));
    assert_eq!(brief(&steps), ["command echo \"a b\"", "ran Some(0) a b\n", "change /p/src/a /p/test/b"]);
    assert_eq!((&change(&steps[2]).effect, &*steps[0].cwd), (&Effect::Unknown, "/p"));
    assert!(matches!(&report.warnings[..], [only] if only.contains("rollout-*-t1.jsonl")), "{report:?}");
}
