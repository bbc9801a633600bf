use backseat_model::{Before, Effect, Row};
use serde_json::{Value, json};

use crate::support::*;

pub fn call(id: &str, name: &str, input: Value) -> Value {
    let mut content = json!([{"type": "tool_use", "id": id, "name": name}]);
    content[0]["input"] = input;
    let reply = json!({"type": "assistant", "message": {"id": "one-reply", "model": "opus", "content": content}});
    with(user(&format!("call-{id}"), ""), reply)
}

pub fn answer(id: &str, text: &str) -> Value {
    user(&format!("answer-{id}"), json!([{"type": "tool_result", "tool_use_id": id, "content": text}]))
}

pub fn detailed(id: &str, details: Value) -> Value {
    let mut record = answer(id, "ok");
    record["toolUseResult"] = details;
    record
}

pub fn failure(id: &str, text: &str) -> Value {
    let mut record = answer(id, text);
    record["message"]["content"][0]["is_error"] = true.into();
    with(record, json!({"toolUseResult": format!("Error: {text}")}))
}

pub fn bash(id: &str, command: &str) -> Value {
    call(id, "Bash", json!({"command": command}))
}

pub fn edit(id: &str, old: &str, new: &str) -> Value {
    call(id, "Edit", json!({"file_path": "a", "old_string": old, "new_string": new}))
}

#[test]
fn records_that_a_resume_wrote_again_count_once() {
    let first = [user("p", "Go."), bash("1", "ls"), answer("1", "a"), bash("2", "ls"), answer("2", "a")];
    let again = first.clone().map(|record| with(record, json!({"gitBranch": "other", "version": "9"})));
    let steps = read(&[first, again].concat());
    assert_eq!(brief(&steps), ["prompt Go.", "command ls", "ran Some(0) a", "command ls", "ran Some(0) a"]);
}

#[test]
fn a_fork_has_the_keys_of_its_original() {
    let original = [user("p", "Go."), bash("1", "ls"), answer("1", "a")];
    let fork = original.clone().map(|record| with(record, json!({"sessionId": "fork"})));
    assert_eq!(keys(&read(&original)), keys(&read(&fork)));
    assert_eq!(read(&fork)[0].origin.thread.session, "fork");
}

#[test]
fn a_result_may_come_ahead_of_its_call() {
    let steps = read(&[detailed("1", json!({"originalFile": "x\n"})), edit("1", "x", "y")]);
    assert_eq!(change(&steps[0]).before, Before::Content("x\n".into()));
}

#[test]
fn only_the_users_words_are_prompts() {
    let queued = |uuid, mode, text| {
        let attachment = json!({"type": "queued_command", "commandMode": mode, "prompt": text});
        json!({"type": "attachment", "uuid": uuid, "sessionId": "s", "attachment": attachment})
    };
    let steps = read(&[
        with(user("1", "Stop hook feedback"), json!({"isMeta": true})),
        with(user("2", "Summary"), json!({"isCompactSummary": true})),
        with(user("3", "done"), json!({"origin": {"kind": "task-notification"}})),
        user("4", "<command-name>/compact</command-name>"),
        user("5", "<local-command-stdout>x</local-command-stdout>"),
        user("6", json!([{"type": "text", "text": "[Request interrupted by user]"}])),
        user("7", " \n"),
        user("8", json!([{"text": "<ide_opened_file>a</ide_opened_file>"}, {"type": "image"}, {"text": "Look."}])),
        queued("9", "prompt", "And this."),
        queued("10", "task-notification", "finished"),
    ]);
    assert_eq!(brief(&steps), ["prompt Look.", "prompt And this."]);
}

#[test]
fn a_failed_or_unanswered_edit_gives_nothing() {
    assert_eq!(read(&[edit("1", "x", "y"), failure("1", "<tool_use_error>no"), edit("2", "x", "y")]), []);
}

#[test]
fn a_command_that_failed_ran_and_one_that_was_refused_did_not() {
    let steps = read(&[
        bash("1", "a"),
        failure("1", "Exit code 3\nbad"),
        bash("2", "b"),
        failure("2", "no such file"),
        bash("3", "c"),
        failure("3", "The user doesn't want to proceed with this tool use."),
        bash("4", "d"),
        with(failure("4", "Not today."), json!({"toolDenialKind": "permission-rule"})),
        bash("5", "e"),
        detailed("5", json!({"stdout": "", "backgroundTaskId": "b1"})),
    ]);
    let expected = ["command a", "ran Some(3) bad", "command b", "ran Some(1) no such file", "command c", "command d"];
    assert_eq!(brief(&steps), [&expected[..], &["command e", "ran None ?"]].concat());
}

