use backseat_model::history::{Outcome, Speaker};
use backseat_model::{Action, Before, Effect};
use serde_json::{Map, Value, json};

use super::*;

fn call(host: Host, event: &str, mut payload: Value) -> HookCall {
    (payload["hook_event_name"], payload["session_id"]) = (event.into(), "s".into());
    payload.as_object_mut().unwrap().entry("cwd").or_insert("/repo".into());
    parse(host, payload.to_string().as_bytes()).unwrap()
}

fn action(call: HookCall) -> Action {
    let (Moment::Before { mut actions, .. } | Moment::After { mut actions, .. }) = call.moment else {
        panic!("no tool call: {call:?}")
    };
    assert_eq!(actions.len(), 1);
    actions.remove(0)
}

fn answer(host: Host, call: &HookCall, say: Say) -> Value {
    serde_json::from_str(&reply(host, call, &Reply { say: Some(say), notice: None })).unwrap_or_default()
}

#[test]
fn every_host_has_a_sample_that_takes_advice() {
    for host in Host::ALL {
        let call = parse(host, sample(host, "s", r"c:\proj", "Hello").as_bytes()).unwrap();
        assert!(format!("{:?}", call.moment).contains("\"Hello\""), "{host}");
        assert_eq!((call.cwd.as_str(), call.thread.session.as_str()), ("C:/proj", "s"));
        assert!(answer(host, &call, Say::Advice("Mind".into())).to_string().contains("Mind"));
        assert_eq!(reply(host, &call, &Reply::default()), "");
    }
}

#[test]
fn what_the_user_did_not_type_is_no_prompt() {
    for (host, event, payload) in [
        (Host::Claude, "UserPromptSubmit", json!({ "prompt": "<task-notification>\n<task-id>1</task-id>" })),
        (Host::Gemini, "BeforeAgent", json!({ "prompt": "<backseat>\nStill open\n</backseat>" })),
        (Host::Codex, "UserPromptSubmit", json!({ "prompt": "A brief", "agent_id": "child" })),
        (Host::Pi, "before_agent_start", json!({ "event": {} })),
        (Host::OpenCode, "chat.message", json!({ "output": { "parts": [{ "text": "Go on", "synthetic": true }] } })),
    ] {
        assert_eq!(call(host, event, payload).moment, Moment::Prompt { text: None }, "{host}");
    }
}

#[test]
fn half_a_surrogate_pair_costs_only_itself() {
    let payload = br#"{"hook_event_name":"UserPromptSubmit","cwd":"/r","prompt":"a\ud83d"}"#;
    assert_eq!(parse(Host::Claude, payload).unwrap().moment, Moment::Prompt { text: Some("a\u{fffd}".into()) });
}

#[test]
fn what_is_no_call_is_an_error() {
    for payload in ["", "{", "[]", "7", r#"{"hook_event_name":7}"#] {
        assert!(parse(Host::Claude, payload.as_bytes()).is_err(), "{payload}");
    }
}

#[test]
fn a_failed_command_has_output_and_a_failed_edit_only_ends() {
    let failed = json!({ "tool_name": "Bash", "tool_input": { "command": "t" }, "error": "Exit code 3\n1 failed" });
    let failed = call(Host::Claude, "PostToolUseFailure", failed);
    assert_eq!(
        answer(Host::Claude, &failed, Say::Advice("x".into()))["hookSpecificOutput"]["hookEventName"],
        failed.event
    );
    let Action::Ran { result, .. } = action(failed) else { panic!("no command") };
    assert_eq!((result.output.as_deref(), result.exit_code), (Some("1 failed"), Some(3)));

    let input = json!({ "file_path": "a", "old_string": "x", "new_string": "y" });
    let edit = json!({ "tool_name": "replace", "tool_input": input, "tool_response": { "error": { "type": "no" } } });
    assert!(matches!(action(call(Host::Gemini, "AfterTool", edit)), Action::Ended { outcome: Outcome::Failed, .. }));
}

#[test]
fn a_notebook_edit_is_a_write_of_the_whole_file() {
    let response = json!({ "original_file": "old", "updated_file": "new" });
    let edit =
        json!({ "tool_name": "NotebookEdit", "tool_input": { "notebook_path": "n" }, "tool_response": response });
    let Action::Change(changes) = action(call(Host::Claude, "PostToolUse", edit)) else { panic!("no change") };
    assert_eq!(
        (&changes[0].before, &changes[0].effect),
        (&Before::Content("old".into()), &Effect::Write("new".into()))
    );
}

#[test]
fn a_call_without_an_id_has_the_same_one_before_and_after() {
    let id = |event, command| {
        let input = json!({ "command": command, "dir_path": "sub" });
        let call = call(Host::Gemini, event, json!({ "tool_name": "run_shell_command", "tool_input": input }));
        assert_eq!([&call.cwd, &call.session_folder], ["/repo/sub", "/repo"]);
        let (Moment::Before { id, .. } | Moment::After { id, .. }) = call.moment else { panic!("no tool call") };
        id
    };
    assert_eq!(id("BeforeTool", "ls"), id("AfterTool", "ls"));
    assert_ne!(id("BeforeTool", "ls"), id("BeforeTool", "pwd"));
}

