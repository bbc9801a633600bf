use backseat_model::history::Outcome;
use backseat_model::{Action, Before, Effect};
use serde_json::{Value, json};

use super::*;

fn call(host: Host, event: &str, mut payload: Value) -> Call {
    (payload["hook_event_name"], payload["session_id"]) = (event.into(), "s".into());
    payload.as_object_mut().unwrap().entry("cwd").or_insert("/repo".into());
    parse(host, payload.to_string().as_bytes()).unwrap()
}

fn action(call: Call) -> Action {
    let (Moment::Before { mut actions, .. } | Moment::After { mut actions, .. }) = call.moment else {
        panic!("no tool call: {call:?}")
    };
    assert_eq!(actions.len(), 1);
    actions.remove(0)
}

fn answer(host: Host, call: &Call, say: Say) -> Value {
    serde_json::from_str(&reply(host, call, &Reply { say: Some(say), notice: None })).unwrap_or_default()
}

#[test]
fn every_host_has_a_prompt_that_takes_advice() {
    for host in Host::ALL {
        let call = parse(host, sample(host, "s", r"c:\proj", "Hello").as_bytes()).unwrap();
        assert_eq!(call.moment, Moment::Prompt { text: Some("Hello".into()) });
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
