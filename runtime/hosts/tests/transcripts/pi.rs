use backseat_model::{Effect, Step};
use serde_json::{Value, json};

use crate::support::*;

pub fn header(folder: &str) -> Value {
    json!({"type": "session", "id": "s", "timestamp": "2026-01-01T10:00:00.000Z", "cwd": folder})
}

fn reply(name: &str, arguments: &Value, stop: &str) -> Value {
    let content = json!([{"type": "toolCall", "id": "1", "name": name, "arguments": arguments}]);
    json!({"type": "message", "message": {"role": "assistant", "content": content, "stopReason": stop}})
}

fn run(name: &str, arguments: &Value, text: &str, more: Value) -> Vec<Step> {
    let content = json!([{"type": "text", "text": text}, {"type": "text", "text": "advice from an extension"}]);
    let result = with(json!({"role": "toolResult", "toolCallId": "1", "content": content}), more);
    read(&[header("/repo"), reply(name, arguments, "toolUse"), json!({"type": "message", "message": result})])
}

#[test]
fn a_read_loses_its_note() {
    for (text, expected) in [
        ("a\n\n[b]", (6, "a\n\n[b]", true)),
        ("a\n\n[9 more lines in file. Use offset=7 to continue.]", (6, "a\n", false)),
        ("a\n\n\n... (9 more lines not shown. Use offset=8 to continue reading)", (6, "a\n\n", false)),
    ] {
        assert_eq!(shown(&run("read", &json!({"path": "a", "offset": 6}), text, json!({}))[0]), Some(expected));
    }
}

#[test]
fn an_older_diff_is_placed_by_its_changed_rows() {
    let diff = "    ...\n  1 a\n-32 b\n+32 c\n+33 d\n    ...\n 34 \n+51 \te";
    let edit = json!({"path": "a", "oldText": "b", "newText": "c"});
    let steps = run("edit", &edit, "Successfully replaced", json!({"details": {"diff": diff}}));
    let Effect::Edit { hints, .. } = &change(&steps[0]).effect else { panic!() };
    assert_eq!(
        hints.iter().map(|hunk| (hunk.old_start, hunk.rows.len())).collect::<Vec<_>>(),
        [(Some(31), 4), (Some(49), 2)]
    );
    assert_eq!(run("edit", &edit, "Could not find", json!({"isError": true})), []);
}

#[test]
fn a_failed_command_ran_and_a_blocked_or_aborted_one_did_not() {
    let make = json!({"command": "make"});
    let failed = |text| brief(&run("bash", &make, text, json!({"isError": true})));
    assert_eq!(failed("bad\n\n\nCommand exited with code 2"), ["command make", "ran Some(2) bad\n"]);
    assert_eq!(failed("Not allowed"), ["command make"]);
    assert_eq!(brief(&run("bash", &make, "(no output)", json!({}))), ["command make", "ran Some(0) "]);
    assert_eq!(read(&[header("/repo"), reply("bash", &make, "aborted")]), []);
}

#[test]
fn a_path_and_edits_are_taken_as_pi_takes_them() {
    let edit = json!({"path": "~/p/b.js", "edits": r#"[{"oldText":"a","newText":"b"}]"#});
    let result = json!({"type": "message", "message": {"role": "toolResult", "toolCallId": "1", "content": "ok"}});
    let steps = read(&[header("/Users/dev/p"), reply("edit", &edit, "toolUse"), result]);
    assert_eq!((change(&steps[0]).path.as_str(), replacements(&steps[0]).len()), ("/Users/dev/p/b.js", 1));
}

#[test]
fn a_scripts_calls_are_read_from_its_result() {
    let call = |id, name, arguments| json!({"id": id, "name": name, "arguments": arguments, "status": "ok"});
    let calls =
        [call("1/1", "write", json!({"path": "a", "content": "x"})), call("1/2", "bash", json!({"command": "ls"}))];
    let steps = run("codemode", &json!({}), "", json!({"nestedCalls": {"calls": calls}}));
    assert_eq!(brief(&steps), ["change a", "command ls", "ran Some(0) ?"]);
}
