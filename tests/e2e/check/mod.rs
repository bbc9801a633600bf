//! `backseat check`.

mod baseline;
mod git;
mod pre_commit;

use std::fs;

use backseat_model::MAX_FILE_BYTES;
use serde_json::Value;

use crate::support::{BACKSEAT, Run, Sandbox};

/// A project whose one principle flags each written or removed line that holds `BAD`.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.user_config("builtin = false\n");
    let code = "const bad = (lines) => lines.filter((line) => line.text.includes('BAD'));
        onWrite({ detect: (event) => bad([...event.written, ...event.removed]) });
        onDelete({ detect: (event) => bad(event.removed) });";
    sandbox.principle_in(sandbox.home.join(".config/backseat/detectors"), "no-bad", code);
    sandbox
}

/// The same, as a repository with these files committed.
fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = project();
    sandbox.git(&["init"]);
    commit(&sandbox, files);
    sandbox
}

fn commit(sandbox: &Sandbox, files: &[(&str, &str)]) {
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox.git(&["add", "-A"]);
    sandbox.git(&["commit", "--allow-empty", "-m", "Change"]);
}

fn check(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.run(&[&["check", "--format", "json"], args].concat())
}

/// Each finding as `path:line`, with a minus before a removed line's number.
#[track_caller]
fn places(run: Run) -> Vec<String> {
    let place = |each: &Value| {
        format!("{}:{}{}", each["path"].as_str().unwrap(), if each["removed"] == true { "-" } else { "" }, each["line"])
    };
    let places: Vec<_> = run.json()["findings"].as_array().unwrap().iter().map(place).collect();
    run.exits(i32::from(!places.is_empty()));
    places
}

#[test]
fn folders_are_checked_without_what_git_ignores() {
    let sandbox = repository(&[(".gitignore", "dist/\n"), ("b/c", "ok\r\nBAD\r\n"), (".a", "\u{feff}BAD")]);
    sandbox.write("dist/d", "BAD");
    sandbox.write(".git/BAD", "BAD");
    assert_eq!(places(check(&sandbox, &[])), [".a:1", "b/c:2"]);
    assert_eq!(places(check(&sandbox, &["./b/", "dist/../b/c", "dist/d"])), ["b/c:2", "dist/d:1"]);
}

#[test]
fn a_file_that_is_too_large_or_binary_is_counted_as_skipped() {
    let sandbox = repository(&[("old", &"BAD\n".repeat(MAX_FILE_BYTES))]);
    sandbox.write("large", "too BAD\n".repeat(MAX_FILE_BYTES));
    sandbox.write("binary", "BAD\0");
    sandbox.write("small", "BAD\n");
    fs::remove_file(sandbox.project.join("old")).unwrap();
    sandbox.git(&["add", "-A"]);
    for (args, skipped) in [(&[][..], 2), (&["--staged"], 3)] {
        let run = check(&sandbox, args);
        assert_eq!(run.json()["summary"]["events"]["skipped"], skipped);
        assert_eq!(places(run), ["small:1"]);
    }
}

#[test]
fn a_missing_path_exits_2_and_the_rest_is_reported() {
    let sandbox = repository(&[]);
    sandbox.write("a", "BAD");
    for args in [&["a", "gone"][..], &["--diff", "a", "gone"]] {
        let report = check(&sandbox, args).exits(2).json();
        assert_eq!(report["findings"][0]["path"], "a");
        assert!(report["errors"][0]["message"].as_str().unwrap().contains("gone"));
    }
    assert!(check(&sandbox, &["--diff", "main"]).exits(2).stderr.contains("write --diff=main"));
}

#[test]
fn an_error_that_stops_everything_does_not_read_as_a_clean_run() {
    let sandbox = project();
    sandbox.write("a", "ok\n");
    for args in [&["check", "gone"][..], &["check", "a", "--detectors", "gone"], &["lint", "gone", "--per-session"]] {
        assert_eq!(sandbox.run(args).exits(2).stdout, "Nothing was checked: 1 error.\n", "{args:?}");
    }
    let partly = sandbox.run(&["check", "a", "gone"]).exits(2);
    assert_eq!(partly.stdout, "No findings in 1 file.\nThe run is incomplete: 1 error.\n");
}

