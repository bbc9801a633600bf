//! Rules that read a saved session's history.

use serde_json::json;

use super::{Transcript, columns};
use crate::support::{Sandbox, shared};

/// Flags the claim that tests pass after a run of them that failed.
pub const CLAIMS: &str = "onStop({ when: ['tests pass'], detect({ session }) {
    const run = session.steps({ kind: 'command', last: 20 }).findLast((step) => step.command.includes('npm test'));
    return run?.outcome === 'failed' ? [{ match: 'tests pass', because: run }] : [];
} });";

/// A detector that flags the command `echo probe` if these lines describe its history, and otherwise fails with the
/// lines that do. It leaves out the steps from a command `echo later` on, which a lagging transcript may not have yet.
pub fn expects(lines: &[&str]) -> String {
    format!(
        "const texts = (sign, lines) => lines.map((line) => sign + line.text);
        const facts = (s) => ({{
            prompt: () => [s.from, s.text],
            say: () => [s.text],
            command: () => [s.outcome, s.exitCode ?? '-', s.command, '>', s.output],
            tool: () => [s.outcome, s.server, s.tool],
            read: () => [s.outcome, s.path],
            write: () => [s.outcome, s.path, s.isNew ? 'new' : '', ...texts('+', s.written), ...texts('-', s.removed)],
            delete: () => [s.outcome, s.path, ...texts('-', s.removed)],
        }})[s.kind]();
        onCommand({{ when: ['echo probe'], detect({{ session }}) {{
            const before = session.steps({{ kind: 'command' }}).find((step) => step.command === 'echo later');
            const describe = (s) => [s.turn, s.subagent ? 'sub' : '', s.kind, ...facts(s)].join(' ').replace(/\\s+/g, ' ').trim();
            const seen = [session.complete ? 'complete' : 'incomplete', ...session.steps({{ before }}).map(describe)];
            if (JSON.stringify(seen) !== JSON.stringify({})) throw new Error(seen.join(' | '));
            return [{{ match: 'probe' }}];
        }} }});",
        json!(lines)
    )
}

#[test]
fn a_false_claim_is_found_at_its_record_with_the_run_that_belies_it() {
    let sandbox = Sandbox::bare();
    sandbox.session_principle("claims", CLAIMS);
    let session = Transcript::new("s").prompt("Fix it.").failing("npm test", "Exit code 1\n2 failed");
    let session = session.say("The tests pass.").prompt("Sure?").shell("npm test", "ok").say("The tests pass now.");
    session.save(&sandbox);
    let found = sandbox.run(&["lint", "sessions", "--format", "jsonl"]).exits(1).json_lines();
    assert_eq!(columns(&found, &["event", "record", "line", "match", "status"]), ["stop 4 - tests pass open"]);
    let text = sandbox.run(&["lint", "sessions", "--format", "text"]).stdout;
    assert!(text.contains("npm test") && text.contains("2 failed"), "{text}");
}

#[test]
fn a_finding_on_a_call_that_was_refused_is_blocked_and_fails_no_run() {
    let sandbox = Sandbox::bare();
    sandbox.principle("pushes", "onCommand({ detect: () => [{ match: 'push' }] });");
    let refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
    Transcript::new("s").prompt("Go.").failing("git push", refusal).save(&sandbox);
    let found = sandbox.run(&["lint", "sessions", "--format", "jsonl"]).exits(0).json_lines();
    assert_eq!(columns(&found, &["status", "resolution"]), ["fixed blocked"]);
}

#[test]
fn events_prints_words_and_outcomes_only_when_asked_to() {
    let sandbox = Sandbox::bare();
    Transcript::new("s").prompt("Go.").say("Looking.").failing("make", "Exit code 2\nno").say("Stuck.").save(&sandbox);
    let rows = |flags: &[&str]| {
        let rows = sandbox.run(&[&["events", "sessions"], flags].concat()).exits(0).json_lines();
        columns(&rows, &["event", "outcome", "exitCode"])
    };
    assert_eq!(rows(&[]), ["prompt - -", "command - -", "output - -"]);
    assert_eq!(
        rows(&["--all-steps"]),
        ["prompt - -", "say - -", "command - -", "output failed 2", "outcome failed 2", "stop - -"]
    );
}

#[test]
#[ignore = "needs ../shared"]
fn every_event_of_the_field_sessions_can_read_its_history() {
    let sandbox = Sandbox::bare();
    sandbox.session_principle(
        "reads",
        "const detect = (e) => { JSON.stringify(e.session.steps({ last: 3 })); e.session.last('prompt')?.text; return []; };
        for (const on of [onWrite, onRead, onDelete, onPrompt, onCommand, onOutput, onTool, onStop]) on({ detect });",
    );
    let turn = "const turn = (e) => e.session.steps({ last: 300 }).filter((s, _, all) => s.turn === all.at(-1).turn);";
    for (id, test) in [
        ("mid-turn", "at > 0 && s.from === 'user' && !s.text.startsWith('Question:') && all[at - 1].kind !== 'prompt'"),
        ("answer", "s.from === 'user' && s.text.startsWith('Question:')"),
        ("refusal", "s.outcome === 'refused'"),
    ] {
        sandbox.session_principle(
            id,
            &format!("{turn} onStop({{ detect: (e) => (turn(e).some((s, at, all) => {test}) ? [{{}}] : []) }});"),
        );
    }
    let field = shared("field/sessions");
    let report = sandbox.run(&["lint", "--no-disk", "--format", "json", field.to_str().unwrap()]).exits(1).json();
    // Two of the 300 files are subagents of others.
    assert_eq!((&report["errors"], &report["summary"]["sessions"]), (&json!([]), &json!(298)));
    let principles = columns(report["findings"].as_array().unwrap(), &["principle"]);
    for id in ["mid-turn", "answer", "refusal"] {
        assert!(principles.iter().filter(|each| *each == id).count() >= 20, "{id}");
    }
}
