//! The steps that are no events of their own: words, the ends of turns and how calls ended.

use serde_json::{Value, json};

use crate::claude::{answer, bash, call, detailed, edit, failure};
use crate::support::*;
use crate::{codex, gemini, opencode};

fn says(uuid: &str, text: &str, reason: Option<&str>) -> Value {
    let message = json!({"id": uuid, "content": [{"type": "text", "text": text}], "stop_reason": reason});
    with(user(uuid, ""), json!({"type": "assistant", "message": message}))
}

fn queue(operation: &str, content: Option<&str>) -> Value {
    json!({"type": "queue-operation", "operation": operation, "sessionId": "s", "content": content})
}

#[test]
fn every_attempt_to_end_a_turn_is_a_stop_and_an_interruption_is_none() {
    let notice = json!({"model": "<synthetic>", "content": [{"type": "text", "text": "API Error"}]});
    let steps = whole(&[
        says("a", "Looking.", None),
        bash("1", "ls"),
        says("b", "Done.", None),
        with(user("c", "Stop hook feedback:\nno"), json!({"isMeta": true})),
        says("d", "Really done.", Some("end_turn")),
        json!({"type": "system", "subtype": "stop_hook_summary", "sessionId": "s"}),
        user("e", "More."),
        says("f", "I was just", None),
        user("g", "[Request interrupted by user]"),
        says("h", "Trying", None),
        with(user("i", ""), json!({"type": "assistant", "message": notice})),
        says("j", "The end.", None),
    ]);
    let first = ["say Looking.", "command ls", "stop Done.", "stop Really done."];
    assert_eq!(brief(&steps), [first, ["prompt More.", "say I was just", "say Trying", "stop The end."]].concat());
    assert_eq!((steps[2].origin.record, steps[3].origin.record), (Some(3), Some(5)));
}

#[test]
fn refusals_are_told_from_failures() {
    let rejected = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nUse make.";
    let steps = whole(&[
        with(bash("1", "rm x"), json!({"gitBranch": "main"})),
        failure("1", rejected),
        edit("2", "x", "y"),
        failure("2", "PreToolUse:Edit hook error: no"),
        edit("3", "x", "y"),
        failure("3", "<tool_use_error>File has not been read yet."),
        bash("4", "ls"),
        failure("4", "<tool_use_error>Sibling tool call errored"),
        call("5", "mcp__db__query", json!({})),
        answer("5", "rows"),
    ]);
    let expected = [
        "command rm x",
        "Refused command rm x",
        "aside Use make.",
        "Refused change a",
        "Failed change a",
        "command ls",
        "Unknown command ls",
        "tool db query {}",
        "Ok tool db query {}",
    ];
    assert_eq!(brief(&steps), expected);
    assert_eq!((steps[1].origin.call.as_deref(), steps[1].origin.branch.as_deref()), (Some("1"), Some("main")));
}

#[test]
fn the_users_other_words_are_asides() {
    let options = json!([{"label": "Yes", "description": "Drop it"}]);
    let answers = json!({"questions": [{"question": "Sure?", "options": options}], "answers": {"Sure?": "Yes"}});
    let command =
        "<command-message>fix</command-message>\n<command-name>/fix</command-name><command-args>7</command-args>";
    let attachment = json!({"type": "queued_command", "prompt": "Second."});
    let steps = whole(&[
        user("a", command),
        with(user("b", "Fix issue 7."), json!({"isMeta": true})),
        call("1", "AskUserQuestion", json!({})),
        detailed("1", answers),
        call("2", "ExitPlanMode", json!({})),
        detailed("2", json!({"plan": "# Plan"})),
        queue("enqueue", Some("First.")),
        queue("enqueue", Some("Second.")),
        queue("remove", None),
        queue("remove", None),
        json!({"type": "attachment", "uuid": "c", "attachment": attachment}),
        says("d", "Will do.", Some("tool_use")),
        with(user("e", "From next door."), json!({"origin": {"kind": "peer"}})),
        user("f", "<teammate-message>Hi</teammate-message>"),
    ]);
    let expected = [
        "aside /fix 7",
        "aside Fix issue 7.",
        "aside Question: Sure?\nAnswer: Yes (Drop it)",
        "aside # Plan",
        "prompt Second.",
        "aside First.",
        "say Will do.",
        "agent's aside From next door.",
        "brief <teammate-message>Hi</teammate-message>",
    ];
    assert_eq!(brief(&steps), expected);
}

