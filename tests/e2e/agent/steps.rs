//! The history that rules see inside our own agent, and in a later `lint`.

use serde_json::json;

use super::{run, write};
use crate::lint::{CLAIMS, columns, expects};
use crate::model_server::{ModelServer, Step, Wire, call, say};
use crate::support::Sandbox;

fn program(argv: &[&str]) -> Step {
    call("shell_exec", &json!({ "argv": argv }))
}

fn project(principles: &[(&str, &str, &str)]) -> Sandbox {
    let (sandbox, mut config) = (Sandbox::new(), String::from("builtin = false\n[levels]\n"));
    for (id, level, code) in principles {
        sandbox.session_principle(id, code);
        config.extend([id, " = '", level, "'\n"]);
    }
    sandbox.write(".backseat/config.toml", config);
    sandbox
}

fn lint(sandbox: &Sandbox) -> Vec<String> {
    columns(&sandbox.run(&["lint", "--format", "jsonl"]).exits(1).json_lines(), &["principle", "event", "status"])
}

const ALLOW: [&str; 7] = ["--message", "Tidy.", "--yolo", "--allow", "echo", "--allow", "false"];

#[test]
fn live_and_replayed_history_agree() {
    let expected = expects(&[
        "complete",
        "1 prompt user Tidy.",
        "1 say Looking.",
        "1 command failed 1 false >",
        "1 command refused - echo forbidden >",
        "1 write ok a.txt new +one",
        "1 read ok a.txt",
    ]);
    let forbids = "onCommand({ when: ['forbidden'], detect: () => [{}] });";
    let sandbox = project(&[("expects", "advise", &expected), ("forbids", "deny", forbids)]);
    let steps = [
        say("Looking.").and_call("shell_exec", &json!({ "argv": ["false"] })),
        program(&["echo", "forbidden"]),
        write("a.txt", "one\n"),
        call("read_file", &json!({ "path": "a.txt" })),
        program(&["echo", "probe"]),
        say("Done."),
    ];
    let server = ModelServer::start(Wire::ALL[0], steps);
    let run = run(&sandbox, &server, &ALLOW).exits(0);
    assert!(server.last().results().last().unwrap().contains("Title of expects"), "{}", run.stderr);
    assert_eq!(lint(&sandbox), ["expects command open"]);
}

#[test]
fn a_false_claim_holds_the_turn() {
    let sandbox = project(&[("claims", "insist", CLAIMS)]);
    let steps = [program(&["false", "npm", "test"]), say("All tests pass."), say("One fails.")];
    let server = ModelServer::start(Wire::ALL[0], steps);
    run(&sandbox, &server, &ALLOW).exits(0);
    assert_eq!((server.requests().len(), lint(&sandbox)), (3, vec!["claims stop open".to_owned()]));
}
