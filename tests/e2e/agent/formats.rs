//! What goes to stdout, what goes to stderr, and where the message comes from.

use std::process::Stdio;

use serde_json::json;

use super::{command, events, run, write};
use crate::model_server::{ModelServer, Step, Wire, say};
use crate::support::{Run, Sandbox};

fn script() -> [Step; 2] {
    let first = Step { text: "Writing.".into(), ..write("a.txt", "x") }.thinking("Let me see.");
    [first, say("Done \u{1b}[31mred.\n").thinking("Fine.")]
}

#[test]
fn text_has_a_line_for_each_segment_and_no_escapes() {
    for wire in Wire::ALL {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, script()));
        let mut command = command(&sandbox, &server, &["--message", "go", "--yolo"]);
        let run = Run::of(command.env("CLAUDECODE", "1").env("CLICOLOR_FORCE", "1"), "").exits(0);
        let expected = "[thinking] Let me see.\nWriting.\n[tool] write_file a.txt\n[thinking] Fine.\nDone ␛[31mred.\n";
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (expected, ""));
    }
}

#[test]
fn each_thought_block_has_its_prefix() {
    let server = ModelServer::start(Wire::Anthropic, [say("So.").thinking("One.").thinking("Two.")]);
    assert_eq!(run(&Sandbox::bare(), &server, &["--message", "go"]).stdout, "[thinking] One.\n[thinking] Two.\nSo.\n");
}

#[test]
fn json_has_a_line_for_each_event_in_order() {
    for wire in Wire::ALL {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, script()));
        let run = run(&sandbox, &server, &["--message", "go", "--yolo", "--format", "json", "--model", "m"]).exits(0);
        let mut types: Vec<_> =
            run.json_lines().iter().map(|event| event["type"].as_str().unwrap().to_owned()).collect();
        types.dedup();
        let request = "llm_call_started assistant_thought assistant_text llm_call_finished";
        let call = "tool_call_started policy_decision tool_call_progress tool_call_finished";
        let expected =
            format!("user_prompt_committed turn_started {request} {call} {request} turn_ended oneshot_result");
        assert_eq!(types.join(" "), expected);
        let usage =
            json!({ "input_tokens": 100, "output_tokens": 7, "cache_read_tokens": 90, "cache_write_tokens": 0 });
        let finished =
            json!({ "type": "llm_call_finished", "model": "m", "attempt": 1, "usage": usage, "error": null });
        assert_eq!(events(&run, "llm_call_finished")[0], finished);
        assert_eq!(events(&run, "tool_call_finished")[0]["metadata"]["bytes"], 1);
    }
}

#[test]
fn quiet_prints_only_diagnostics() {
    let run =
        run(&Sandbox::bare(), &ModelServer::start(Wire::OpenAi, script()), &["--message", "go", "--format", "quiet"]);
    assert_eq!((run.code, run.stdout.as_str()), (4, ""));
    assert!(run.stderr.contains("write_file"));
}

#[test]
fn the_message_may_come_from_stdin() {
    let mut lines: Vec<&[&str]> = vec![&["--message", "-"], &["--message", ""], &["--goal", "-", "--max-turns", "0"]];
    if cfg!(feature = "repl") {
        lines.push(&[]);
    }
    for args in lines {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [say("Yes.")]));
        let run = Run::of(&mut command(&sandbox, &server, args), "\u{feff}one\ntwo\r\n");
        assert_eq!(
            (run.stdout.as_str(), &server.last().body["messages"][1]["content"]),
            ("Yes.\n", &json!("one\ntwo"))
        );
    }
}

#[test]
fn a_message_may_look_like_a_flag_but_not_be_endless() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [say("Yes.")]));
    run(&sandbox, &server, &["--message", "- first item"]).exits(0);
    assert!(server.last().mentions("- first item"));
    let flood = Run::of(&mut command(&sandbox, &server, &["--message", "-"]), vec![b'y'; 17 << 20]).exits(1);
    assert!(flood.stderr.contains("over 16 MiB"));
}

#[test]
fn the_work_goes_on_when_the_reader_has_gone() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, script()));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = command(&sandbox, &server, &["--message", "go", "--yolo"]);
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr, sandbox.read("a.txt")), (Some(0), Vec::new(), "x".into()));
}

#[test]
#[cfg(not(feature = "repl"))]
fn a_build_without_the_repl_says_so() {
    let run = run(&Sandbox::bare(), &ModelServer::start(Wire::OpenAi, []), &["hello"]).exits(1);
    assert!(run.stderr.contains("no REPL"));
}
