//! `catalog` and `completions`, and the promise that every command in the catalog answers an agent in JSON.

use serde_json::{Value, json};

use crate::install::path_with_backseat;
use crate::lint::Transcript;
use crate::support::{Run, Sandbox};

/// Commands whose stdout is a protocol, a script or a conversation, in agent mode too.
const WITHOUT_RESULT: [&str; 4] = ["hook", "mcp", "agent", "completions"];

fn commands() -> Vec<Value> {
    let mut catalog = Sandbox::new().run(&["catalog"]).exits(0).json();
    assert_eq!([&catalog["type"], &catalog["schema_version"]], ["backseat.command_catalog", "1"]);
    serde_json::from_value(catalog["commands"].take()).unwrap()
}

fn name(command: &Value) -> &str {
    command["full_path"].as_str().unwrap().strip_prefix("backseat ").unwrap()
}

#[test]
fn describes_every_command_and_flag() {
    let commands = commands();
    for command in &commands {
        let parts = ["arguments", "flags"].into_iter().filter_map(|key| command[key].as_array()).flatten();
        for described in parts.chain([command]) {
            assert!(described["description"].as_str().is_some_and(|text| !text.is_empty()), "{described}");
        }
        assert!(command["flags"].as_array().unwrap().is_sorted_by_key(|flag| flag["name"].as_str()));
    }
    let lint = commands.iter().find(|command| name(command) == "lint").unwrap();
    let (path, flags) = (&lint["arguments"][0], lint["flags"].as_array().unwrap());
    assert_eq!(json!([path["name"], path["optional"], path["repeat"]]), json!(["PATH", true, true]));
    for expected in [json!(["verbose", "v", "bool", "false"]), json!(["engine", null, "string", "auto"])] {
        let flag = flags.iter().find(|flag| flag["name"] == expected[0]).unwrap();
        assert_eq!(json!([flag["name"], flag["shorthand"], flag["type"], flag["default"]]), expected);
    }
}

#[test]
fn completions_offer_every_command() {
    let (sandbox, commands) = (Sandbox::new(), commands());
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = sandbox.run(&["--agent", "completions", shell]).exits(0).stdout;
        assert!(script.contains("no-disk") && commands.iter().all(|each| script.contains(name(each))), "{shell}");
    }
    let script = sandbox.run(&["completions", "bash"]).stdout;
    let complete = "COMP_WORDS=(backseat cat); COMP_CWORD=1; _backseat backseat cat backseat; echo $COMPREPLY";
    assert_eq!(Run::of(&mut sandbox.program("bash"), script + complete).exits(0).stdout, "catalog\n");
}

/// Arguments with which a command succeeds in [`project`].
fn working_arguments(command: &str) -> &'static [&'static str] {
    match command {
        "lint" | "events" | "check" => &["sessions"],
        "new" => &["another"],
        "install" | "uninstall" => &["claude"],
        "run" => &["doc.md", "a"],
        "add" => &["../pack"],
        "remove" => &["pack"],
        "explain" => &["first"],
        "try" => &["doc.md"],
        "test" | "guide" | "list" | "log" | "stats" | "update" | "sync" | "doctor" | "catalog" => &[],
        other => panic!("say here how to run `{other}`, or list it as having no result"),
    }
}

fn project() -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.write("doc.md", "```sh name=a\necho not json; echo not json >&2\n```\n");
    Transcript::new("one").create("a.ts", "let a;\n").save(&sandbox);
    answer(&sandbox, "new", &["first"]).exits(0);
    sandbox.principle_in("../pack", "of-pack", "onPrompt({ detect: () => [] });");
    for git in [&["init"][..], &["add", "-A"], &["commit", "-m", "Start"]] {
        sandbox.git(&[&["-C", "../pack"], git].concat());
    }
    answer(&sandbox, "add", &["../pack"]).exits(0);
    answer(&sandbox, "install", &["claude"]).exits(0);
    sandbox
}

/// Runs a command for an agent, and checks that it can parse both streams.
#[track_caller]
fn answer(sandbox: &Sandbox, command: &str, args: &[&str]) -> Run {
    let mut process = sandbox.command(&[&[command], args].concat());
    let run = Run::of(process.env("CLAUDECODE", "1").env("PATH", path_with_backseat(sandbox)), "");
    let values = run.json_lines();
    assert!(values.iter().all(Value::is_object), "{command} {args:?}: {run:#?}");
    // `events` prints a stream of values, which may be empty.
    assert!(values.len() == 1 || command == "events", "{command} {args:?}: {run:#?}");
    assert!(run.logs().iter().all(|line| line["type"] == "backseat.log"), "{command} {args:?}: {run:#?}");
    run
}

#[test]
fn every_result_is_json_in_agent_mode_even_on_failure() {
    for command in commands().iter().map(name).filter(|name| !WITHOUT_RESULT.contains(name)) {
        let (sandbox, args) = (project(), working_arguments(command));
        assert_ne!(answer(&sandbox, command, args).exits(0).stdout, "");
        for wrong in ["--no-such-flag", "no/such/thing"] {
            assert_ne!(answer(&sandbox, command, &[wrong]).code, 0, "{command} {wrong}");
        }
        // Each of these spoils some commands and not others.
        answer(&sandbox, command, &[]);
        answer(&sandbox, command, &[args, &["--verbose", "--detectors", "absent"]].concat());
        sandbox.principle("throws", "onWrite({ detect() { console.log('not json'); throw new Error('no'); } });");
        sandbox.principle("broken", "not ( TypeScript");
        answer(&sandbox, command, &[args, &["--verbose"]].concat());
        for path in [".backseat/config.toml", ".claude/settings.json", "sessions/one.jsonl", "doc.md"] {
            sandbox.write(path, b"{ \xff");
        }
        answer(&sandbox, command, args);
    }
}
