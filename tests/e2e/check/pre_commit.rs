//! The hook for the pre-commit framework.

use std::path::Path;

use super::{check, commit, places, repository};
use crate::support::{BACKSEAT, Run, Sandbox, checkout};

/// A repository whose last commit wrote `recent:2`, and in which `staged:2` and the deletion of `gone` are staged.
fn history() -> Sandbox {
    let sandbox = repository(&["old", "recent", "staged"].map(|name| (name, "BAD\n")));
    commit(&sandbox, &[("gone", "BAD gone\n")]);
    commit(&sandbox, &[("recent", "BAD\nBAD recent\n")]);
    sandbox.write("staged", "BAD\nBAD staged\n");
    sandbox.git(&["rm", "gone"]);
    sandbox.git(&["add", "staged"]);
    sandbox
}

#[test]
fn the_names_mean_a_commit_a_range_or_whole_files() {
    let sandbox = history();
    assert_eq!(places(check(&sandbox, &["--pre-commit", "staged"])), ["gone:-1", "staged:2"]);
    assert_eq!(places(check(&sandbox, &["--pre-commit"])), ["gone:-1"]);
    assert_eq!(places(check(&sandbox, &["--pre-commit", "old", "staged"])), ["old:1", "staged:1", "staged:2"]);
    let mut range = sandbox.command(&["check", "--format", "json", "--pre-commit", "recent"]);
    range.env("PRE_COMMIT_FROM_REF", "HEAD~").env("PRE_COMMIT_TO_REF", "HEAD");
    assert_eq!(places(Run::of(&mut range, "")), ["recent:2"]);
}

#[test]
#[ignore = "needs pre-commit"]
fn the_real_pre_commit_checks_what_it_is_asked_to() {
    let sandbox = history();
    sandbox.write("-odd", "BAD\n");
    sandbox.write("../hooks/.pre-commit-hooks.yaml", std::fs::read(checkout(".pre-commit-hooks.yaml")).unwrap());
    for args in [&["init"][..], &["add", "-A"], &["commit", "-m", "Hooks"]] {
        sandbox.git(&[&["-C", "../hooks"], args].concat());
    }
    let (hooks, commit) = (sandbox.root.join("hooks"), sandbox.git(&["-C", "../hooks", "rev-parse", "HEAD"]));
    let config =
        format!("repos:\n- repo: {}\n  rev: '{}'\n  hooks:\n  - id: backseat-system\n", hooks.display(), commit.trim());
    sandbox.write(".pre-commit-config.yaml", config);
    sandbox.git(&["add", "-A"]);

    let path = format!("{}:{}", Path::new(BACKSEAT).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let flagged = |args: &[&str]| {
        let run = Run::of(sandbox.program("pre-commit").env("PATH", &path).arg("run").args(args), "").exits(1);
        let all = ["-odd:1", "old:1", "recent:1", "recent:2", "staged:1", "staged:2"];
        all.into_iter().filter(|place| run.stdout.contains(place)).collect::<Vec<_>>()
    };
    assert_eq!(flagged(&[]), ["-odd:1", "staged:2"]);
    assert_eq!(flagged(&["--all-files"]).len(), 6);
    assert_eq!(flagged(&["--files", "old"]), ["old:1"]);
    assert_eq!(flagged(&["--from-ref", "HEAD~", "--to-ref", "HEAD"]), ["recent:2"]);
}
