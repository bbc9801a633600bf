//! What each format prints.

use serde_json::{Value, json};

use super::{Transcript, columns, project};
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

/// A blocked push, a line that a comment silenced afterwards, and a claim after a red run.
pub fn eventful() -> Sandbox {
    let sandbox = project();
    sandbox.user_config("[levels]\npushes = 'ask'\n");
    sandbox.principle("pushes", "onCommand({ detect: (e) => e.text.includes('push') ? [{ match: 'push' }] : [] });");
    let claims = sandbox.principle("claims", "");
    sandbox.write(
        claims.join("detector.ts"),
        "import { onStop } from '@backseat/sdk/v1';
         onStop({ detect: ({ session }) => [{ match: 'tests pass', because: session.steps({ kind: 'command' })[0] }] });",
    );
    let session = Transcript::new("eventful")
        .shell("npm test | tail", "<b>2 failed")
        .shell("git push", "PreToolUse:Bash hook error: Ask first.")
        .create("a.ts", "BAD\n")
        .edit("a.ts", Some("BAD\n"), "BAD", "// backseat-ignore: no-bad\nBAD");
    let mut records: Vec<Value> = session.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    records[3]["message"]["content"][0]["is_error"] = true.into();
    records[3]["toolUseResult"] = "Error: PreToolUse:Bash hook error: Ask first.".into();
    let mut claim = records[0].clone();
    claim["uuid"] = "claim".into();
    claim["message"]["content"] = json!([{ "type": "text", "text": "All tests pass." }]);
    claim["message"]["stop_reason"] = "end_turn".into();
    records.push(claim);
    sandbox.write("sessions/eventful.jsonl", records.iter().map(|each| each.to_string() + "\n").collect::<String>());
    sandbox
}

fn lint(sandbox: &Sandbox, format: &str) -> Run {
    sandbox.run(&["lint", "sessions", "--format", format]).exits(1)
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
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
    assert_eq!(findings, Value::from(lint(&sandbox, "jsonl").json_lines()));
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
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn formats_for_people_show_resolutions_and_earlier_steps() {
    let sandbox = eventful();
    for format in ["text", "github"] {
        insta::assert_snapshot!(format!("eventful_{format}"), sandbox.shown(&lint(&sandbox, format)));
    }
}

#[test]
fn a_resolution_changes_neither_statuses_nor_sums() {
    let report = lint(&eventful(), "json").json();
    assert_eq!(
        columns(report["findings"].as_array().unwrap(), &["event", "level", "status", "resolution", "path", "line"]),
        ["command ask fixed blocked - -", "write advise open ignored a.ts 1", "stop advise open - - -"]
    );
    let summary = &report["summary"];
    assert_eq!(columns([summary], &["findings", "open", "fixed", "unconfirmed"]), ["3 2 1 0"]);
    assert_eq!(summary["resolutions"], json!({ "blocked": 1, "ignored": 1 }));
}

#[test]
fn sarif_has_ask_as_an_error_and_a_claim_in_its_transcript() {
    let run = lint(&eventful(), "sarif").json()["runs"][0].take();
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(rules.iter().find(|rule| rule["id"] == "pushes").unwrap()["defaultConfiguration"]["level"], "error");
    assert_eq!(columns(run["results"].as_array().unwrap(), &["level"]), ["note", "warning", "warning"]);
    let claim = &run["results"][2];
    assert_eq!(
        claim["message"]["text"],
        "Title of claims (at the end of a turn: All tests pass.)\nEarlier: ran npm test | tail (record 1): <b>2 failed"
    );
    assert_eq!(
        claim["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "sessions/eventful.jsonl" }, "region": { "startLine": 9, "endLine": 9 } })
    );
}

#[test]
fn annotations_name_files_from_the_root_of_the_repository() {
    let sandbox = project();
    sandbox.user_config("[levels]\nno-bad = 'ask'\n");
    sandbox.git(&["init"]);
    sandbox.write("pk/web/.wellactually.json", "{}");
    sandbox.write("pk/web/a.js", "BAD\n");
    Transcript::new("web").in_folder(&sandbox.project.join("pk/web")).create("a.js", "BAD\n").save(&sandbox);
    for args in [["check", "pk"], ["lint", "sessions"]] {
        let run = |format| sandbox.run(&[&args[..], &["--format", format]].concat()).exits(1);
        assert!(run("github").stdout.starts_with("::error file=pk/web/a.js,line=1,"), "{args:?}");
        let result = run("sarif").json()["runs"][0]["results"][0].take();
        assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "pk/web/a.js");
        assert_eq!(result["level"], "error");
        assert_eq!(run("jsonl").json()["path"], "a.js");
    }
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
    validate(&lint(&eventful(), "sarif").stdout).exits(0);
    validate(&log.replace(r#""level":"warning""#, r#""level":"advise""#)).exits(1);
}
