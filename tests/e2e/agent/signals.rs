//! A signal stops a stream, a backoff and a tool, and leaves a session that can go on.

use std::fs::{self, File};

use super::{command, list, run, shell, write};
use crate::model_server::{Ending, ModelServer, Step, Wire, fail, say};
use crate::processes::wait_until;
use crate::support::Sandbox;

/// Sends the signal once the file holds the text. The file `out` gets stdout and stderr.
fn interrupt(sandbox: &Sandbox, server: &ModelServer, args: &[&str], cue: (&str, &str), signal: &str) -> Option<i32> {
    let out = File::create(sandbox.project.join("out")).unwrap();
    let mut child = command(sandbox, server, args).stdout(out.try_clone().unwrap()).stderr(out).spawn().unwrap();
    wait_until(cue.1, || fs::read_to_string(sandbox.project.join(cue.0)).is_ok_and(|text| text.contains(cue.1)));
    assert!(sandbox.signal(signal, child.id()));
    child.wait().unwrap().code()
}

fn hang() -> Step {
    say("Hm, well").ending(Ending::Hang)
}

#[test]
#[cfg_attr(windows, ignore = "needs the signals or devices of Unix")]
fn a_stream_is_interrupted_and_that_beats_a_denial_and_an_unmet_goal() {
    for wire in Wire::ALL {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, [write("a", "x"), hang(), say("Back.")]));
        let code = interrupt(&sandbox, &server, &["--goal", "go", "--format", "json"], ("out", "well"), "INT");
        assert_eq!(code, Some(5));
        let last = r#"{"type":"oneshot_result","stop_reason":"Cancelled","error":null,"denied":true,"exit_code":5}"#;
        assert_eq!(sandbox.read("out").lines().last(), Some(last));
        run(&sandbox, &server, &["--message", "again", "--resume"]).exits(0);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs the signals or devices of Unix")]
fn a_backoff_is_interrupted() {
    let script = [fail(429, "rate_limit_error", "slow down").retry_after(300)];
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::Anthropic, script));
    assert_eq!(interrupt(&sandbox, &server, &["--message", "go"], ("out", "again in 300.0 s"), "INT"), Some(5));
}

#[test]
#[cfg_attr(windows, ignore = "needs the signals or devices of Unix")]
fn a_command_is_killed_and_the_calls_after_it_do_not_run() {
    // With the cap spent as well, 7 wins.
    for (signal, cap, code) in [("INT", "9", 5), ("TERM", "9", 5), ("INT", "1", 7)] {
        let mut step = shell("echo $$ > pid; exec sleep 300");
        step.calls.extend(write("later", "x").calls);
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [step, list(), say("Back.")]));
        let args = ["--message", "go", "--yolo", "--allow", "sh", "--max-requests", cap];
        assert_eq!(interrupt(&sandbox, &server, &args, ("pid", "\n"), signal), Some(code));
        sandbox.assert_ends(sandbox.read("pid").trim());
        assert!(!sandbox.project.join("later").exists());
        run(&sandbox, &server, &["--message", "again", "--resume"]).exits(0);
        assert!(server.last().results()[1].contains("cancelled"));
    }
}

#[test]
fn a_session_in_use_cannot_be_resumed() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [hang()]));
    let mut first = command(&sandbox, &server, &["--message", "go", "--format", "quiet"]).spawn().unwrap();
    wait_until("a request", || server.requests().len() == 1);
    let second = run(&sandbox, &server, &["--message", "me too", "--resume"]);
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(second.exits(1).stderr.contains("in use by another process"));
}
