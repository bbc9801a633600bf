//! What each provider needs back, and what it refuses. The scripted servers reject what the real ones do.

use serde_json::{Value, json};

use super::{list, run, session_file};
use crate::model_server::{ModelServer, Step, Wire, fail, say};
use crate::support::Sandbox;

fn types(blocks: &Value) -> Vec<&str> {
    blocks.as_array().unwrap().iter().map(|block| block["type"].as_str().unwrap_or("message")).collect()
}

#[test]
fn blocks_go_back_in_the_order_that_they_came() {
    let mixed = Step { text: "Looking.".into(), afterthoughts: vec!["Then.".into()], ..list().thinking("First.") };
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::Anthropic, [mixed, say("Done."), say("Yes.")]));
    run(&sandbox, &server, &["--message", "go"]).exits(0);
    run(&sandbox, &server, &["--message", "sure?", "--resume"]).exits(0);
    for request in &server.requests()[1..] {
        assert_eq!(types(&request.body["messages"][1]["content"]), ["thinking", "text", "thinking", "tool_use"]);
    }
}

#[test]
fn signatures_go_back_only_into_their_own_conversation() {
    let changes: [fn(&Sandbox) -> &'static str; 3] = [
        |_| "--goal",
        |sandbox| {
            sandbox.write("AGENTS.md", "Be brief.");
            "--message"
        },
        |sandbox| {
            sandbox.write(session_file(sandbox), sandbox.read(session_file(sandbox)).replace("apple", "pear"));
            "--message"
        },
    ];
    for (wire, model) in [(Wire::Anthropic, "claude"), (Wire::OpenAi, "anthropic/claude"), (Wire::Responses, "gpt-5.6")]
    {
        for change in changes {
            let script = [list().thinking("Old."), say("Done."), list().thinking("New."), say("Done.")];
            let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, script));
            run(&sandbox, &server, &["--message", "apple", "--model", model]).exits(0);
            assert!(server.last().mentions("Old."));
            run(&sandbox, &server, &[change(&sandbox), "more", "--model", model, "--resume", "--max-turns", "0"]);
            assert!(!server.last().mentions("Old.") && server.last().mentions("New."), "{wire:?}");
        }
    }
}

#[test]
fn a_session_saved_by_the_first_release_goes_on() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::Anthropic, [say("Yes.")]));
    sandbox.write(sandbox.home.join(".local/state/backseat/agent/first.jsonl"), include_str!("first-release.jsonl"));
    let resumed = run(&sandbox, &server, &["--message", "sure?", "--resume", "first"]).exits(0);
    assert_eq!(resumed.stderr, "");
    let messages = &server.last().body["messages"];
    // Nothing tells which system prompt its signature was made for.
    assert_eq!(
        (types(&messages[1]["content"]), &messages[3]["content"][0]["text"]),
        (vec!["text", "tool_use"], &json!("Done."))
    );
    assert_eq!(server.last().results(), ["wrote 1 bytes to a.txt"]);
}

#[test]
fn the_responses_api_gets_its_items_back() {
    let script = [Step { text: "Looking.".into(), ..list().thinking("Hm.") }, say("Done.")];
    let server = ModelServer::start(Wire::Responses, script);
    run(&Sandbox::bare(), &server, &["--message", "go", "--model", "gpt-5.6"]).exits(0);
    let body = server.last().body;
    assert_eq!(types(&body["input"])[2..], ["reasoning", "message", "function_call", "function_call_output"]);
    assert!(body["prompt_cache_key"].is_string() && body["reasoning"].is_null());
}

#[test]
fn the_effort_is_a_setting() {
    for (wire, model, effort, place) in [
        (Wire::Anthropic, "claude", "low", "/output_config/effort"),
        (Wire::OpenAi, "gpt-5.6", "none", "/reasoning_effort"),
        (Wire::Responses, "gpt-5.6", "high", "/reasoning/effort"),
    ] {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, vec![say("Done."); 2]));
        run(&sandbox, &server, &["--message", "go", "--model", model, "--reasoning-effort", effort]).exits(0);
        sandbox.user_config(&format!("[agent]\nreasoning_effort = '{effort}'"));
        run(&sandbox, &server, &["--message", "go", "--model", model]).exits(0);
        assert!(server.requests().iter().all(|request| request.body.pointer(place) == Some(&json!(effort))));
    }
}

#[test]
fn compatible_servers_get_their_own_fields_back() {
    for (model, field) in
        [("gemini-3", "extra_content"), ("anthropic/claude", "reasoning_details"), ("deepseek", "reasoning_content")]
    {
        let script =
            [list().and_call("list_dir", &json!({})).thinking("One."), say("Done.").thinking("Two."), say("Yes.")];
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, script));
        run(&sandbox, &server, &["--message", "go", "--model", model]).exits(0);
        run(&sandbox, &server, &["--message", "sure?", "--model", model, "--resume"]).exits(0);
        let messages = &server.last().body["messages"];
        assert!(messages[2].to_string().contains(field) && !messages[5][field].is_null(), "{messages}");
    }
}

#[test]
fn what_the_current_turn_needs_outlasts_a_compaction() {
    for model in ["gemini-3", "deepseek", "anthropic/claude"] {
        let overflow =
            fail(400, "invalid_argument", "The input token count exceeds the maximum number of tokens allowed");
        let script = [list().thinking("One."), list().thinking("Two."), overflow, say("The gist."), say("Done.")];
        let server = ModelServer::start(Wire::OpenAi, script);
        run(&Sandbox::bare(), &server, &["--message", "go", "--model", model]).exits(0);
        assert!(server.last().mentions("The gist.") && server.last().results().len() == 1);
    }
}

#[test]
fn a_quota_that_names_a_wait_is_tried_again() {
    let spent = fail(429, "resource_exhausted", "You exceeded your current quota. Please retry in 0.01s.");
    let server = ModelServer::start(Wire::OpenAi, [spent, say("Done.")]);
    assert_eq!(run(&Sandbox::bare(), &server, &["--message", "go"]).exits(0).stdout, "Done.\n");
}

#[test]
fn the_projects_instructions_are_in_the_system_prompt() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, vec![say("Done."); 3]));
    sandbox.write(".git/HEAD", "ref: refs/heads/main\n");
    sandbox.write("AGENTS.md", "\u{feff}Use tabs.\r\nAlways.\r\n");
    sandbox.write("web/AGENTS.md", "Use spaces here.");
    let system = |more: &[&str]| {
        run(&sandbox, &server, &[&["--message", "go", "--workdir", "web"], more].concat()).exits(0);
        server.last().body["messages"][0]["content"].as_str().unwrap().to_owned()
    };
    assert!(
        system(&[]).split_once("\n\nUse tabs.\nAlways.\n\n").is_some_and(|(_, rest)| rest.contains("Use spaces here."))
    );
    assert!(!system(&["--no-agents-md"]).contains("Use tabs"));

    sandbox.write(".env", "TOKEN=private");
    std::fs::remove_file(sandbox.project.join("AGENTS.md")).unwrap();
    crate::support::symlink(".env", sandbox.project.join("AGENTS.md")).unwrap();
    assert!(!system(&[]).contains("TOKEN"));
}
