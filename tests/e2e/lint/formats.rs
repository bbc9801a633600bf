//! What each format prints.

use super::{Transcript, project};
use crate::support::{Run, Sandbox, node_modules};

/// A finding of every shape, some with text that must stay text.
pub fn varied() -> Sandbox {
    let sandbox = project();
    sandbox.user_config("[levels]\ncommands = 'deny'\nkeep-lines = 'insist'\n");
    sandbox.principle(
        "keep-lines",
        "onWrite({ globs: ['*.md'], detect: (e) => [{ ...e.removed[0], endLine: e.removed.at(-1).line }] });",
    );
    sandbox
        .principle("commands", "onCommand({ detect: (e) => e.text.includes('push') ? [{ match: '--force' }] : [] });");
    sandbox.principle("whole-file", "onWrite({ globs: ['*.lock'], detect: () => [{ depth: 'pointer' }] });");
    sandbox.principle("prompts", "onPrompt({ detect: () => [{}] });");
    Transcript::new("one")
        .prompt("Fix it.\n::error::forged")
        .create(
            "src/a b,c.ts",
            "one\n\ttwo\n\tlet 日本 = BAD; // \u{1b}[2J\u{9b} </script><img src=x onerror=alert(1)> 100%\r\nfour\n",
        )
        .on_day(3)
        .create("fixed.ts", "BAD\n")
        .edit("fixed.ts", None, "BAD", "good")
        .edit("notes.md", Some("a\nb\nc\nd\ne\n"), "b\nc\n", "")
        .edit("unknown.ts", None, "good", "still BAD")
        .create("deps.lock", "x\n")
        .shell("git push --force", "")
        .save(&sandbox);
    sandbox
}

fn lint(sandbox: &Sandbox, format: &str) -> Run {
    sandbox.run(&["lint", "sessions", "--format", format]).exits(1)
}

#[test]
fn formats_by_line() {
    let sandbox = varied();
    for format in ["text", "jsonl", "github"] {
        insta::assert_snapshot!(format, sandbox.shown(&lint(&sandbox, format)));
    }
}

#[test]
fn json_holds_the_lines_of_jsonl_and_a_summary() {
    let sandbox = varied();
    let mut report = sandbox.run(&["lint", "sessions", "--agent"]).exits(1).json();
    let findings = report.as_object_mut().unwrap().shift_remove("findings").unwrap();
    assert_eq!(findings, serde_json::Value::from(lint(&sandbox, "jsonl").json_lines()));
    insta::assert_snapshot!("json", format!("{report:#}"));
}

#[test]
fn sarif_points_at_the_file_or_else_the_transcript() {
    let log = lint(&varied(), "sarif").json();
    let results = log["runs"][0]["results"].as_array().unwrap().iter();
    let rows = results
        .map(|each| format!("{} {} {}\n  {}\n", each["ruleId"], each["level"], each["message"], each["locations"]));
    insta::assert_snapshot!("sarif", rows.collect::<String>().replace('\u{9b}', "[CSI]"));
}

#[test]
fn a_format_beats_agent_mode() {
    let sandbox = varied();
    assert_eq!(sandbox.run(&["lint", "sessions", "--agent", "--format=text"]).stdout, lint(&sandbox, "text").stdout);
    assert_eq!(sandbox.run(&["lint", "--agent", "--format=jsonl", "--only=nothing"]).exits(2).stdout, "");
}

#[test]
#[ignore = "needs Node and the packages of .ci/package.json"]
fn sarif_is_valid_against_its_schema() {
    let sandbox = varied();
    let script = crate::support::checkout("tests/e2e/lint/validate-sarif.mjs");
    let validate = |log: &str| Run::of(sandbox.program("node").arg(&script).arg(node_modules()), log);
    let log = sandbox.run(&["lint", "sessions", "missing.jsonl", "--format=sarif"]).exits(2).stdout;
    validate(&log).exits(0);
    validate(&log.replace(r#""level":"warning""#, r#""level":"advise""#)).exits(1);
}
