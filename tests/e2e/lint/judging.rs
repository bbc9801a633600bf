//! Which findings count, and what is masked.

use serde_json::{Value, json};

use super::{Transcript, columns, project};
use crate::support::Sandbox;

fn report(sandbox: &Sandbox, session: &Transcript) -> Value {
    sandbox.run_with_input(&["lint", "-", "--format=json"], session.text()).json()
}

fn findings(report: &Value, keys: &[&str]) -> Vec<String> {
    assert_eq!(report["errors"], json!([]));
    columns(report["findings"].as_array().unwrap(), keys)
}

#[test]
fn a_comment_silences_its_line_and_the_next_unless_the_level_is_deny() {
    let sandbox = project();
    let session = Transcript::new("s")
        .create("a.ts", "BAD // backseat-ignore: no-bad\r\nBAD\r\nBAD // backseat-ignore: other\r\n");
    let advised = report(&sandbox, &session);
    assert_eq!(findings(&advised, &["line"]), ["3"]);
    assert_eq!(advised["summary"]["ignored"], 2);
    sandbox.user_config("levels.no-bad = 'deny'");
    assert_eq!(findings(&report(&sandbox, &session), &["line", "level"]), ["1 deny", "2 deny", "3 deny"]);
}

#[test]
fn a_comment_in_place_of_a_removed_line_silences_it() {
    let sandbox = project();
    sandbox.principle("keep-all", "onWrite({ detect: (e) => e.removed });");
    let session = Transcript::new("s")
        .edit("a.ts", Some("a\nb\nc\nd\ne\n"), "b\n", "// backseat-ignore: keep-all\n")
        .edit("a.ts", None, "e\n", "");
    assert_eq!(findings(&report(&sandbox, &session), &["line", "removed", "text"]), ["5 true e"]);
}

#[test]
fn a_partly_known_file_gives_only_findings_on_its_known_lines() {
    let sandbox = project();
    sandbox.principle("whole-file", "onWrite({ detect: () => [{}, { line: 1 }] });");
    let input = json!({ "file_path": "/nowhere/app/a.ts", "old_string": "good", "new_string": "BAD" });
    let hunk =
        json!({ "oldStart": 9, "oldLines": 2, "newStart": 9, "newLines": 2, "lines": [" above", "-good", "+BAD"] });
    let report = report(&sandbox, &Transcript::new("s").call("Edit", &input, json!({ "structuredPatch": [hunk] })));
    assert_eq!(findings(&report, &["principle", "line", "partial"]), ["no-bad 10 true"]);
    assert_eq!(columns([&report["summary"]], &["findings", "open", "unconfirmed"]), ["1 0 1"]);
}

#[test]
fn a_fragment_has_no_line_and_an_unknown_file_can_be_deleted() {
    let sandbox = project();
    sandbox.principle("keep-files", "onDelete({ detect: () => [{}] });");
    let session = Transcript::new("s").edit("a.ts", None, "good", "BAD").shell("rm b.ts", "");
    assert_eq!(
        findings(&report(&sandbox, &session), &["path", "line", "text", "partial"]),
        ["a.ts - BAD true", "b.ts - - true"]
    );
}

#[test]
fn a_secret_shows_nowhere() {
    let sandbox = project();
    let code =
        "onWrite({ detect(e) { console.log(e.text); return e.written.filter((l) => l.text.includes('token')); } });";
    sandbox.write(sandbox.principle("no-tokens", code).join("package.json"), r#"{ "backseat": { "secret": true } }"#);
    sandbox.principle(
        "removals",
        "onWrite({ detect: (e) => e.removed.map((l) => ({ ...l, match: l.text.slice(-6) })) });",
    );
    sandbox.principle("commands", "onCommand({ detect: () => [{}] });");
    let crowd = (0..25).map(|at| format!("token{at} = hunter6\n")).collect::<Vec<_>>().concat();
    Transcript::new("s")
        .create("same-line.ts", "BAD token = hunter1\n")
        .edit("kept.ts", Some("token = hunter2\ngood\n"), "good", "BAD")
        .edit("removed.ts", Some("token = hunter3\ngood\n"), "token = hunter3\n", "")
        .create("ignored.ts", "token = hunter4 // backseat-ignore: no-tokens\nBAD\n")
        .shell("cat > heredoc.ts <<'EOF'\ntoken = hunter5\nEOF", "")
        .create("crowd.ts", &crowd)
        .save(&sandbox);
    for format in ["text", "json", "jsonl", "sarif", "github", "html"] {
        for only in ["--only=no-bad,removals,commands", "--verbose"] {
            let shown = sandbox.shown(&sandbox.run(&["lint", "sessions", "--format", format, only]).exits(1));
            assert!(shown.contains("[masked]") && !shown.contains("unter"), "{format} {only}: {shown}");
        }
    }
}