#[test]
fn an_mcp_server_keeps_its_underscores() {
    let context = json!({ "server_name": "my_db", "tool_name": "run_sql" });
    let opencode =
        json!({ "servers": ["my", "my_db"], "input": { "tool": "my_db_run_sql" }, "output": { "args": {} } });
    for call in [
        call(Host::Claude, "PreToolUse", json!({ "tool_name": "mcp__my_db__run_sql", "tool_input": {} })),
        call(
            Host::Gemini,
            "BeforeTool",
            json!({ "tool_name": "mcp_my_db_run_sql", "tool_input": {}, "mcp_context": context }),
        ),
        call(Host::Pi, "tool_call", json!({ "event": { "toolName": "mcp__my_db__run_sql", "input": {} } })),
        call(Host::OpenCode, "tool.execute.before", opencode),
    ] {
        assert_eq!(action(call), Action::Tool { server: "my_db".into(), tool: "run_sql".into(), input: Map::new() });
    }
}

#[test]
fn only_a_real_compaction_counts() {
    assert_eq!(call(Host::Gemini, "PreCompress", json!({ "trigger": "auto" })).moment, Moment::Other);
    assert_eq!(call(Host::Codex, "SessionStart", json!({ "source": "resume" })).moment, Moment::Start);
    for call in [
        call(Host::Gemini, "PreCompress", json!({ "trigger": "manual" })),
        call(Host::Codex, "SessionStart", json!({ "source": "compact" })),
        call(Host::Claude, "PostCompact", json!({})),
    ] {
        assert_eq!(call.moment, Moment::Compacted);
        let all = Reply { say: Some(Say::Advice("a".into())), notice: Some("n".into()) };
        assert_eq!(reply(Host::Claude, &call, &all), "");
    }
}

#[test]
fn each_host_is_answered_in_the_way_that_it_heeds() {
    let before = |host, event, tool| call(host, event, json!({ "tool_name": tool, "tool_input": { "command": "ls" } }));
    let (codex, gemini) =
        (before(Host::Codex, "PreToolUse", "Bash"), before(Host::Gemini, "BeforeTool", "run_shell_command"));
    let denial =
        json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "no" });
    let block = json!({ "decision": "block", "reason": "no" });
    assert_eq!(answer(Host::Codex, &codex, Say::Deny("no".into())), json!({ "hookSpecificOutput": denial }));
    assert_eq!(answer(Host::Gemini, &gemini, Say::Deny("no".into())), block);
    assert_eq!(answer(Host::Gemini, &gemini, Say::Advice("unheard".into())), Value::Null);

    let stop = call(Host::Claude, "Stop", json!({ "stop_hook_active": true }));
    assert_eq!(stop.moment, Moment::Stop { again: true });
    assert_eq!(answer(Host::Claude, &stop, Say::Hold("no".into())), block);
    // Advice at a stop would make Claude Code go on.
    assert_eq!(answer(Host::Claude, &stop, Say::Advice("no".into())), Value::Null);
}

fn changes(call: HookCall) -> Vec<(String, Effect)> {
    let Action::Change(changes) = action(call) else { panic!("no change") };
    changes.into_iter().map(|change| (change.path, change.effect)).collect()
}

#[test]
fn byte_order_marks_change_nothing() {
    let payload = sample(Host::Claude, "s", "/repo", "Hello");
    let marked = format!("\u{feff}\u{feff}\u{feff}{payload}");
    assert_eq!(parse(Host::Claude, marked.as_bytes()).unwrap(), parse(Host::Claude, payload.as_bytes()).unwrap());
}

#[test]
fn a_stop_has_the_final_message_and_a_prompt_its_speaker() {
    for (host, event) in [(Host::Claude, "Stop"), (Host::Pi, "agent_end"), (Host::OpenCode, "session.idle")] {
        assert_eq!(call(host, event, json!({ "last_assistant_message": "Done." })).message, "Done.");
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, r#"{"id":"1","type":"gemini","content":"Done."}"#).unwrap();
    let message =
        |all| call(Host::Gemini, "AfterAgent", json!({ "transcript_path": file.path(), "prompt_response": all }));
    assert_eq!([message("Looking.\nDone.").message, message("Later.").message], ["Done.", "Later."]);
    let teammate = call(Host::Claude, "UserPromptSubmit", json!({ "prompt": "<teammate-message>Hi" }));
    assert_eq!(teammate.speaker, Speaker::Agent);
}

#[test]
fn a_read_can_be_put_to_the_user_where_the_host_can_ask() {
    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": ".env" } });
    let ask = || Say::Ask { question: "May it?".into(), advice: None };
    let reply = answer(Host::Claude, &call(Host::Claude, "PreToolUse", read), ask());
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "ask");
    for can_ask in [false, true] {
        let read = json!({ "can_ask": can_ask, "event": { "toolName": "read", "input": { "path": ".env" } } });
        assert_eq!(answer(Host::Pi, &call(Host::Pi, "tool_call", read), ask())["ask"].is_string(), can_ask);
    }
    let command = json!({ "tool_name": "Bash", "tool_input": { "command": "ls" } });
    assert!(!call(Host::Codex, "PreToolUse", command).accepts.ask);
}

