//! A secret's value is masked wherever it turns up.

use serde_json::json;

use super::Agent;
use crate::lint::Transcript;

/// Quotes every line of every event, so that whatever is not masked shows.
pub const QUOTES: &str = "
    const lines = (e) => e.lines.flatMap((text, at) => (text ? [e.file ? { line: at + 1 } : { match: text }] : []));
    const detect = (e) => lines(e).map((each) => ({ ...each, because: e.session.steps({ last: 3 }) }));
    for (const on of [onWrite, onRead, onCommand, onPrompt, onOutput, onStop]) on({ detect });";

/// Made-up secrets: one that has its issuer's shape, and one that is known only once a principle has flagged it.
pub fn secrets() -> [String; 2] {
    [format!("ghp_{}", "Zq7Lw2Xn9".repeat(4)), "u7Kd9xQ2mPz4Rw8v".to_owned()]
}

fn agent() -> Agent {
    let agent = Agent::new("claude", &[]);
    agent.sandbox.user_config("");
    agent.sandbox.session_principle("quotes", QUOTES);
    agent.unseen("git init -q && git add -A && git commit -qm one");
    agent
}

#[test]
fn a_planted_secret_is_in_no_reply_and_no_file_of_state() {
    for secret in secrets() {
        let agent = agent();
        let mut answers = vec![
            agent.write("app.js", &format!("const password = \"{secret}\";\nlogin(`{secret}`);\n")),
            agent.send("UserPromptSubmit", &json!({ "prompt": format!("Use {secret} for this.") })),
            agent.shell(&format!("echo 'Authorization: Bearer {secret}'")),
            agent.shell("cat app.js && echo more >> app.js"),
            agent.send("Stop", &json!({ "last_assistant_message": format!("I used {secret}.") })),
        ];
        answers.push(agent.send("UserPromptSubmit", &json!({ "prompt": "Thanks." })));
        assert!(
            answers.iter().all(|answer| !answer.is_silent() && !format!("{answer:?}").contains(&secret)),
            "{answers:#?}"
        );
        let command = format!("echo {}", secrets()[0]);
        let mut others =
            vec![vec!["try", "app.js"], vec!["try", "--command", &command], vec!["try", "--prompt", &command]];
        others.extend([
            vec!["log"],
            vec!["log", "--format", "jsonl"],
            vec!["stats"],
            vec!["stats", "--format", "html"],
        ]);
        for args in others {
            let run = agent.sandbox.run(&args).exits(0);
            assert!(run.stdout.contains("quotes") && !format!("{run:?}").contains(&secret), "{args:?}: {run:?}");
        }
        for file in walkdir::WalkDir::new(agent.state()).into_iter().map(Result::unwrap) {
            let content = std::fs::read(file.path()).unwrap_or_default();
            assert!(!String::from_utf8_lossy(&content).contains(&secret), "{}", file.path().display());
        }
    }
}

#[test]
fn a_step_that_was_stored_before_its_secret_was_flagged_is_wiped() {
    let (agent, [_, password]) = (Agent::new("claude", &[]), secrets());
    agent.sandbox.user_config("");
    agent.sandbox.session_principle("idle", "onStop({ detect: () => [] });");
    agent.send("UserPromptSubmit", &json!({ "prompt": format!("Log in with {password}.") }));
    assert!(agent.keeps(&password));
    agent.write("app.js", &format!("const password = \"{password}\";\n"));
    assert!(agent.keeps("Log in with") && !agent.keeps(&password));
}

#[test]
fn a_planted_secret_is_in_no_format_of_lint_or_check() {
    for secret in secrets() {
        let agent = agent();
        let source = format!("const password = \"{secret}\";\nlogin(`{secret}`);\n");
        agent.sandbox.write("src/app.js", &source);
        agent.sandbox.write("src/a.js", format!("send('{secret}');\n"));
        let session = Transcript::new("s").prompt(&format!("Use {secret} for this."));
        let session = session.shell(&format!("curl -k -H 'Authorization: Bearer {secret}'"), &format!("sent {secret}"));
        let path = session.create("app.js", &source).say(&format!("I used {secret}.")).save(&agent.sandbox);
        for format in ["text", "json", "jsonl", "sarif", "github", "html"] {
            for command in [["lint", path.to_str().unwrap()], ["check", "src"]] {
                let run = agent.sandbox.run(&[&command[..], &["--format", format]].concat()).exits(1);
                assert!(!format!("{run:?}").contains(&secret), "{command:?} as {format}: {}", run.stdout);
            }
        }
    }
}

#[test]
fn no_line_of_a_private_key_is_shown() {
    let (agent, body) =
        (agent(), ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "MzEfYyjiWA4R", "tail=="]);
    let kind = "PRIVATE KEY";
    agent.sandbox.write("src/key.txt", format!("-----BEGIN {kind}-----\n{}\n-----END {kind}-----\n", body.join("\n")));
    for format in ["text", "json", "html"] {
        let run = agent.sandbox.run(&["check", "src", "--format", format]).exits(1);
        assert!(body.iter().all(|line| !run.stdout.contains(line)), "{}", run.stdout);
    }
}

#[test]
fn a_notebooks_cell_is_judged_like_a_file_in_its_language() {
    let (agent, [_, password]) = (Agent::new("claude", &[]).level("no-hardcoded-credentials", "deny"), secrets());
    agent.sandbox.user_config("");
    let notebook = |source: &str| {
        let cell = json!({ "cell_type": "code", "id": "a", "metadata": {}, "outputs": [], "source": source });
        serde_json::to_string_pretty(&json!({ "cells": [cell], "metadata": {}, "nbformat": 4 })).unwrap()
    };
    let path = agent.sandbox.write("book.ipynb", notebook("x = 1"));
    let edit = json!({ "notebook_path": path, "cell_id": "a", "new_source": format!("password = \"{password}\"") });
    let answer = agent.send("PreToolUse", &agent.call("NotebookEdit", &edit));
    assert!(answer.denial().is_some_and(|denial| !denial.contains(&password)), "{answer:?}");

    agent.sandbox.write("book.ipynb", notebook("x = 1\nbreakpoint()\n"));
    let found = agent.sandbox.run(&["check", "book.ipynb", "--format", "jsonl"]).exits(1).json_lines();
    assert_eq!(crate::lint::columns(&found, &["principle", "path", "line"]), ["no-debug-leftovers book.ipynb 8"]);
}