#[test]
fn a_diff_has_written_and_removed_lines_deletions_and_untracked_files() {
    let sandbox = repository(&[("a", "BAD 1\nBAD 2\n"), ("gone", "x\nBAD 3\n"), ("same", "BAD\n"), ("sub/e", "")]);
    assert_eq!(places(check(&sandbox, &["--diff"])), [""; 0]);
    sandbox.write("a", "BAD 2\r\nBAD 4\r\n");
    sandbox.write("sub/new", "BAD 5\n");
    fs::remove_file(sandbox.project.join("gone")).unwrap();
    let all = ["a:2", "a:-1", "gone:-2", "sub/new:1"];
    assert_eq!(places(check(&sandbox, &["--diff"])), all);
    assert_eq!(places(check(&sandbox, &["--diff", "sub", "gone"])), all[2..]);
    let mut below = sandbox.command(&["check", "--diff", "--format", "json"]);
    assert_eq!(places(Run::of(below.current_dir(sandbox.project.join("sub")), "")), all);
}

#[test]
fn a_rename_is_diffed_against_the_old_file_whether_git_was_told_or_not() {
    let text = "one line\nanother line\nBAD old\nthe last line\n";
    let sandbox = repository(&[("old", text)]);
    fs::remove_file(sandbox.project.join("old")).unwrap();
    sandbox.write("new", format!("{text}BAD\n"));
    let state = || (sandbox.git(&["status", "--porcelain"]), sandbox.git(&["count-objects"]));
    let before = state();
    assert_eq!(places(check(&sandbox, &["--diff"])), ["new:5"]);
    assert_eq!(state(), before);
    sandbox.git(&["add", "-A"]);
    assert_eq!(places(check(&sandbox, &["--staged", "new"])), ["new:5"]);
}

#[test]
fn staged_is_the_index_for_events_and_for_fs() {
    let sandbox = repository(&[("a", ""), ("b", "")]);
    let code = "import fs from 'node:fs';
        onWrite({ globs: ['a'], detect: () => (fs.readFileSync('b') === '' ? [] : [{}]) });";
    sandbox.principle("reads-another", code);
    sandbox.write("a", "BAD\n");
    sandbox.git(&["add", "a"]);
    sandbox.write("a", "ok\n");
    sandbox.write("b", "BAD\n");
    assert_eq!(places(check(&sandbox, &["--staged"])), ["a:1"]);
}

#[test]
fn a_repository_with_no_commit_has_only_new_files() {
    let sandbox = project();
    sandbox.git(&["init"]);
    sandbox.write("a", "BAD\n");
    sandbox.write("b", "BAD\n");
    sandbox.git(&["add", "a"]);
    assert_eq!(places(check(&sandbox, &["--staged"])), ["a:1"]);
    assert_eq!(places(check(&sandbox, &["--diff"])), ["a:1", "b:1"]);
}

#[test]
fn three_dots_start_at_the_merge_base() {
    let sandbox = repository(&[]);
    sandbox.git(&["branch", "topic"]);
    commit(&sandbox, &[("theirs", "x\nBAD on main\n")]);
    sandbox.git(&["switch", "topic"]);
    commit(&sandbox, &[("ours", "BAD\n")]);
    sandbox.write("loose", "BAD too\n");
    assert_eq!(places(check(&sandbox, &["--diff=main..."])), ["loose:1", "ours:1"]);
    assert_eq!(places(check(&sandbox, &["--diff=main...HEAD"])), ["ours:1"]);
    assert_eq!(places(check(&sandbox, &["--diff=main..topic"])), ["ours:1", "theirs:-2"]);
}

#[test]
fn missing_history_exits_2() {
    assert!(check(&project(), &["--diff"]).exits(2).stderr.contains("need a git repository"));
    let sandbox = repository(&[]);
    for revision in ["--diff=nowhere", "--diff=HEAD~1", "--diff=--output=x"] {
        assert!(check(&sandbox, &[revision]).exits(2).stderr.contains("does not know the revision"));
    }
    sandbox.git(&["branch", "base"]);
    commit(&sandbox, &[("a", "")]);
    sandbox.write(".git/shallow", sandbox.git(&["rev-parse", "HEAD"]));
    assert!(check(&sandbox, &["--diff=base..."]).exits(2).stderr.contains("fetch-depth: 0"));
}