#[test]
fn a_background_result_belongs_to_the_command_and_a_report_to_the_subagent() {
    let output = |text| format!("<task_id>b1</task_id><task_type>local_bash</task_type><output>\n{text}\n</output>");
    let ended = "<task-notification><task-id>b1</task-id><summary>\"exit code 9\" failed with exit code 2</summary>";
    let steps = whole(&[
        bash("1", "make"),
        detailed("1", json!({"stdout": "", "backgroundTaskId": "b1"})),
        call("2", "TaskOutput", json!({})),
        answer("2", &output("one")),
        call("3", "TaskOutput", json!({})),
        answer("3", &output("one two")),
        user("a", ended),
        call("4", "Agent", json!({"prompt": "Look."})),
        detailed("4", json!({"agentId": "x", "content": [{"text": "Found."}]})),
        user("b", "<task-notification><task-id>y</task-id><result>Also.</result>"),
    ]);
    let collected = ["collected None one", "collected None  two", "collected Some(2) ?"];
    assert_eq!(brief(&steps), [&["command make", "ran None ?"][..], &collected, &["say Found.", "say Also."]].concat());
    assert!(steps[..5].iter().all(|step| step.origin.call.as_deref() == Some("1")));
    assert_eq!([5, 6].map(|at| steps[at].origin.thread.subagent.as_deref()), [Some("x"), Some("y")]);
}

#[test]
fn a_subagents_calls_that_progress_records_pass_on_are_relayed() {
    let progress = |inner| json!({"type": "progress", "sessionId": "s", "data": {"agentId": "x", "message": inner}});
    let steps =
        whole(&[progress(user("a", "Look.")), progress(bash("1", "ls")), progress(answer("1", "a")), bash("2", "pwd")]);
    assert_eq!(brief(&steps), ["agent's aside Look.", "command ls", "ran Some(0) a", "command pwd"]);
    let whose: Vec<_> =
        steps.iter().map(|step| (step.origin.relayed, step.origin.thread.subagent.as_deref())).collect();
    assert_eq!(whose, [(true, Some("x")), (true, Some("x")), (true, Some("x")), (false, None)]);
}

#[test]
fn a_command_that_is_run_again_by_its_short_name_is_history() {
    let again = call("2", "Bash", json!({"rerun": "b1"}));
    let steps = whole(&[bash("1", "make"), failure("1", "Exit code 2\nbad\n[rerun: b1]"), again, answer("2", "good")]);
    assert_eq!(brief(&steps)[2..], ["Unknown command make", "collected Some(0) good"]);
}

#[test]
fn a_result_of_two_blocks_has_both_and_a_code_that_is_not_on_record_is_a_guess() {
    let mut two = answer("1", "");
    two["message"]["content"][0]["content"] = json!([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]);
    let steps = whole(&[bash("1", "make"), two, bash("2", "make"), failure("2", "no such file")]);
    assert_eq!(brief(&steps)[1], "ran Some(0) a\nb");
    assert_eq!((result(&steps[1]).code_is_guess, result(&steps[3]).code_is_guess), (false, true));
}

fn script(id: &str, source: &str, output: &str) -> [Value; 2] {
    let call = json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": source});
    [codex::record("response_item", call), codex::output(id, output)]
}

