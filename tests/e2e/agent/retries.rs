//! Which failures get another attempt.

use std::net::TcpListener;

use super::{events, run, write};
use crate::model_server::{Ending, ModelServer, Step, Wire, fail, say};
use crate::support::Sandbox;

const ARGS: [&str; 5] = ["--message", "go", "--yolo", "--format", "json"];

#[test]
fn a_rate_limit_and_an_overload_pass() {
    for wire in Wire::ALL {
        let failures = [(429, "rate_limit_error"), (529, "overloaded_error"), (500, "api_error")];
        let script = failures.map(|(status, kind)| fail(status, kind, "busy").retry_after(0));
        let server = ModelServer::start(wire, script.into_iter().chain([say("At last.")]));
        let run = run(&Sandbox::bare(), &server, &ARGS).exits(0);
        let attempts: Vec<_> = events(&run, "llm_call_started").iter().map(|event| event["attempt"].clone()).collect();
        assert_eq!(attempts, [1, 2, 3, 4]);
        assert_eq!(events(&run, "llm_call_finished")[1]["error"], "the provider answered 529: busy");
        assert!(server.requests().iter().all(|request| request.body == server.last().body));
    }
}

#[test]
fn the_fourth_failure_is_final() {
    let server = ModelServer::start(Wire::Anthropic, vec![fail(529, "overloaded_error", "busy").retry_after(0); 4]);
    let run = run(&Sandbox::bare(), &server, &ARGS).exits(1);
    assert_eq!((server.requests().len(), events(&run, "turn_aborted").len()), (4, 1));
    assert!(run.stderr.ends_with("error: the provider answered 529: busy\n"));
}

/// The call in the broken stream must not run, and must not be in the history.
fn is_asked_again(broken: &Step) {
    for wire in Wire::ALL {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, [broken.clone(), say("Whole.")]));
        let run = run(&sandbox, &server, &ARGS).exits(0);
        assert!(events(&run, "llm_call_finished")[0]["error"].is_string());
        assert!(!sandbox.project.join("a").exists());
        assert_eq!(server.requests()[0].body, server.requests()[1].body);
    }
}

#[test]
fn a_cut_stream_is_asked_for_again() {
    is_asked_again(&write("a", "x").ending(Ending::Cut));
}

#[test]
fn a_malformed_stream_is_asked_for_again() {
    is_asked_again(&write("a", "x").ending(Ending::Garbled));
}

#[test]
fn an_overload_inside_a_stream_is_asked_for_again() {
    is_asked_again(&Step { calls: write("a", "x").calls, ..fail(200, "overloaded_error", "busy") });
}

#[test]
fn a_finished_stream_needs_no_done() {
    let script = [write("a", "x"), say("Done.")].map(|step| step.ending(Ending::WithoutLastFrame));
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, script));
    run(&sandbox, &server, &ARGS).exits(0);
    assert_eq!(sandbox.read("a"), "x");
}

#[test]
fn what_cannot_pass_is_not_tried_again() {
    let failures = [(401, "authentication_error"), (429, "insufficient_quota"), (404, "not_found_error")];
    for wire in Wire::ALL {
        for (status, kind) in failures {
            let server = ModelServer::start(wire, [fail(status, kind, "the reason")]);
            assert!(run(&Sandbox::bare(), &server, &ARGS).exits(1).stderr.contains("the reason"));
        }
    }
}

#[test]
fn a_server_that_hangs_up_is_named_as_such() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut server = ModelServer::start(Wire::OpenAi, []);
    server.url = format!("http://user:password@{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let run = run(&Sandbox::bare(), &server, &ARGS).exits(1);
    assert_eq!(events(&run, "llm_call_started").len(), 4);
    assert!(run.stderr.contains("connection") && !run.stderr.contains("password"), "{run:?}");
}