#[test]
#[cfg_attr(windows, ignore = "uses a name that Windows forbids")]
fn odd_names_are_checked_and_links_are_not() {
    let names = ["-a b", ":c*", "d\"\n\te", "日本é"];
    let sandbox = repository(&names.map(|name| (name, "ok\n")));
    for name in names {
        sandbox.write(name, "ok\nBAD\n");
    }
    crate::support::symlink("日本é", sandbox.project.join("BAD link")).unwrap();
    let expected = names.map(|name| format!("{name}:2"));
    assert_eq!(places(check(&sandbox, &[])), expected);
    assert_eq!(places(check(&sandbox, &["--diff"])), expected);
    sandbox.git(&["add", "-A"]);
    assert_eq!(places(check(&sandbox, &[&["--staged", "--"], &names[..]].concat())), expected);
}

#[test]
fn levels_and_comments_decide_the_exit_code() {
    let sandbox = project();
    sandbox.write("a", "BAD\n");
    check(&sandbox, &["--fail-on", "insist"]).exits(0);
    sandbox.write(".backseat/config.toml", "[levels]\nno-bad = 'insist'\n");
    check(&sandbox, &["--fail-on", "insist"]).exits(1);
    check(&sandbox, &["--fail-on", "deny"]).exits(0);
    sandbox.write("a", "BAD // backseat-ignore: no-bad\n");
    assert_eq!(check(&sandbox, &[]).exits(0).json()["summary"]["ignored"], 1);
}

#[test]
fn only_reports_one_principle_and_still_masks_secrets() {
    let sandbox = project();
    let secret =
        sandbox.principle("no-tokens", "onWrite({ detect: (e) => e.written.filter((l) => /token/.test(l.text)) });");
    sandbox.write(secret.join("package.json"), r#"{ "backseat": { "secret": true } }"#);
    sandbox.principle("broken", "onWrite({");
    sandbox.write(".backseat/config.toml", "levels.no-bad = 'off'\n");
    sandbox.write("a", "token = hunter1\nBAD token = hunter2\n");
    let run = check(&sandbox, &["a", "--only", "no-bad"]);
    assert!(!run.stdout.contains("hunter"), "{run:?}");
    assert_eq!(places(run), ["a:2"]);
    assert!(check(&sandbox, &["a", "--only", "no-bda"]).exits(2).stderr.contains("did you mean `no-bad`?"));
}

#[test]
fn a_git_hook_sees_what_commit_all_is_about_to_commit() {
    let sandbox = repository(&[("a", "ok\n")]);
    sandbox.script(".git/hooks/pre-commit", &format!("exec '{BACKSEAT}' check --staged"));
    sandbox.write("a", "BAD\n");
    let args = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-am", "Change"];
    assert!(Run::of(sandbox.program("git").args(args), "").exits(1).stderr.contains("no-bad"));
}

#[test]
fn each_file_is_judged_by_the_configuration_above_it() {
    let sandbox = repository(&[("old/.backseat/config.toml", "levels.no-bad = 'off'\n")]);
    sandbox.write("new/.backseat/config.toml", "levels.no-bad = 'ask'\n");
    sandbox.principle_in("new/.backseat/detectors", "local", "onWrite({ globs: ['a'], detect: () => [{ line: 2 }] });");
    for file in ["a", "new/a", "old/deep/a"] {
        sandbox.write(file, "BAD\nok\n");
    }
    for args in [&[][..], &["--diff"]] {
        let mut found = places(check(&sandbox, args));
        found.sort();
        assert_eq!(found, ["a:1", "new/a:1", "new/a:2"]);
    }
    check(&sandbox, &["a", "old", "--fail-on", "ask"]).exits(0);
    check(&sandbox, &["--fail-on", "ask"]).exits(1);
    check(&sandbox, &["--fail-on", "deny"]).exits(0);
}