#[test]
fn a_patch_is_read_as_its_host_reads_it() {
    let patch = |stray| format!("*** Begin Patch\n{stray}\n*** Add File: a\n+x\n*** End Patch");
    let codex = |stray| json!({ "tool_name": "apply_patch", "tool_input": { "command": patch(stray) } });
    let written = [("a".to_owned(), Effect::Write("x\n".into()))];
    assert_eq!(changes(call(Host::Codex, "PreToolUse", codex("*** Environment ID: x"))), written);
    assert_eq!(changes(call(Host::Codex, "PostToolUse", codex("*** Novelty"))), [("a".to_owned(), Effect::Unknown)]);
    let text = patch("Here it is:").replace("+x", "+x\nunsigned\n*** Note\n+passed over");
    let opencode = json!({ "input": { "tool": "apply_patch" }, "output": { "args": { "patchText": text } } });
    assert_eq!(changes(call(Host::OpenCode, "tool.execute.before", opencode)), written);
}

#[test]
fn a_notebook_edit_is_foreseen() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, r#"{"cells":[{"id":"a","source":"old"}]}"#).unwrap();
    let input = json!({ "notebook_path": file.path(), "cell_id": "a", "new_source": "new" });
    let edit = call(Host::Claude, "PreToolUse", json!({ "tool_name": "NotebookEdit", "tool_input": input }));
    let expected = "{\n \"cells\": [\n  {\n   \"id\": \"a\",\n   \"source\": \"new\"\n  }\n ]\n}";
    assert_eq!(changes(edit)[0].1, Effect::Write(expected.into()));
}

#[test]
fn gemini_edits_the_file_that_it_finds_and_gets_advice_that_it_does_not_escape() {
    let folder = tempfile::tempdir().unwrap();
    let real = folder.path().join("src/deep/c.js");
    std::fs::create_dir_all(real.parent().unwrap()).unwrap();
    std::fs::write(&real, "x").unwrap();
    let input = json!({ "file_path": "c.js", "old_string": "x", "new_string": "y" });
    let response = json!({ "returnDisplay": { "filePath": real } });
    let edit = json!({ "cwd": folder.path(), "tool_name": "replace", "tool_input": input, "tool_response": response });
    for event in ["BeforeTool", "AfterTool"] {
        assert_eq!(std::path::Path::new(&changes(call(Host::Gemini, event, edit.clone()))[0].0), real);
    }
    let reply = answer(Host::Gemini, &call(Host::Gemini, "AfterTool", edit), Say::Advice("Vec<T>".into()));
    assert_eq!(reply["hookSpecificOutput"]["additionalContext"], "Vec＜T＞");
}

#[test]
fn another_agent_that_calls_claudes_hook_is_answered_in_its_own_dialect() {
    let advice = || Say::Advice("Mind".into());
    let write = json!({ "timestamp": "t", "tool_name": "Write", "tool_input": { "path": "a", "file_text": "x" } });
    let (borrowed, own) = (call(Host::Claude, "PostToolUse", write.clone()), call(Host::Copilot, "PostToolUse", write));
    assert_eq!(answer(Host::Claude, &borrowed, advice())["additionalContext"], "Mind");
    assert_eq!(borrowed, own);
    assert_eq!(changes(own), [("a".to_owned(), Effect::Write("x".into()))]);

    let create =
        json!({ "timestamp": "t", "tool_name": "create_file", "tool_input": { "filePath": "a", "content": "x" } });
    assert_eq!(changes(call(Host::Claude, "PreToolUse", create))[0].0, "a");
    let stop = call(Host::Claude, "Stop", json!({ "timestamp": "t" }));
    assert_eq!(answer(Host::Claude, &stop, Say::Hold("no".into()))["hookSpecificOutput"]["decision"], "block");

    let shell = json!({ "conversation_id": "c", "cwd": "", "workspace_roots": ["/c:/proj"], "tool_name": "Shell",
        "tool_input": { "command": "make" }, "tool_output": r#"{"exitCode":2,"stdout":"bad"}"# });
    let before = call(Host::Claude, "preToolUse", shell.clone());
    assert_eq!((before.thread.host, before.cwd.as_str(), before.thread.session.as_str()), ("cursor", "C:/proj", "c"));
    assert_eq!(answer(Host::Claude, &before, Say::Deny("no".into()))["permission"], "deny");
    let after = call(Host::Cursor, "postToolUse", shell);
    assert_eq!(answer(Host::Cursor, &after, advice()), json!({ "additional_context": "Mind" }));
    assert!(matches!(action(after), Action::Ran { result, .. } if result.exit_code == Some(2)));
}
