//! Which sessions are linted, how they are counted, and the exit code.

use std::process::Stdio;

use serde_json::json;

use super::{Transcript, columns, project};
use crate::support::{Run, Sandbox};

fn bad(session: &str) -> Transcript {
    Transcript::new(session).create("a.ts", "BAD\n")
}

#[test]
fn the_demo_works_on_a_bare_machine() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(sandbox.shown(&sandbox.run(&["lint", "--demo"])));
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn with_no_sessions_it_says_where_it_looked() {
    let sandbox = project();
    let run = sandbox.run(&["lint"]).exits(0);
    for part in [".claude/projects", ".codex/sessions", "--all", "--demo"] {
        assert!(run.stdout.contains(part), "{part}: {run:?}");
    }
    let run = sandbox.run(&["lint", "--agent"]).exits(0);
    assert_eq!(run.json()["summary"]["sessions"], 0);
    assert!(run.logs()[0]["message"].as_str().unwrap().contains("--demo"));
}

#[test]
fn no_path_means_this_projects_sessions() {
    let sandbox = project();
    let here = |id, day| Transcript::new(id).in_folder(&sandbox.project).on_day(day).create("a.ts", "BAD\n");
    for (name, session) in [("old", here("old", 1)), ("recent", here("recent", 20)), ("other", bad("other").on_day(20))]
    {
        sandbox.write(sandbox.home.join(format!(".claude/projects/p/{name}.jsonl")), session.text());
    }
    let sessions = |flags: &[&str]| {
        let mut command = sandbox.command(&[&["lint", "--format=jsonl"], flags].concat());
        columns(&Run::of(command.current_dir(sandbox.project.join(".backseat")), "").json_lines(), &["session"])
    };
    assert_eq!(sessions(&[]), ["old", "recent"]);
    assert_eq!(sessions(&["--all"]), ["old", "other", "recent"]);
    assert_eq!(sessions(&["--since", "2026-01-10"]), ["recent"]);
}

#[test]
fn stdin_is_a_transcript_or_a_list_as_people_save_it() {
    let sandbox = project();
    sandbox.write("a b.jsonl", bad("one").text());
    let sessions = |args: &[&str], input: &str| {
        columns(
            &sandbox.run_with_input(&[&["lint", "--format=jsonl"], args].concat(), input).json_lines(),
            &["session"],
        )
    };
    assert_eq!(sessions(&["-"], &bad("two").text()), ["two"]);
    assert_eq!(sessions(&["--files-from", "-"], "\u{feff}a b.jsonl\r\n\r\n"), ["one"]);
    assert_eq!(sandbox.run(&["lint", "--files-from", "-", "--format=jsonl"]).exits(0).stdout, "");
}

#[test]
fn only_an_open_finding_on_a_deed_exits_1() {
    let sandbox = project();
    sandbox.principle("prompts", "onPrompt({ detect: () => [{}] });");
    let code = |session: Transcript, flags: &[&str]| {
        sandbox.run_with_input(&[&["lint", "-"], flags].concat(), session.text()).code
    };
    assert_eq!(code(bad("s"), &[]), 1);
    assert_eq!(code(bad("s"), &["--exit-zero"]), 0);
    assert_eq!(code(bad("s").edit("a.ts", None, "BAD", "good"), &[]), 0);
    assert_eq!(code(Transcript::new("s").prompt("hello"), &[]), 0);
}

#[test]
fn what_fails_is_named_and_the_rest_is_still_reported() {
    let sandbox = project();
    sandbox.principle("throws", "onWrite({ detect() { throw new Error('boom'); } });");
    sandbox.principle("broken", "onWrite({");
    sandbox.write("notes.txt", "not a session\n");
    bad("one").create("b.ts", "fine\n").save(&sandbox);
    let run = sandbox.run(&["lint", "sessions", "notes.txt", "missing.jsonl", "--exit-zero", "--agent"]).exits(2);
    let report = run.json();
    assert_eq!(columns(report["findings"].as_array().unwrap(), &["principle"]), ["no-bad"]);
    assert_eq!(
        columns(report["errors"].as_array().unwrap(), &["principle", "events"]),
        ["- -", "- -", "- -", "throws 2"]
    );
    for (log, name) in run.logs().iter().zip(["`broken`", "notes.txt", "missing.jsonl", "`throws`"]) {
        assert!(log["level"] == "error" && log["message"].as_str().unwrap().contains(name), "{name}: {log}");
    }
    assert_eq!(run.logs().len(), 4);
}

