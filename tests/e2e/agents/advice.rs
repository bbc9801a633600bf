//! What the hook says reaches each agent's model in its very next request.

use backseat_hosts::Host;
use backseat_hosts::install::{PROGRAM, Site, System};
use serde_json::json;

use super::{Agent, step};
use crate::install;

const PRINCIPLES: &[(&str, &str, &str)] = &[
    ("asked", "advise", "onPrompt({ detect: (e) => (e.text.includes('greeting') ? [{}] : []) });"),
    ("by-tool", "insist", "onWrite({ detect: (e) => e.written.filter((l) => l.text === 'by tool') });"),
    ("by-shell", "advise", "onWrite({ detect: (e) => e.written.filter((l) => l.text === 'by shell') });"),
    ("about-to", "advise", "onCommand({ detect: (e) => (e.command === 'true' ? [{}] : []) });"),
    ("failing", "advise", "onOutput({ detect: (e) => (e.text.includes('2 failed') ? [{}] : []) });"),
    ("no-touch", "deny", "onCommand({ detect: (e) => (e.command.startsWith('touch') ? [{}] : []) });"),
    ("no-write", "deny", "onWrite({ detect: (e) => e.written.filter((l) => l.text === 'forbidden') });"),
];

fn is_advised_and_obeys(host: &'static str) {
    follows_advice(&Agent::new(host, PRINCIPLES));
}

fn follows_advice(agent: &Agent) {
    agent.sandbox.write("old.txt", "one\nby hand\n");
    let steps = [
        ("by-tool", agent.write("new.txt", "by tool")),
        ("by-shell", agent.shell("sed s/hand/shell/ old.txt > new.tmp && mv new.tmp old.txt")),
        ("about-to", agent.shell("true")),
        ("failing", agent.shell("echo $((1 + 1)) failed; exit 3")),
        ("no-touch", agent.shell("touch touched.txt")),
        ("no-write", agent.write("written.txt", "forbidden")),
    ];
    let script: Vec<_> = steps.iter().map(|(_, step)| step).collect();
    let requests = agent.play(&json!({ "turns": [{ "prompt": "Add a greeting.", "steps": script }] }));

    let first_with = |text: &str| requests.iter().position(|request| request.text.contains(text));
    assert_eq!(first_with("The full advice of asked"), Some(0));
    for (at, (id, step)) in steps.iter().enumerate() {
        assert_eq!(requests[at].reply["tool"], step["tool"]);
        assert_eq!(first_with(&format!("The full advice of {id}")), Some(at + 1), "{id}");
    }
    // Codex puts the reason for holding a turn, and nothing else, into an XML element of its own.
    assert_eq!(first_with("&lt;backseat"), (agent.host == "codex").then_some(steps.len() + 1));
    assert_eq!(first_with("line 2: by shell"), Some(2));
    assert!(!agent.sandbox.project.join("touched.txt").exists() && !agent.sandbox.project.join("written.txt").exists());
    // `opencode run` exits as soon as its session is idle, so only its other modes can be held open.
    if agent.host != "opencode" {
        assert_eq!((first_with("still open"), requests.len()), (Some(steps.len() + 1), steps.len() + 2));
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn claude() {
    is_advised_and_obeys("claude");
}

#[test]
#[ignore = "needs Codex"]
fn codex() {
    is_advised_and_obeys("codex");
}

#[test]
#[ignore = "needs Gemini CLI"]
fn gemini() {
    is_advised_and_obeys("gemini");
}

#[test]
#[ignore = "needs Pi"]
fn pi() {
    is_advised_and_obeys("pi");
}

#[test]
#[ignore = "needs OpenCode"]
fn opencode() {
    is_advised_and_obeys("opencode");
}

#[test]
#[ignore = "needs OpenCode 2"]
fn opencode_2() {
    is_advised_and_obeys("opencode2");
}

#[test]
#[ignore = "needs Qwen Code"]
fn qwen() {
    is_advised_and_obeys("qwen");
}

#[test]
#[ignore = "needs Copilot CLI"]
fn copilot() {
    is_advised_and_obeys("copilot");
}

#[test]
#[ignore = "needs Copilot CLI"]
fn copilot_through_claudes_settings() {
    follows_advice(&Agent::after_installing("copilot", "claude", PRINCIPLES));
}

#[test]
#[ignore = "needs Copilot CLI"]
fn copilot_with_both_hooks_is_advised_once() {
    let agent = Agent::new("copilot", PRINCIPLES);
    install::run(&agent.sandbox, &["install", "claude"]).exits(0);
    let requests = agent.play(&json!({ "turns": [{ "prompt": "Add a greeting.", "steps": [agent.shell("true")] }] }));
    assert_eq!(requests[1].text.matches("<backseat>").count(), 2, "{}", requests[1].text);
}

#[test]
#[ignore = "needs Pi"]
fn advice_on_a_scripts_call_reaches_pis_model() {
    let agent = Agent::new("pi", PRINCIPLES);
    let script = step("codemode", &json!({ "code": "await tools.write({ path: 'new.txt', content: 'by tool' });" }));
    let turn = json!({ "prompt": "Go.", "steps": [script], "args": ["--tools", "write,codemode"] });
    assert!(agent.play(&json!({ "turns": [turn] }))[1].text.contains("The full advice of by-tool"));
    assert!(agent.sandbox.run(&["lint"]).stdout.contains("by-tool"));
}

#[test]
#[ignore = "needs Claude Code, Codex, Gemini CLI, Copilot CLI and Qwen Code"]
fn what_a_colleague_on_windows_installed_works_here_too() {
    for host in [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot, Host::Qwen] {
        // Codex's approval is given before the change, and must outlast it.
        let agent = Agent::new(host.name(), PRINCIPLES);
        let site = Site::project(host, &agent.sandbox.project);
        agent.sandbox.write(&site.path, site.install_on(System::Windows, &PROGRAM.into()).unwrap().new.unwrap());
        let requests = agent.play(&json!({ "turns": [{ "prompt": "Go.", "steps": [agent.shell("touch a")] }] }));
        assert!(requests[1].text.contains("The full advice of no-touch"), "{host}");
        assert!(!agent.sandbox.project.join("a").exists(), "{host}");
    }
}
