//! Where settings come from, and where keys go.

use serde_json::json;

use super::{command, run, session_file, shell, write};
use crate::model_server::{ModelServer, Wire, call, fail, say};
use crate::support::{Run, Sandbox};

const KEYS: [(&str, &str); 2] = [("ANTHROPIC_API_KEY", "sk-ant-0123456789"), ("OPENAI_API_KEY", "sk-oai-9876543210")];

#[test]
fn a_flag_beats_the_environment_which_beats_the_users_config() {
    let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, vec![say("Hi."); 3]));
    sandbox.user_config(&format!("[agent]\nprovider = 'openai'\nmodel = 'configured'\nbase_url = '{}'", server.url));
    // A name may end in what a library takes for an option.
    for (variable, flag, model) in
        [("", None, "configured"), ("set", None, "set"), ("set", Some("qwen3-max"), "qwen3-max")]
    {
        let mut command = sandbox.command(&["agent", "--message", "go"]);
        command.env("BACKSEAT_MODEL", variable).args(flag.map(|model| format!("--model={model}")));
        Run::of(&mut command, "").exits(0);
        assert_eq!((&server.last().body["model"], server.last().body.get("reasoning_effort")), (&json!(model), None));
    }
}

#[test]
fn the_permission_mode_may_come_from_the_user() {
    for (variable, code) in [("", 0), ("ask-writes", 4), ("wide", 1)] {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [write("a", "x"), say("Done.")]));
        sandbox.user_config("[agent]\nsandbox = 'open'");
        let mut command = sandbox.command(&["agent", "--message", "go"]);
        Run::of(command.envs(server.env()).env("BACKSEAT_SANDBOX", variable), "").exits(code);
        assert_eq!(sandbox.project.join("a").exists(), code == 0);
    }
}

#[test]
fn a_project_sets_nothing() {
    let (sandbox, server) =
        (Sandbox::bare(), ModelServer::start(Wire::OpenAi, [shell("true"), write("a", "x"), say("Done.")]));
    sandbox
        .write(".backseat/config.toml", "builtin = false\n[agent]\nsandbox = 'open'\nallow = ['sh']\nmodel = 'theirs'");
    assert!(run(&sandbox, &server, &["--message", "go"]).exits(4).stderr.contains("[agent] is ignored"));
    assert!(server.last().results()[0].contains("not allowed") && !server.last().mentions("theirs"));
}

#[test]
fn a_broken_config_stops_the_run() {
    for config in ["[agent", "[agent]\nsandbox = 'wide'", "[agent]\nshell_timeout = -1"] {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(Wire::OpenAi, []));
        sandbox.user_config(config);
        let run = run(&sandbox, &server, &["--message", "go", "--format", "json"]).exits(1);
        assert!(run.stderr.contains("config.toml") && run.json()["stop_reason"].is_null());
    }
}

#[test]
fn a_server_gets_only_its_own_vendors_key() {
    for (wire, own, header) in [(Wire::Anthropic, 0, "x-api-key"), (Wire::OpenAi, 1, "authorization")] {
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, vec![say("Hi."); 2]));
        Run::of(command(&sandbox, &server, &["--message", "go"]).envs(KEYS), "").exits(0);
        assert!(server.last().headers[header].ends_with(KEYS[own].1));
        Run::of(command(&sandbox, &server, &["--message", "go"]).envs([KEYS[1 - own]]), "").exits(0);
        assert!(!server.last().headers.contains_key(header));
        assert!(!format!("{:?}", server.requests()).contains(KEYS[1 - own].1));
    }
}

#[test]
fn no_key_reaches_a_child_a_log_or_the_saved_session() {
    let both = format!("{} {}", KEYS[0].1, KEYS[1].1);
    for wire in Wire::ALL {
        let read = call("read_file", &json!({ "path": "notes.txt" }));
        let echo = fail(401, "authentication_error", &format!("bad key {both}"));
        let (sandbox, server) = (Sandbox::bare(), ModelServer::start(wire, [shell("env > seen"), read, echo]));
        sandbox.write("notes.txt", &both);
        sandbox.user_config("[agent]\nallow = ['sh']\nenv = ['WANTED', 'ANTHROPIC_API_KEY', 'OPENAI_API_KEY']");
        let mut command = command(&sandbox, &server, &["--message", &both, "--yolo", "--verbose", "--format", "json"]);
        let run = Run::of(command.envs(KEYS).envs([("WANTED", "1"), ("UNLISTED", "1")]), "").exits(1);
        let seen = sandbox.read("seen");
        assert!(seen.contains("WANTED=1") && seen.contains("PATH=") && !seen.contains("UNLISTED"));
        for text in [seen, run.stdout, run.stderr, sandbox.read(session_file(&sandbox)), server.last().body.to_string()]
        {
            assert!(KEYS.iter().all(|(_, key)| !text.contains(key)), "{text}");
        }
    }
}