#[test]
fn a_fork_counts_once_and_can_fix_what_it_inherits() {
    let sandbox = project();
    let first = bad("first").create("b.ts", "BAD\n");
    first.save(&sandbox);
    first.fork("second").edit("a.ts", None, "BAD", "good").create("c.ts", "BAD\n").save(&sandbox);
    let report = sandbox.run(&["lint", "sessions", "--format=json"]).json();
    let findings = columns(report["findings"].as_array().unwrap(), &["session", "path", "status"]);
    assert_eq!(findings, ["first a.ts fixed", "first b.ts open", "second c.ts open"]);
    assert_eq!(report["summary"]["events"]["whole"], 4);
}

#[test]
fn per_session_has_a_row_for_clean_sessions_too() {
    let sandbox = project();
    bad("one").edit("unknown.ts", None, "x", "y").save(&sandbox);
    Transcript::new("two").prompt("hello").save(&sandbox);
    let rows = sandbox.run(&["lint", "sessions", "--per-session", "--format=jsonl"]).exits(1).json_lines();
    assert_eq!(columns(&rows, &["session", "models", "findings"]), [r#"one ["model-1"] {"no-bad":1}"#, "two [] {}"]);
    assert_eq!(rows[0]["changes"], json!({ "whole": 1, "partial": 1, "unseen": 0, "skipped": 0 }));
    insta::assert_snapshot!(sandbox.shown(&sandbox.run(&["lint", "sessions", "--per-session"])));
}

#[test]
fn only_runs_a_principle_that_is_off_and_refuses_a_typo() {
    let sandbox = project();
    sandbox.principle("on-trial", super::FLAGS_BAD);
    sandbox.principle("broken", "onWrite({");
    sandbox.user_config("[levels]\non-trial = 'off'\n");
    bad("one").save(&sandbox);
    let run = sandbox.run(&["lint", "sessions", "--only", "on-trial", "--format=jsonl"]).exits(1);
    assert_eq!(columns(&run.json_lines(), &["principle"]), ["on-trial"]);
    assert!(sandbox.run(&["lint", "sessions", "--only", "no-bda"]).exits(2).stderr.contains("did you mean `no-bad`?"));
}

#[test]
fn no_disk_hides_this_machines_files() {
    let sandbox = project();
    sandbox.principle(
        "looks",
        "import fs from 'node:fs';\nonPrompt({ detect: (e) => fs.existsSync(e.cwd + '/here') ? [{}] : [] });",
    );
    sandbox.write("here", "");
    Transcript::new("one").in_folder(&sandbox.project).prompt("hello").save(&sandbox);
    assert_eq!(sandbox.run(&["lint", "sessions", "--format=jsonl"]).json_lines().len(), 1);
    assert_eq!(sandbox.run(&["lint", "sessions", "--format=jsonl", "--no-disk"]).exits(0).stdout, "");
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let sandbox = project();
    // Enough findings to fill the buffer in the middle of a format, and to leave memory for the temporary file.
    let lines = format!("BAD {}\n", "x".repeat(250)).repeat(20);
    (0..40).fold(Transcript::new("long"), |session, at| session.create(&format!("{at}.ts"), &lines)).save(&sandbox);
    assert_eq!(sandbox.run(&["lint", "sessions", "--format=jsonl"]).json_lines().len(), 800);
    for format in ["text", "json", "jsonl", "sarif", "github", "html"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox
            .command(&["lint", "sessions", "--format", format])
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{format}");
    }
}

#[test]
fn a_command_that_breaks_the_shell_parser_is_no_crash() {
    let sandbox = project();
    Transcript::new("odd").shell("echo 99999999999999999999> a", "").create("a.ts", "BAD\n").save(&sandbox);
    let run = sandbox.run(&["lint", "sessions", "--format=jsonl"]).exits(1);
    assert_eq!(run.json_lines().len(), 1);
    assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
}
