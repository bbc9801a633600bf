//! Copilot CLI, Qwen Code, Cursor and `OpenCode` 2.

use backseat_hosts::Env;
use backseat_hosts::discover::{self, Filter};
use backseat_hosts::transcript;
use backseat_model::Step;
use rusqlite::{Connection, params};
use serde_json::json;

use crate::support::*;

/// The steps of a recording, and the same in a few words.
fn recorded(name: &str) -> (Vec<Step>, Vec<String>) {
    let (steps, report) = whole_bytes(recording(name));
    assert_clean(&report);
    assert_eq!(report.host, name);
    let words = brief(&steps).iter().map(|step| step.replace("/tmp/demo/", "")).collect();
    (steps, words)
}

/// What both recordings start with.
const START: [&str; 9] = [
    "prompt Add a greeting.",
    "change greet.js",
    "say Looking.",
    "read a.txt",
    "read a.txt",
    "change greet.js",
    "Failed change greet.js",
    "command echo out; exit 3",
    "ran Some(3) out",
];

#[test]
fn copilot_has_its_subagents_and_background_shells_in_one_log() {
    let (steps, words) = recorded("copilot");
    let rest = [
        "command touch denied",
        "Refused command touch denied",
        "command sleep 1; echo late",
        "ran None ?",
        "collected Some(0) late",
        r#"tool my_db run_sql {"sql":"x"}"#,
        r#"Ok tool my_db run_sql {"sql":"x"}"#,
        "brief Write the change log.",
        "command echo sub",
        "ran Some(0) sub",
        "stop Logged.",
        "stop First.",
        "prompt HOLD",
        "stop Second.",
    ];
    assert_eq!(words, [&START[..], &rest].concat());
    assert_eq!([shown(&steps[3]), shown(&steps[4])], [Some((1, "one\ntwo\nthree\n", true)), Some((2, "two\n", false))]);
    assert_eq!(steps[13].origin.call, steps[11].origin.call);
}

#[test]
fn qwen_has_a_stop_for_a_held_turn_though_the_reason_is_not_on_record() {
    let (steps, words) = recorded("qwen");
    let rest = ["command echo fine", "ran Some(0) fine", "command touch denied", "Refused command touch denied"];
    assert_eq!(words, [&START[..], &rest, &["stop First.", "stop Second."]].concat());
    assert_eq!(shown(&steps[4]), Some((2, "two\n", false)));
}

#[test]
fn cursor_has_no_results() {
    let message = |role, content| json!({"role": role, "message": {"content": content}});
    let call = |name, input| json!({"type": "tool_use", "name": name, "input": input});
    let calls = [call("Write", json!({"path": "/p/a", "contents": "x"})), call("Shell", json!({"command": "ls"}))];
    let steps = whole(&[
        message("user", json!([{"text": "<user_query>\nGo.\n</user_query>"}])),
        message("assistant", json!(calls)),
        message("assistant", json!([{"type": "text", "text": "Done.\n\n[REDACTED]"}])),
    ]);
    assert_eq!(
        (brief(&steps).join(", "), &*steps[0].cwd),
        ("prompt Go., change /p/a, command ls, stop Done.".into(), "/p")
    );
}

#[test]
fn opencode_2_is_read_from_the_database_of_any_channel() {
    let home = tempfile::tempdir().unwrap();
    let database = Connection::open(put(home.path(), ".local/share/opencode/opencode-stable.db", "")).unwrap();
    let schema = "CREATE TABLE session_v2 (id, parent_id, directory, time_created, time_updated);
        CREATE TABLE session_message (id, session_id, type, seq, data);
        INSERT INTO session_v2 VALUES ('s', NULL, '/repo', 1, 1);";
    database.execute_batch(schema).unwrap();
    let running = json!({"status": "running", "shellID": "sh_1"});
    let state = json!({"status": "completed", "input": {"command": "make"}, "metadata": running});
    let messages = [
        ("user", json!({"text": "Go."})),
        ("assistant", json!({"content": [{"type": "tool", "id": "c", "name": "shell", "state": state}]})),
        (
            "synthetic",
            json!({"text": "<shell id=\"sh_1\">\nbad\n</shell>", "metadata": {"shellID": "sh_1", "exit": 2}}),
        ),
        ("assistant", json!({"content": [{"type": "text", "text": "Done."}], "finish": "stop"})),
    ];
    for (place, (kind, data)) in (1..).zip(messages) {
        let row = params![place, kind, data.to_string()];
        database.execute("INSERT INTO session_message VALUES ('m' || ?1, 's', ?2, ?1, ?3)", row).unwrap();
    }
    let found = discover::usual(&Env::with_home(home.path()), &Filter::default());
    let steps: Vec<_> = transcript::open(&found.sessions[0]).collect();
    assert_eq!(brief(&steps), ["prompt Go.", "command make", "ran None ?", "collected Some(2) bad", "stop Done."]);
    assert_eq!(steps[3].origin.call.as_deref(), Some("c"));
}
