//! What the model is sent: after a resume, a failure, a change of model, odd calls and a full context.

use std::fs;

use serde_json::json;

use super::{command, events, list, run, session_file, shell, write};
use crate::model_server::{ModelServer, Step, Wire, call, fail, say};
use crate::support::{Run, Sandbox};

fn read(path: &str) -> Step {
    call("read_file", &json!({ "path": path }))
}

fn overflow() -> Step {
    fail(400, "invalid_request_error", "prompt is too long")
}

#[test]
fn a_bare_resume_takes_this_folders_latest_session() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, vec![say("Noted."); 5]));
    let first = run(&sandbox, &server, &["--message", "apple", "--format", "json"]).exits(0);
    #[cfg(unix)]
    assert_eq!(
        session_file(&sandbox).ancestors().take(2).map(crate::support::mode).collect::<Vec<_>>(),
        [0o600, 0o700]
    );
    run(&sandbox, &server, &["--message", "banana"]).exits(0);
    run(&sandbox, &server, &["--message", "cherry", "--workdir", "~"]).exits(0);
    let fruits = || ["apple", "banana", "cherry"].map(|fruit| server.last().mentions(fruit));
    run(&sandbox, &server, &["--resume", "--message", "which?"]).exits(0);
    assert_eq!(fruits(), [false, true, false]);
    let id = events(&first, "turn_started")[0]["session"].as_str().unwrap().to_owned();
    run(&sandbox, &server, &["--resume", &id, "--message", "which?"]).exits(0);
    assert_eq!(fruits(), [true, false, false]);
}

#[test]
fn an_old_session_is_kept() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, vec![say("Noted."); 2]));
    run(&sandbox, &server, &["--message", "apple"]).exits(0);
    let old = session_file(&sandbox);
    fs::File::open(&old).unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    run(&sandbox, &server, &["--message", "banana"]).exits(0);
    assert!(sandbox.read(old).contains("apple"));
}

#[test]
fn a_damaged_session_goes_on() {
    for wire in Wire::ALL {
        let script = [list(), write("a", "x"), say("Done."), say("Back."), say("Again.")];
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, script));
        run(&sandbox, &server, &["--message", "go", "--yolo"]).exits(0);
        // The first call is lost, so its result is an orphan. The second's result was cut by a crash.
        let text = sandbox.read(session_file(&sandbox));
        let lines: Vec<_> = text.lines().collect();
        let kept = ["\u{feff}", lines[0], lines[1], "", "damage", lines[3], lines[4], &lines[5][..30]];
        fs::write(session_file(&sandbox), kept[0].to_owned() + &kept[1..].join("\r\n")).unwrap();
        for _ in 0..2 {
            let resumed = run(&sandbox, &server, &["--message", "again", "--resume"]).exits(0);
            assert!(resumed.stderr.contains("1 of its lines could not be read"), "{resumed:?}");
            assert!(matches!(server.last().results()[..], [only] if only.contains("may or may not have run")));
        }
    }
}

#[test]
fn a_session_from_a_later_version_is_left_alone() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [say("Done.")]));
    run(&sandbox, &server, &["--message", "go"]).exits(0);
    let later = sandbox.read(session_file(&sandbox)).replace(r#""version":1"#, r#""version":2"#);
    fs::write(session_file(&sandbox), &later).unwrap();
    assert!(run(&sandbox, &server, &["--message", "go", "--resume"]).exits(1).stderr.contains("this version"));
    assert_eq!(sandbox.read(session_file(&sandbox)), later);
}

#[test]
fn a_failed_turn_is_rolled_out() {
    let script = [say("One."), list(), fail(400, "invalid_request_error", "no"), say("Three.")];
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::Anthropic, script));
    run(&sandbox, &server, &["--message", "apple"]).exits(0);
    run(&sandbox, &server, &["--message", "banana", "--resume"]).exits(1);
    run(&sandbox, &server, &["--message", "cherry", "--resume"]).exits(0);
    let request = server.last();
    assert!(request.mentions("apple") && !request.mentions("banana") && request.results().is_empty());
}

#[test]
fn thinking_goes_back_only_to_its_own_model() {
    for wire in Wire::ALL {
        let script = [list().thinking("Pondering."), say("Done."), say("Other.")];
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, script));
        run(&sandbox, &server, &["--message", "go", "--model", "one"]).exits(0);
        assert!(server.last().mentions("Pondering."));
        run(&sandbox, &server, &["--message", "go", "--model", "two", "--resume"]).exits(0);
        assert!(!server.last().mentions("Pondering."));
    }
}

