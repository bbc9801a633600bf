//! Known findings.

use super::{check, commit, places, project, repository};
use crate::support::Run;

const WRITE: [&str; 2] = ["--write-baseline", "known.json"];
const READ: [&str; 2] = ["--baseline", "known.json"];

#[test]
fn a_finding_stays_known_when_its_line_moves_or_is_reindented() {
    let sandbox = repository(&[("src/a", "BAD one\nBAD two\nBAD two\nx\ny\nz\n"), ("src/b", "ok\n")]);
    assert_eq!(check(&sandbox, &WRITE).exits(0).json()["summary"]["known"], 3);
    assert!(!sandbox.read("known.json").contains("BAD"));
    sandbox.write("known.json", format!("\u{feff}{}\r\n", sandbox.read("known.json").replace('\n', "\r\n")));
    sandbox.write("src/a", "x\r\n\tBAD  two\r\ny\r\nz\r\n  BAD two\r\nBAD one\r\n");
    assert_eq!(places(check(&sandbox, &READ)), [""; 0]);
    let mut below = sandbox.command(&["check", "--baseline", "../known.json"]);
    Run::of(below.current_dir(sandbox.project.join("src")), "").exits(0);

    sandbox.write("src/a", "BAD one\nBAD one\nBAD three\n");
    sandbox.write("src/b", "BAD two\n");
    assert_eq!(places(check(&sandbox, &READ)), ["src/a:2", "src/a:3", "src/b:1"]);
}

#[test]
fn in_a_diff_a_copy_of_a_known_line_is_new() {
    let sandbox = repository(&[]);
    sandbox.user_config("builtin = false\nlevels.no-bad = 'off'\n");
    sandbox.principle(
        "written",
        "onWrite({ globs: ['*.js'], detect: (e) => e.written.filter((l) => /BAD/.test(l.text)) });",
    );
    sandbox.write("a.js", "BAD\n1\n2\n3\n");
    check(&sandbox, &WRITE).exits(0);
    commit(&sandbox, &[]);
    let in_diff = || places(check(&sandbox, &["--diff", READ[0], READ[1]]));
    sandbox.write("a.js", "BAD\n1\n2\n3\nBAD\n");
    assert_eq!(in_diff(), ["a.js:5"]);
    sandbox.git(&["mv", "a.js", "b.js"]);
    sandbox.write("b.js", "1\n2\n3\n  BAD\n");
    assert_eq!(in_diff(), [""; 0]);

    sandbox.write("b.js", "BAD\n1\n2\n3\nBAD\n");
    check(&sandbox, &["--diff", WRITE[0], WRITE[1]]).exits(0);
    assert_eq!(in_diff(), [""; 0]);
}

#[test]
fn known_findings_do_not_use_up_a_detectors_limit() {
    let sandbox = project();
    let lines = |range: std::ops::Range<u32>| range.map(|n| format!("BAD {n}\n")).collect::<Vec<_>>().concat();
    sandbox.write("a", lines(0..50));
    assert_eq!(check(&sandbox, &WRITE).exits(0).json()["summary"]["known"], 50);
    sandbox.write("a", lines(5..51));
    assert_eq!(places(check(&sandbox, &READ)), ["a:46"]);
}

#[test]
fn a_baseline_that_cannot_be_used_is_an_error_and_nothing_is_lost() {
    let sandbox = project();
    sandbox.write("a", "BAD\n");
    assert!(check(&sandbox, &READ).exits(2).stderr.contains("there is no baseline file known.json"));
    assert!(check(&sandbox, &["--write-baseline", "a"]).exits(2).stderr.contains("a is not a baseline"));
    check(&sandbox, &WRITE).exits(0);
    let sound = sandbox.read("known.json");
    check(&sandbox, &["gone", WRITE[0], WRITE[1]]).exits(2);
    assert_eq!(sandbox.read("known.json"), sound);

    sandbox.write("known.json", sound.replacen(": 1", ": 2", 1));
    assert!(check(&sandbox, &READ).exits(2).stderr.contains("has version 2"));
    for damaged in ["", "[]", &sound[..sound.len() / 2], &format!("<<<<<<< HEAD\n{sound}")] {
        sandbox.write("known.json", damaged);
        assert!(check(&sandbox, &READ).exits(2).stderr.contains("the baseline known.json is damaged"));
    }
    check(&sandbox, &WRITE).exits(0);
    assert_eq!(sandbox.read("known.json"), sound);
}
