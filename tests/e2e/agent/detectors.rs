//! The board inside the loop, and `lint` of the session afterwards.

use serde_json::json;

use super::{events, run, shell, write};
use crate::hook::secrets::{QUOTES, secrets};
use crate::model_server::{ModelServer, Step, Wire, call, say};
use crate::support::Sandbox;

const NO_ANY: &str = "onWrite({ detect: ({ written }) => written.filter(({ text }) => text.includes(': any')) });";
const BAD: &str = "const a = 1;\nlet b: any;\n";

fn project(level: &str) -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.principle("no-any", NO_ANY);
    sandbox.write(".backseat/config.toml", format!("builtin = false\n[levels]\nno-any = '{level}'"));
    sandbox
}

fn fix() -> Step {
    call("edit_file", &json!({ "path": "a.ts", "old_string": ": any", "new_string": ": number" }))
}

/// Each finding's host, path, line and status.
fn lint(sandbox: &Sandbox, code: i32) -> Vec<String> {
    let findings = sandbox.run(&["lint", "--format", "jsonl"]).exits(code).json_lines();
    findings
        .iter()
        .map(|f| format!("{} {} {} {}", f["host"], f["path"], f["line"], f["status"]).replace('"', ""))
        .collect()
}

fn advice_leads_to_a_fix_that_lint_sees(engine: &str) {
    for wire in Wire::ALL {
        let (sandbox, server) =
            (project("advise"), ModelServer::start(wire, [write("a.ts", BAD), fix(), say("Done.")]));
        let args = ["--message", "go", "--yolo", "--format", "json", "--engine", engine];
        let run = run(&sandbox, &server, &args).exits(0);
        let result = server.requests()[1].results()[0].to_owned();
        assert!(result.starts_with("wrote 25 bytes to a.ts\n\n<backseat>") && result.contains("full advice of no-any"));
        assert!(!server.last().results()[1].contains("<backseat>"));
        assert_eq!((&events(&run, "advice")[0]["principles"], run.stderr.as_str()), (&json!(["no-any"]), ""));
        assert_eq!(lint(&sandbox, 0), ["backseat a.ts 2 fixed"]);
    }
}

#[test]
fn advice_leads_to_a_fix_on_quickjs() {
    advice_leads_to_a_fix_that_lint_sees("quickjs");
}

#[test]
#[cfg(feature = "v8")]
#[ignore = "needs V8"]
fn advice_leads_to_a_fix_on_v8() {
    advice_leads_to_a_fix_that_lint_sees("v8");
}

#[test]
fn a_planted_secret_is_in_no_advice() {
    for secret in secrets() {
        let sandbox = Sandbox::new();
        sandbox.user_config("");
        sandbox.session_principle("quotes", &QUOTES.replace(", onStop]", "]"));
        let source = format!("const password = \"{secret}\";\nlogin(`{secret}`);\n");
        let script = [write("app.js", &source), shell(&format!("echo sent {secret}")), say("Done.")];
        let server = ModelServer::start(Wire::OpenAi, script);
        run(&sandbox, &server, &["--message", "go", "--yolo", "--allow", "sh"]).exits(0);
        let request = server.last();
        assert_eq!(request.results().len(), 2);
        for result in request.results() {
            let advice = result.split_once("<backseat").unwrap_or_else(|| panic!("no advice in {result}")).1;
            assert!(advice.contains("[masked]") && !advice.contains(&secret), "{advice}");
        }
    }
}

#[test]
fn a_commands_changes_are_seen_live_and_by_lint() {
    let script = [shell("sh spoil.sh"), say("Done."), shell("sh mend.sh"), say("Mended.")];
    let (sandbox, server) = (project("advise"), ModelServer::start(Wire::OpenAi, script));
    sandbox.write("a.ts", "const a = 1;\nlet old: any;\n");
    sandbox.write("spoil.sh", "echo 'let b: any;' >> a.ts; echo TOKEN=hunter2 > .env");
    sandbox.write("mend.sh", "head -n 2 a.ts > b; cat b > a.ts; rm b");
    run(&sandbox, &server, &["--message", "go", "--yolo", "--allow", "sh"]).exits(0);
    let result = server.last().results()[0].to_owned();
    assert!(result.contains("let b: any;") && !result.contains("let old"), "{result}");
    assert_eq!(lint(&sandbox, 1), ["backseat a.ts 3 open"]);
    run(&sandbox, &server, &["--message", "mend", "--yolo", "--allow", "sh", "--resume"]).exits(0);
    assert_eq!(lint(&sandbox, 0), ["backseat a.ts 3 fixed"]);
    assert!(!sandbox.read(super::session_file(&sandbox)).contains("hunter2"));
}

#[test]
fn deny_is_an_ordinary_tool_error_in_any_mode() {
    for mode in ["open", "ask-writes"] {
        let script = [write("a.ts", BAD), shell("touch forbidden"), say("Sorry.")];
        let (sandbox, server) = (project("deny"), ModelServer::start(Wire::Anthropic, script));
        sandbox.principle("no-touch", "onCommand({ detect: ({ text }) => (text.startsWith('touch ') ? [{}] : []) });");
        sandbox.user_config("[levels]\nno-touch = 'deny'");
        let args = ["--message", "go", "--sandbox", mode, "--allow", "sh", "--format", "json"];
        let run = run(&sandbox, &server, &args).exits(0);
        assert!(events(&run, "policy_decision").iter().all(|event| event["by"] == "detector"));
        let request = server.last();
        assert!(
            request.results()[0].contains("advice of no-any") && request.results()[1].contains("advice of no-touch")
        );
        assert_eq!(request.body["messages"][2]["content"][0]["is_error"], true);
        assert!(!sandbox.project.join("a.ts").exists() && !sandbox.project.join("forbidden").exists());
    }
}

#[test]
fn insist_holds_the_turn_open_once() {
    let script = [write("a.ts", BAD), say("Done."), say("No."), say("Still no.")];
    let (sandbox, server) = (project("insist"), ModelServer::start(Wire::OpenAi, script));
    run(&sandbox, &server, &["--message", "go", "--yolo"]).exits(0);
    let held = server.requests()[2].body["messages"][5].clone();
    assert!(held["role"] == "user" && held["content"].as_str().unwrap().contains("let b: any;"), "{held}");
    run(&sandbox, &server, &["--message", "well?", "--resume"]).exits(0);
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn insist_lets_a_fixed_finding_go() {
    let server = ModelServer::start(Wire::OpenAi, [write("a.ts", BAD), fix(), say("Done.")]);
    run(&project("insist"), &server, &["--message", "go", "--yolo"]).exits(0);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_prompt_gets_advice_or_is_blocked() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [say("Done.")]));
    let detector = "onPrompt({ detect: ({ text }) => (text.includes('hurry') ? [{}] : []) });";
    sandbox.principle("no-hurry", detector);
    // Here `deny` is about commands, so it leaves the user free to talk of them.
    sandbox.principle("no-haste", &format!("{detector} onCommand({{ detect: () => [] }});"));
    sandbox.user_config("[levels]\nno-haste = 'deny'");
    run(&sandbox, &server, &["--message", "hurry up"]).exits(0);
    assert!(server.last().mentions("advice of no-hurry"));
    sandbox.user_config("[levels]\nno-hurry = 'deny'");
    for _ in 0..2 {
        let blocked = run(&sandbox, &server, &["--goal", "hurry up", "--resume"]).exits(3);
        assert!(blocked.stderr.contains("blocked by no-hurry\n"), "{blocked:?}");
    }
}
