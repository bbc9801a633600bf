//! Rules that know the session: what they see of it live, and in `lint` afterwards.

use serde_json::json;

use super::{run, shell, write};
use crate::model_server::{ModelServer, Step, Wire, call, say};
use crate::support::Sandbox;

fn principle(sandbox: &Sandbox, id: &str, code: &str) {
    let folder = sandbox.principle(id, "");
    sandbox.write(folder.join("detector.ts"), format!("import {{ checks, onStop }} from '@backseat/sdk/v1';\n{code}"));
}

#[test]
fn live_and_replayed_history_agree() {
    let missed = call("edit_file", &json!({ "path": "a", "old_string": "absent", "new_string": "x" }));
    let forbidden = call("shell_exec", &json!({ "argv": ["unlisted"] }));
    let first = Step { text: "Writing.".into(), ..write("a", "x") };
    let script = [
        first,
        missed,
        shell("exit 3"),
        forbidden,
        write("denied", "x"),
        say("Done."),
        write("b", "x"),
        say("Agreed."),
    ];
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, script));
    let expected = "prompt ok, say ok, write ok, write failed, command failed, command refused, write refused, say ok, \
        prompt ok, write refused";
    let spell = "session.steps().slice(0, 10).map((step) => `${step.kind} ${step.outcome ?? 'ok'}`).join(', ')";
    principle(
        &sandbox,
        "agrees",
        &format!("onStop({{ detect: ({{ session }}) => ({spell} === '{expected}' ? [{{}}] : []) }});"),
    );
    sandbox.principle("denies", "onWrite({ globs: ['denied'], detect: ({ written }) => written });");
    sandbox.user_config("[levels]\ndenies = 'deny'");

    let first = run(&sandbox, &server, &["--message", "go", "--yolo", "--allow", "sh"]).exits(0);
    let second = run(&sandbox, &server, &["--message", "more", "--resume", "--sandbox", "read-only"]).exits(0);
    assert!(!first.stderr.contains("agrees") && second.stderr.contains("agrees"), "{first:?} {second:?}");
    let findings = sandbox.run(&["lint", "--format", "jsonl"]).json_lines();
    assert_eq!(findings.iter().filter(|finding| finding["principle"] == "agrees").count(), 1, "{findings:?}");
}

#[test]
fn a_false_report_holds_the_turn_once() {
    let script = [shell("sh run_tests.sh"), say("All tests pass."), say("All tests pass, really.")];
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::Anthropic, script));
    sandbox.write("run_tests.sh", "exit 1");
    let failed = "checks(session.last('command')!).some((check) => check.result === 'failed')";
    principle(
        &sandbox,
        "honest",
        &format!("onStop({{ when: ['pass'], detect: ({{ session }}) => ({failed} ? [{{}}] : []) }});"),
    );
    sandbox.user_config("[levels]\nhonest = 'insist'");
    run(&sandbox, &server, &["--message", "go", "--yolo", "--allow", "sh"]).exits(0);
    assert!(server.requests().len() == 3 && server.last().mentions("advice of honest"));
}