#[test]
fn a_long_output_is_marked_as_cut() {
    let note = "<persisted-output>\nOutput too large.\n\nPreview (first 2KB):\n1\n2\n...\n</persisted-output>";
    let steps = read(&[bash("1", "seq 99999"), answer("1", note)]);
    assert_eq!((result(&steps[1]).output.as_deref(), result(&steps[1]).truncated), (Some("1\n2"), true));
}

#[test]
fn a_commands_recorded_diff_becomes_its_changes() {
    let diff = json!({"changedFiles": ["/new", "/old", "/big"], "files": [
        {"filePath": "/new", "created": true, "hunks": [{"oldStart": 0, "lines": ["+\tx"]}]},
        {"filePath": "/old", "deleted": true, "hunks": [{"oldStart": 1, "lines": ["-y"]}]},
    ]});
    let steps = read(&[bash("1", "make"), detailed("1", json!({"stdout": "", "bashEditDiff": diff}))]);
    let changes: Vec<_> = result(&steps[1]).changes.iter().map(|each| (&each.before, &each.effect)).collect();
    let created = (&Before::Absent, &Effect::Write("\tx\n".into()));
    let deleted = (&Before::Content("y\n".into()), &Effect::Delete);
    assert_eq!(changes, [created, deleted, (&Before::Unknown, &Effect::Unknown)]);
}

#[test]
fn reads_come_from_the_details_or_else_the_listing() {
    let read_file = |input: Value, answer| read(&[call("1", "Read", with(input, json!({"file_path": "a"}))), answer]);
    let file = json!({"content": "b\n", "startLine": 2, "numLines": 2, "totalLines": 9});
    assert_eq!(shown(&read_file(json!({}), detailed("1", json!({"file": file})))[0]), Some((2, "b\n\n", false)));
    for (input, listing, expected) in [
        (json!({}), "1\ta\n2\t\tb→c\n3\t", Some((1, "a\n\tb→c\n", true))),
        (json!({}), "     1→a\n     2→b\n\n<system-reminder>\nx", Some((1, "a\nb", true))),
        (json!({"offset": 4, "limit": "2"}), "4\ta\n5\tb", Some((4, "a\nb\n", false))),
        (json!({}), "File unchanged since last read.", None),
    ] {
        assert_eq!(shown(&read_file(input, answer("1", listing))[0]), expected, "{listing}");
    }
    assert_eq!(read_file(json!({}), detailed("1", json!({"type": "image", "file": {"base64": "AAAA"}}))), []);
}

#[test]
fn a_missing_original_does_not_make_a_file_new() {
    let write = |id| call(id, "Write", json!({"file_path": "a", "content": "x  \n"}));
    let steps = read(&[
        write("1"),
        detailed("1", json!({"type": "update", "content": "x\n", "originalFile": null})),
        write("2"),
        answer("2", "File created successfully at: a"),
        edit("3", "", "made"),
        answer("3", "The file a has been updated successfully."),
    ]);
    let befores: Vec<_> = steps.iter().map(|step| &change(step).before).collect();
    assert_eq!(befores, [&Before::Present, &Before::Absent, &Before::Absent]);
    assert_eq!(change(&steps[0]).effect, Effect::Write("x\n".into()));
}

