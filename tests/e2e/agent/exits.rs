//! Each exit code, and each pair of them that can meet. Those with a signal are in `signals`.

use serde_json::{Value, json};

use super::{events, list, run, write};
use crate::model_server::{Finish, ModelServer, Step, Wire, call, fail, say};
use crate::support::Sandbox;

/// Checks the exit code, the last line and the number of requests, with both providers.
#[track_caller]
fn check(args: &[&str], script: &[Step], code: i32, stop_reason: Option<&str>) -> Value {
    let results = Wire::ALL.map(|wire| {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, script.to_vec()));
        let run = run(&sandbox, &server, &[args, &["--format", "json"]].concat()).exits(code);
        let result = run.json_lines().pop().unwrap();
        assert_eq!((&result["type"], &result["exit_code"]), (&json!("oneshot_result"), &json!(code)));
        assert_eq!((result["stop_reason"].as_str(), result["error"].is_string()), (stop_reason, code == 1));
        assert_eq!(server.requests().len(), script.len());
        assert!(code == 0 || !run.stderr.is_empty());
        result
    });
    assert!(results.iter().all(|result| *result == results[0]), "{results:?}");
    results[0].clone()
}

/// The ways for the second request of a run with a cap of two to end it, from the highest priority down.
fn endings() -> [(Step, i32, Option<&'static str>); 4] {
    [
        (fail(400, "invalid_request_error", "no"), 1, None),
        (say("I will not.").finish(Finish::Refusal), 3, Some("Refusal")),
        (say("And th").finish(Finish::MaxTokens), 2, Some("MaxTokens")),
        (list(), 7, Some("MaxTurnRequests")),
    ]
}

#[test]
fn a_normal_end_is_0() {
    let result = check(&["--message", "go"], &[list(), say("Done.")], 0, Some("EndTurn"));
    let expected =
        json!({ "type": "oneshot_result", "stop_reason": "EndTurn", "error": null, "denied": false, "exit_code": 0 });
    assert_eq!(result, expected);
}

#[test]
fn an_error_a_refusal_and_the_token_limit_each_beat_a_spent_cap() {
    for (ending, code, reason) in endings() {
        check(&["--message", "go", "--max-requests", "2"], &[list(), ending], code, reason);
    }
}

#[test]
fn they_all_beat_a_denial_and_an_unmet_goal() {
    for (ending, code, reason) in endings() {
        let args = ["--goal", "go", "--max-turns", "0", "--max-requests", "2"];
        assert_eq!(check(&args, &[write("a", "x"), ending], code, reason)["denied"], true);
    }
}

#[test]
fn only_a_spent_cap_lets_a_goal_go_on() {
    for (ending, code, reason) in &endings()[..3] {
        check(&["--goal", "go", "--max-requests", "1"], &[list(), ending.clone()], *code, *reason);
    }
    check(&["--message", "go"], &[Step::default().finish(Finish::Refusal)], 3, Some("Refusal"));
}

#[test]
fn a_denial_is_4_and_beats_an_unmet_goal() {
    check(&["--message", "go"], &[write("a", "x"), say("I could not.")], 4, Some("EndTurn"));
    check(&["--goal", "go", "--max-turns", "1"], &[write("a", "x"), say("No."), say("No.")], 4, Some("EndTurn"));
}

#[test]
fn an_unmet_goal_is_6_after_three_reminders() {
    check(&["--goal", "go"], &vec![say("Later."); 4], 6, Some("EndTurn"));
}

#[test]
fn a_goal_goes_on_past_the_cap_on_a_fresh_budget() {
    let script = [list(), list(), call("goal_done", &json!({ "summary": "met" })), say("Done.")];
    check(&["--goal", "go", "--max-requests", "2", "--sandbox", "read-only"], &script, 0, Some("EndTurn"));
    check(&["--goal", "go", "--max-requests", "1", "--max-turns", "2"], &vec![list(); 3], 7, Some("MaxTurnRequests"));
}

#[test]
fn failed_attempts_count_towards_the_cap() {
    let script = [fail(429, "rate_limit_error", "wait").retry_after(0), list()];
    check(&["--message", "go", "--max-requests", "2"], &script, 7, Some("MaxTurnRequests"));
}

#[test]
fn each_mode_decides_what_runs() {
    let modes = [
        ("ask-writes", 4, [false, true]),
        ("read-only", 0, [false, true]),
        ("deny-all", 0, [true, true]),
        ("open", 0, [false, false]),
    ];
    for (mode, code, denied) in modes {
        let (sandbox, server) =
            (Sandbox::bare(), ModelServer::start(Wire::Anthropic, [list(), write("a", "x"), say("Done.")]));
        let run = run(&sandbox, &server, &["--message", "go", "--sandbox", mode]).exits(code);
        let request = server.last();
        assert_eq!(request.results().iter().map(|text| text.contains("denied")).collect::<Vec<_>>(), denied, "{mode}");
        assert_eq!(request.body["messages"][3]["content"][0]["name"], "write_file");
        assert_eq!(request.body["messages"][4]["content"][0]["is_error"], denied[1]);
        assert_eq!(sandbox.project.join("a").exists(), !denied[1]);
        assert_eq!(run.stderr.contains("warning: denied write_file"), denied[1]);
    }
}

#[test]
fn calls_in_a_response_that_was_cut_off_do_not_run() {
    for wire in Wire::ALL {
        let mut cut = write("a", "x").finish(Finish::MaxTokens);
        cut.calls.push(("write_file".into(), r#"{"path": "b", "cont"#.into()));
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, [cut, say("Again.")]));
        let first = run(&sandbox, &server, &["--message", "go", "--yolo", "--format", "json"]).exits(2);
        assert!(!sandbox.project.join("a").exists() && events(&first, "tool_call_progress").is_empty());
        run(&sandbox, &server, &["--message", "go on", "--resume"]).exits(0);
        assert!(server.last().results()[1].contains("cut off"));
    }
}

#[test]
fn bad_usage_is_1() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, []));
    let lines: [&[&str]; 7] = [
        &["--message", "a", "--goal", "b"],
        &["--message", "a", "--yolo", "--sandbox", "read-only"],
        &["--message", "a", "--format", "sarif"],
        &["--message", "a", "--max-requests", "0"],
        &["--message", "a", "--allow", "/bin/sh"],
        &["--message", "a", "--resume"],
        &["--message", " "],
    ];
    for args in lines {
        let run = run(&sandbox, &server, args).exits(1);
        assert!(run.stdout.is_empty() && run.stderr.starts_with("error: "), "{run:?}");
    }
}
