//! `log` and `stats`, on what the hook wrote down.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::claude::Claude;
use super::project;
use crate::lint::{FLAGS_BAD, columns};
use crate::support::{Run, Sandbox};

const COUNTS: [&str; 7] = ["principle", "said", "blocked", "fixed", "ignored", "open", "repeated"];

fn journal(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".local/state/backseat/journal/newer.jsonl")
}

#[track_caller]
fn logged(sandbox: &Sandbox, keys: &[&str]) -> Vec<String> {
    columns(&sandbox.run(&["log", "--format=jsonl"]).exits(0).json_lines(), keys)
}

#[track_caller]
fn counted(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    columns(sandbox.run(&[&["stats", "--agent"], args].concat()).exits(0).json()["rules"].as_array().unwrap(), &COUNTS)
}

/// A project in which one session has met every level.
fn busy() -> Sandbox {
    let sandbox = project("[levels]\nno-firm = 'insist'\nno-risk = 'ask'\nno-harm = 'deny'");
    for word in ["FIRM", "RISK", "HARM"] {
        sandbox.principle(&format!("no-{}", word.to_lowercase()), &FLAGS_BAD.replace("BAD", word));
    }
    let claude = Claude::new(&sandbox, "one");
    for (file, content) in [
        ("fixed.txt", "BAD\n"),
        ("fixed.txt", "good\n"),
        ("ignored.txt", "BAD\n"),
        ("ignored.txt", "// backseat-ignore: no-bad\nBAD\n"),
        ("held.txt", "FIRM\n"),
        ("denied.txt", "HARM\n"),
        ("approved.txt", "RISK\n"),
    ] {
        claude.write(file, content);
    }
    Claude { approves: false, ..Claude::new(&sandbox, "one") }.write("refused.txt", "RISK\n");
    claude.stop().unwrap();
    sandbox
}

#[test]
fn the_log_has_what_was_said_and_what_came_of_it() {
    let sandbox = busy();
    let mut log = logged(&sandbox, &["path", "action", "status", "resolution"]);
    log.retain(|line| !line.starts_with("approved.txt advised") && !line.starts_with("approved.txt held"));
    let expected = [
        "fixed.txt advised fixed -",
        "ignored.txt advised open ignored",
        "held.txt advised open -",
        "denied.txt denied fixed blocked",
        "approved.txt asked open -",
        "refused.txt asked fixed blocked",
        "held.txt held open -",
    ];
    assert_eq!(log, expected);
    let text = sandbox.run(&["log"]).exits(0).stdout;
    assert!(text.lines().any(|line| line.contains("blocked") && line.ends_with("denied.txt:1  HARM")), "{text}");
    assert_eq!(
        counted(&sandbox, &[]),
        ["no-bad 2 0 1 1 0 1", "no-risk 2 1 0 0 1 1", "no-firm 1 0 0 0 1 0", "no-harm 1 1 0 0 0 0"]
    );
    assert_eq!(counted(&sandbox, &["--since=1h"]).len(), 4);
    assert!(sandbox.run(&["log", "--since=2999-01-01"]).exits(0).stdout.contains("nothing in that time"));

    sandbox.write("../other/.backseat/config.toml", "");
    let elsewhere = Run::of(sandbox.command(&["log"]).current_dir(sandbox.root.join("other")), "");
    assert!(elsewhere.exits(0).stdout.contains("nothing here"));
}

#[test]
fn stats_adds_up_colleagues_logs_however_they_were_saved() {
    let export = |name| {
        let sandbox = project("");
        Claude::new(&sandbox, name).write("a.txt", "BAD\nBAD too\n");
        sandbox.run(&["log", "--format=jsonl"]).stdout
    };
    let (sandbox, first) = (project(""), export("first"));
    sandbox.write("first.jsonl", &first);
    sandbox.write("second.jsonl", format!("\u{feff}{}\r\n", export("second").replace('\n', "\r\n")));
    assert_eq!(counted(&sandbox, &["first.jsonl", "second.jsonl", "first.jsonl"]), ["no-bad 4 0 0 0 4 0"]);
    assert!(sandbox.run_with_input(&["stats", "-"], &first).exits(0).stdout.ends_with("2 findings in 1 session\n"));
    assert!(sandbox.run(&["stats", "first.jsonl", "--format=html"]).exits(0).stdout.contains("Title of no-bad"));

    sandbox.write("first.jsonl", first + "{\"id\":");
    assert!(sandbox.run(&["stats", "first.jsonl"]).exits(2).stderr.contains("first.jsonl:3: this is no line of"));
    assert!(sandbox.run(&["stats", "missing.jsonl"]).exits(2).stderr.contains("missing.jsonl"));
}

#[test]
fn forty_eight_hooks_at_once_lose_no_line_even_as_the_journal_reaches_its_cap() {
    let sandbox = project("levels.no-bad = 'deny'");
    Claude::new(&sandbox, "first").write("first.txt", "BAD\n");
    let nearly_full = (8 << 20) - 5000;
    fs::write(journal(&sandbox), fs::read_to_string(journal(&sandbox)).unwrap() + &" ".repeat(nearly_full) + "\n")
        .unwrap();
    let denied = std::thread::scope(|scope| {
        let write = |at: usize| Claude::new(&sandbox, &format!("s{}", at % 4)).write(&format!("{at}.txt"), "BAD\n");
        let hooks: Vec<_> = (0..48).map(|at| scope.spawn(move || write(at).is_denied())).collect();
        hooks.into_iter().filter_map(|hook| hook.join().unwrap().then_some(())).count()
    });
    assert_eq!((denied, logged(&sandbox, &["path"]).len()), (48, 49));
    for file in fs::read_dir(journal(&sandbox).parent().unwrap()).unwrap() {
        assert!(file.unwrap().metadata().unwrap().len() <= 8 << 20);
    }
}

#[test]
fn the_journal_is_private_and_holds_no_secret() {
    let sandbox = project("");
    let folder = sandbox.principle("no-key", &FLAGS_BAD.replace("BAD", "hunter2"));
    sandbox.write(folder.join("package.json"), json!({ "backseat": { "secret": true } }).to_string());
    Claude::new(&sandbox, "one").write("a.txt", "BAD = hunter2\n");
    assert_eq!(logged(&sandbox, &["principle"]), ["no-bad", "no-key"]);
    assert!(!sandbox.read(journal(&sandbox)).contains("hunter2"));
    #[cfg(unix)]
    assert_eq!(crate::support::mode(&journal(&sandbox)), 0o600);
}

#[test]
fn a_damaged_journal_is_named_and_costs_only_its_damaged_lines() {
    let sandbox = project("");
    let claude = Claude::new(&sandbox, "one");
    claude.write("a.txt", "BAD\n");
    sandbox.write(journal(&sandbox), sandbox.read(journal(&sandbox)) + "{\"version\":1,\"ti");
    assert!(claude.write("b.txt", "BAD\n").advice().contains("no-bad"));
    let before = sandbox.read(journal(&sandbox));
    let run = sandbox.run(&["log", "--format=jsonl"]).exits(2);
    assert_eq!(columns(&run.json_lines(), &["path"]), ["a.txt", "b.txt"]);
    assert!(run.stderr.contains("newer.jsonl:2: this line is damaged"), "{run:?}");
    sandbox.run(&["stats"]).exits(2);
    assert_eq!(sandbox.read(journal(&sandbox)), before);
}