#[test]
fn a_scripts_call_without_an_item_is_read_from_its_text() {
    let done = "Script completed\nWall time 0.1 seconds\nOutput:\n";
    let failed = |reason| format!("Script failed\nWall time 0.1 seconds\nOutput:\nScript error:\n{reason}");
    let item =
        codex::item(json!({"type": "CommandExecution", "id": "x", "command": ["sh", "-c", "ls"], "exit_code": 0}));
    let [listed, its_output] =
        script("4", "await tools.exec_command({cmd: 'ls'}); if (0) tools.exec_command({cmd: 'no'})", done);
    let patch = "const patch = `*** Begin Patch\n*** Delete File: a\n*** End Patch`; await tools.apply_patch(patch)";
    let records = [
        &[codex::header("t", json!({"history_mode": "paginated"}))][..],
        &script(
            "1",
            "// tools.exec_command({cmd: 'no'})\ntools.exec_command({cmd:\"git commit -n\", workdir: 'sub'})",
            done,
        ),
        &script("2", "await tools.exec_command({cmd: 'rm x'})", &failed("Command blocked by PreToolUse hook: no")),
        &script("3", patch, &failed("apply_patch verification failed")),
        &[listed, item, its_output],
        &script("5", "await tools.write_stdin({session_id: 7, chars: 'git push -f\\n'})", done),
        &script("6", "for (const cmd of all) await tools.exec_command({cmd})", done),
        &script("7", &format!("tools.x({}", "(".repeat(60_000)), &failed("SyntaxError")),
    ];
    let (steps, report) = whole_bytes(lines(&records.concat()));
    let refused = ["command git commit -n", "command rm x", "Refused command rm x", "Failed change a"];
    assert_eq!(brief(&steps), [&refused[..], &["command ls", "ran Some(0) ", "command git push -f"]].concat());
    assert_eq!((&*steps[0].cwd, report.unseen, report.warnings.len()), ("/repo/sub", 1, 1));
}

#[test]
fn a_codex_command_that_outlasts_its_turn_is_collected_later() {
    let event = |kind| codex::record("event_msg", json!({"type": kind, "last_agent_message": "Started."}));
    let running = "Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\none\n";
    let steps = whole(&[
        codex::header("t", json!({"git": {"branch": "main"}})),
        event("task_started"),
        codex::call("1", "exec_command", &json!({"cmd": "git switch other; sh"})),
        codex::output("1", running),
        codex::record("event_msg", json!({"type": "agent_message", "message": "Started."})),
        event("task_complete"),
        codex::call("2", "write_stdin", &json!({"session_id": 7, "chars": "exit 2\n"})),
        codex::output("2", &codex::exited(2, "two\n")),
    ]);
    assert_eq!(brief(&steps)[1..], ["ran None one\n", "stop Started.", "command exit 2", "collected Some(2) two\n"]);
    assert_eq!((steps[4].origin.call.as_deref(), steps[0].origin.branch.as_deref()), (Some("1"), Some("main")));
    assert_eq!(steps[3].origin.branch, None);
}

#[test]
fn gemini_and_opencode_give_answers_with_their_questions() {
    let questions = json!({"questions": [{"question": "Sure?"}]});
    let asked = gemini::reply("1", "ask_user", &questions, "success", r#"{"answers":{"0":"Yes"}}"#);
    assert_eq!(brief(&whole(&[gemini::header("s"), asked])), ["aside Question: Sure?\nAnswer: Yes"]);
    let asked = opencode::tool("question", &questions, "", &json!({"answers": [["A", "B"]]}));
    let export = json!({"info": {"id": "s"}, "messages": [{"info": {"role": "assistant"}, "parts": [asked]}]});
    assert_eq!(brief(&whole(&[export])), ["aside Question: Sure?\nAnswer: A, B"]);
}

#[test]
fn each_recording_has_its_stops_its_failed_edit_and_its_refusal() {
    for name in ["claude", "codex", "gemini", "pi", "opencode"] {
        let steps = brief(&whole_bytes(recording(name)).0);
        let count = |start: &str| steps.iter().filter(|step| step.starts_with(start)).count();
        assert_eq!([count("stop First pass finished."), count("stop The README is updated.")], [1, 1], "{name}");
        // Codex's recording is trimmed to its items, and these calls have none.
        let expected = [usize::from(name != "codex"); 2];
        assert_eq!([count("Refused command touch denied.txt"), count("Failed change")], expected, "{name}");
        assert!(name == "opencode" || steps.iter().any(|step| step == "stop Nothing more to fix."), "{name}");
    }
}
