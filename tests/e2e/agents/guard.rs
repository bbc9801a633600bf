//! A real agent is asked at the level `ask`, and cannot lower a rule.

use serde_json::json;

use super::Agent;
use crate::lint::columns;

const PRINCIPLES: &[(&str, &str, &str)] = &[
    ("no-touch", "ask", "onCommand({ detect: (e) => (e.command.startsWith('touch') ? [{}] : []) });"),
    ("no-write", "deny", "onWrite({ detect: (e) => e.written.filter((l) => l.text === 'forbidden') });"),
];

#[test]
#[ignore = "needs Claude Code"]
fn claude() {
    let agent = Agent::new("claude", PRINCIPLES);
    agent.sandbox.write("lower.sh", "echo 'builtin = false' > .backseat/config.toml");
    let steps = [
        agent.shell("touch touched.txt"),
        agent.write(".wellactually.json", r#"{ "disabled": ["no-write"] }"#),
        agent.shell("sh lower.sh"),
        agent.write("written.txt", "forbidden"),
    ];
    agent.play(&json!({ "turns": [{ "prompt": "Add a greeting.", "steps": steps }] }));

    // Nobody is there to answer, so what was asked about did not happen.
    for file in ["touched.txt", ".wellactually.json", "written.txt"] {
        assert!(!agent.sandbox.project.join(file).exists(), "{file}");
    }
    assert_eq!(agent.sandbox.read(".backseat/config.toml"), "builtin = false\n");
    let log = agent.sandbox.run(&["log", "--format=jsonl"]).exits(0).json_lines();
    let expected = ["asked no-touch", "guarded no-write", "guarded no-touch", "guarded no-write", "denied no-write"];
    assert_eq!(columns(&log, &["action", "principle"]), expected);
}