#[test]
fn odd_calls_get_errors_and_leave_a_valid_history() {
    for wire in Wire::ALL {
        let mut odd = call("files.read", &json!({})).and_call("", &json!({})).and_call("goal_done", &json!({}));
        odd.calls.extend([("read_file".into(), "{not json".into()), ("list_dir".into(), String::new())]);
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, [odd, Step::default(), say("Here.")]));
        let first = run(&sandbox, &server, &["--message", "go", "--format", "json"]).exits(0);
        let finished = events(&first, "tool_call_finished");
        assert_eq!(
            finished.iter().map(|event| &event["is_error"]).collect::<Vec<_>>(),
            [true, true, true, true, false]
        );
        assert_eq!(finished[0]["name"], "files.read");
        assert!(server.last().mentions(r#""name":"files__read""#));
        run(&sandbox, &server, &["--message", "Hello?", "--resume"]).exits(0);
    }
}

#[test]
fn cache_breakpoints_sit_on_the_system_prompt_and_the_latest_messages() {
    let server = ModelServer::start(Wire::Anthropic, [list(), list(), list(), say("Done.")]);
    run(&Sandbox::bare(), &server, &["--message", "go"]).exits(0);
    let body = server.last().body;
    assert_eq!(body["system"][0]["cache_control"], json!({ "type": "ephemeral" }));
    assert_eq!(body["system"], server.requests()[0].body["system"]);
    let marked = |at: &usize| body["messages"][at]["content"][0]["cache_control"].is_object();
    assert_eq!((0..7).filter(marked).collect::<Vec<_>>(), [4, 6]);
}

#[test]
fn a_long_log_keeps_its_head_and_tail() {
    let server = ModelServer::start(Wire::OpenAi, [shell("echo first; seq 100000; echo last"), say("Done.")]);
    let sandbox = Sandbox::bare();
    let mut command = command(&sandbox, &server, &["--message", "go", "--yolo", "--allow", "sh"]);
    Run::of(command.env("TMPDIR", &sandbox.root), "").exits(0);
    let log = server.last().results()[0].to_owned();
    assert!(log.len() < 70_000 && ["first", "omitted", "last"].iter().all(|word| log.contains(word)));
}

#[test]
fn a_result_larger_than_the_context_is_replaced() {
    for is_known in [true, false] {
        let script = [Some(read("big")), (!is_known).then(overflow), Some(say("Done."))];
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, script.into_iter().flatten()));
        sandbox.write("big", "a long line of the big file\n".repeat(1500));
        sandbox.user_config(if is_known { "[agent]\ncontext_window = 8000" } else { "" });
        run(&sandbox, &server, &["--message", "go"]).exits(0);
        assert!(server.last().results()[0].contains("Narrow the call") && !server.last().mentions("long line"));
    }
}

#[test]
fn an_overflow_compacts_and_is_tried_again_once() {
    for wire in Wire::ALL {
        let script =
            [read("old"), list(), overflow(), say("The gist."), say("Done."), overflow(), say("Gist."), overflow()];
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, script));
        sandbox.write("old", "ancient text\n".repeat(500));
        let first = run(&sandbox, &server, &["--message", "the task"]).exits(0);
        assert!(server.requests()[3].mentions("ancient text") && !first.stdout.contains("gist"));
        run(&sandbox, &server, &["--message", "more", "--resume"]).exits(1);
        for request in &server.requests()[4..=5] {
            assert!(request.mentions("The gist.") && request.mentions("the task") && !request.mentions("ancient"));
            assert_eq!(request.results().len(), 1);
        }
        assert_eq!(server.requests().len(), 8);
    }
}

#[test]
fn a_context_that_is_nearly_full_is_compacted_beforehand() {
    let nearly_full = Step { input_tokens: 7500, ..list() };
    let script = [read("old"), nearly_full, fail(400, "invalid_request_error", "no summary"), say("Done.")];
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::Anthropic, script));
    sandbox.write("old", "ancient text\n".repeat(1000));
    sandbox.user_config("[agent]\ncontext_window = 8000");
    let run = run(&sandbox, &server, &["--message", "the task", "--format", "json"]).exits(0);
    assert_eq!(events(&run, "llm_call_started")[2]["purpose"], "compaction");
    assert!(server.last().mentions("bytes omitted") && server.last().results().len() == 1);
}