#[test]
fn a_multi_edit_is_one_change_with_the_hosts_diff() {
    let edits =
        json!([{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": "d", "replace_all": true}]);
    let patch = json!([{"oldStart": 7, "lines": ["-a", "\\ No newline at end of file", "+b"]}]);
    let steps = read(&[
        call("1", "MultiEdit", json!({"file_path": "f", "edits": edits})),
        detailed("1", json!({"originalFileContents": "a c", "structuredPatch": patch})),
    ]);
    let Effect::Edit { hints, .. } = &change(&steps[0]).effect else { panic!() };
    assert_eq!(replacements(&steps[0]).iter().map(|each| each.all).collect::<Vec<_>>(), [false, true]);
    assert_eq!(hints[0].rows, [Row::Removed("a".into()), Row::Added("b".into())]);
    assert_eq!((hints[0].old_start, &change(&steps[0]).before), (Some(7), &Before::Content("a c".into())));
}

#[test]
fn a_multi_edit_can_create_its_file() {
    let edits = json!([{"old_string": "", "new_string": "a"}, {"old_string": "a", "new_string": "b"}]);
    let multi_edit = call("1", "MultiEdit", json!({"file_path": "f", "edits": edits}));
    let steps = read(&[multi_edit, detailed("1", json!({"originalFileContents": ""}))]);
    assert_eq!((&change(&steps[0]).before, replacements(&steps[0]).len()), (&Before::Absent, 2));
}

#[test]
fn removing_a_text_takes_its_newline() {
    let steps = read(&[edit("1", "x", ""), answer("1", "ok"), edit("2", "x\n", ""), answer("2", "ok")]);
    assert_eq!(steps.iter().map(|step| replacements(step)[0].with_newline).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_notebook_edit_is_a_write_of_the_notebook() {
    let notebook = |id| call(id, "NotebookEdit", json!({"notebook_path": "n.ipynb", "new_source": "x"}));
    let steps = read(&[
        notebook("1"),
        detailed("1", json!({"original_file": "{1}", "updated_file": "{2}", "error": ""})),
        notebook("2"),
        answer("2", "Updated cell"),
        notebook("3"),
        detailed("3", json!({"error": "no such cell"})),
    ]);
    let effects: Vec<_> = steps.iter().map(|step| &change(step).effect).collect();
    assert_eq!(effects, [&Effect::Write("{2}".into()), &Effect::Unknown]);
}

#[test]
fn an_mcp_name_splits_at_its_last_pair_of_underscores() {
    let steps =
        read(&[call("1", "mcp__my__db__run_query", json!({"b": 1, "a": 2})), call("2", "mcp__a__b", json!("x"))]);
    assert_eq!(brief(&steps), [r#"tool my__db run_query {"b":1,"a":2}"#]);
}

#[test]
fn inline_subagents_are_told_apart_and_their_briefs_count_once() {
    let side = |record, parent: Value| with(record, json!({"isSidechain": true, "parentUuid": parent}));
    let steps = read(&[
        call("1", "Task", json!({"prompt": "One."})),
        side(user("a", "One."), Value::Null),
        side(user("b", "Two."), Value::Null),
        side(bash("2", "ls"), "a".into()),
        user("c", "Main."),
    ]);
    let threads: Vec<_> = steps.iter().map(|step| step.origin.thread.subagent.as_deref()).collect();
    assert_eq!(threads, [Some("a"), Some("b"), Some("a"), None]);
}

#[test]
fn windows_folders_get_one_spelling() {
    assert_eq!(&*read(&[with(user("1", "Go."), json!({"cwd": r"c:\proj\src"}))])[0].cwd, "C:/proj/src");
}

#[test]
fn times_are_given_in_utc() {
    let steps = read(&[with(user("1", "Go."), json!({"timestamp": "2026-01-01 15:30:00+05:30"}))]);
    assert_eq!(steps[0].origin.time.as_deref(), Some("2026-01-01T10:00:00.000Z"));
}

#[test]
fn unknown_types_are_counted_and_models_listed() {
    let (_, report) = read_bytes(lines(&[
        json!({"type": "novelty", "message": "a string", "cwd": 5}),
        call("1", "Teleport", json!({})),
        answer("1", "done"),
        call("2", "Imagined", json!({})),
        failure("2", "No such tool"),
        json!({"type": "assistant", "message": {"model": "<synthetic>", "content": []}}),
    ]));
    assert_eq!(Vec::from_iter(report.unknown_records), [("novelty".to_owned(), 1)]);
    assert_eq!(Vec::from_iter(report.unknown_tools), [("Teleport".to_owned(), 1)]);
    assert_eq!((report.models, report.warnings), (vec!["opus".to_owned()], vec![]));
}

#[test]
fn the_headless_stream_is_read_with_its_own_keys() {
    let streamed = |record: Value| {
        let keys = json!({"session_id": "live", "parent_tool_use_id": null, "tool_use_result": {"originalFile": "x"}});
        with(json!({"type": record["type"], "uuid": record["uuid"], "message": record["message"]}), keys)
    };
    let init = json!({"type": "system", "subtype": "init", "cwd": "/work", "session_id": "live"});
    let records = [init, streamed(edit("1", "x", "y")), streamed(answer("1", "ok")), json!({"type": "result"})];
    let as_list = Value::from(records.to_vec()).to_string();
    for text in [format!("Warning: slow\n{}", lines(&records)), as_list] {
        let (steps, report) = read_bytes(text);
        assert_clean(&report);
        assert_eq!((&*steps[0].cwd, report.id.as_str()), ("/work", "live"));
        assert_eq!(change(&steps[0]).before, Before::Content("x".into()));
    }
}
