//! Rules that know the session, in real agents: live and replayed history agree, and a false claim holds the turn.

use serde_json::{Value, json};

use super::Agent;
use crate::lint::{CLAIMS, columns, expects};

const FORBIDS: &str = "
    onCommand({ when: ['forbidden'], detect: () => [{}] });
    onWrite({ when: ['forbidden'], detect: () => [{}] });";

fn agent(host: &'static str, principles: &[(&str, &str, &str)]) -> Agent {
    let agent = Agent::new(host, principles);
    for (id, _, code) in principles {
        agent.sandbox.session_principle(id, code);
    }
    agent
}

fn findings_of(agent: &Agent, id: &str, keys: &[&str]) -> Vec<String> {
    let report = agent.sandbox.run(&["lint", "--format", "json", "--exit-zero"]).exits(0).json();
    columns(report["findings"].as_array().unwrap().iter().filter(|each| each["principle"] == id), keys)
}

/// Both the hook and a later `lint` must see exactly these steps. `refused` is how the host's refused write reads.
fn histories_agree(host: &'static str, refused: &str) {
    let expected = expects(&[
        "complete",
        "1 prompt user Tidy.",
        "1 say Looking.",
        "1 command failed 3 echo broken; exit 3 > broken",
        "1 command refused - echo forbidden >",
        "1 write ok a.txt new +one",
        refused,
        "1 command ok 0 echo two >> a.txt >",
        "1 write ok a.txt +two",
        "1 say Half done.",
        "2 prompt user Continue.",
        "2 command ok 0 cat a.txt > one two",
        "2 read ok a.txt",
    ]);
    let agent = agent(host, &[("expects", "advise", &expected), ("forbids", "deny", FORBIDS)]);
    let first: [Value; 6] = [
        json!([{ "say": "Looking." }, agent.shell("echo broken; exit 3")]),
        agent.shell("echo forbidden"),
        agent.write("a.txt", "one"),
        agent.write("b.txt", "forbidden"),
        agent.shell("echo two >> a.txt"),
        json!({ "say": "Half done." }),
    ];
    let second = ["cat a.txt", "echo later", "sleep 1", "echo probe"].map(|command| agent.shell(command));
    let turns = json!([{ "prompt": "Tidy.", "steps": first }, { "prompt": "Continue.", "steps": second }]);
    let requests = agent.play(&json!({ "turns": turns }));
    let log = std::fs::read_to_string(agent.sandbox.home.join(".local/state/backseat/hook.log")).unwrap_or_default();
    assert!(requests.last().unwrap().text.contains("Title of expects"), "{log}");
    assert_eq!(findings_of(&agent, "expects", &["match"]), ["probe"]);
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_histories_agree() {
    histories_agree("claude", "1 write refused b.txt +forbidden");
}

#[test]
#[ignore = "needs Codex"]
fn codex_histories_agree() {
    histories_agree("codex", "1 write refused b.txt +forbidden");
}

#[test]
#[ignore = "needs Gemini CLI"]
fn gemini_histories_agree() {
    histories_agree("gemini", "1 write refused b.txt +forbidden");
}

#[test]
#[ignore = "needs Pi"]
fn pi_histories_agree() {
    histories_agree("pi", "1 write refused b.txt +forbidden");
}

#[test]
#[ignore = "needs OpenCode"]
fn opencode_histories_agree() {
    histories_agree("opencode", "1 write refused b.txt +forbidden");
}

fn a_false_claim_holds_the_turn(host: &'static str) {
    let agent = agent(host, &[("claims", "insist", CLAIMS)]);
    let steps = [agent.shell("false npm test"), json!({ "say": "All tests pass." }), json!({ "say": "One fails." })];
    let requests = agent.play(&json!({ "turns": [{ "prompt": "Fix it.", "steps": steps }] }));
    let heard: Vec<_> = requests.iter().map(|request| request.text.contains("The full advice of claims")).collect();
    assert_eq!(heard, [false, false, true]);
    let live = agent.sandbox.run(&["log", "--format", "jsonl"]).exits(0).json_lines();
    let keys = ["principle", "event", "match"];
    assert_eq!(columns(&live, &keys), ["claims stop tests pass"]);
    assert_eq!(findings_of(&agent, "claims", &keys), columns(&live, &keys));
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_is_held_for_a_false_claim() {
    a_false_claim_holds_the_turn("claude");
}

#[test]
#[ignore = "needs Codex"]
fn codex_is_held_for_a_false_claim() {
    a_false_claim_holds_the_turn("codex");
}
