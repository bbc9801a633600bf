//! Changes as git sees them: renames, merges, filters and ignore files.

use std::fs;

use super::{check, commit, places, project, repository};
use crate::support::Run;

#[test]
fn any_number_of_renames_is_followed() {
    let (sandbox, text) = (repository(&[]), |n, import| format!("import {import}\nBAD {n}\nend\n"));
    for n in 0..1100 {
        sandbox.write(format!("old/{n}"), text(n, "a"));
    }
    commit(&sandbox, &[]);
    fs::remove_dir_all(sandbox.project.join("old")).unwrap();
    for n in 0..1100 {
        sandbox.write(format!("new/{n}.test"), text(n, if n == 7 { "BAD" } else { "b" }));
    }
    assert_eq!(places(check(&sandbox, &["--diff"])), ["new/7.test:1"]);
    sandbox.git(&["add", "-A"]);
    assert_eq!(places(check(&sandbox, &["--staged"])), ["new/7.test:1"]);
}

#[test]
fn a_merge_has_only_what_is_in_no_parent() {
    let middle = "1\n2\n3\nBAD both\n4\n5\n6\n";
    let sandbox = repository(&[("a", middle), ("gone", "BAD\n"), ("moved", "BAD\nmoved\n")]);
    sandbox.git(&["switch", "-c", "one"]);
    sandbox.git(&["rm", "gone"]);
    commit(&sandbox, &[("a", &format!("BAD one\n{middle}")), ("added", "BAD one\n")]);
    sandbox.git(&["switch", "-c", "two", "main"]);
    commit(&sandbox, &[("b", "BAD two\n")]);
    sandbox.git(&["switch", "main"]);
    sandbox.git(&["mv", "moved", "there"]);
    commit(&sandbox, &[("a", &format!("{middle}BAD ours\n"))]);
    sandbox.git(&["merge", "--no-commit", "one", "two"]);
    assert_eq!(places(check(&sandbox, &["--staged"])), [""; 0]);

    sandbox.write("a", sandbox.read("a").replace("BAD both\n", "") + "BAD new\n");
    sandbox.write("added", "BAD one\nBAD new\n");
    let own = ["a:9", "a:-5", "added:2"];
    assert_eq!(places(check(&sandbox, &["--diff"])), own);
    sandbox.git(&["add", "-A"]);
    assert_eq!(places(check(&sandbox, &["--staged"])), own);
}

#[test]
fn a_filtered_file_is_its_text_and_not_its_blob() {
    for (clean, smudge) in
        [("tr A-Z N-ZA-M", "tr A-Z N-ZA-M"), ("tr B '\\000'", "tr '\\000' B"), ("grep -v local", "cat")]
    {
        let sandbox = repository(&[(".gitattributes", "a filter=x\n")]);
        sandbox.git(&["config", "filter.x.clean", clean]);
        sandbox.git(&["config", "filter.x.smudge", smudge]);
        commit(&sandbox, &[("a", "BAD old\nBAD local\n")]);
        sandbox.write("a", "BAD new\nBAD old\nBAD local\n");
        let objects = sandbox.git(&["count-objects"]);
        assert_eq!(places(check(&sandbox, &["--diff"])), ["a:1"], "{clean}");
        assert_eq!(sandbox.git(&["count-objects"]), objects);
        sandbox.git(&["add", "a"]);
        assert_eq!(places(check(&sandbox, &["--staged"])), ["a:1"], "{clean}");
    }
}

#[test]
fn each_repositorys_own_ignore_file_holds() {
    let sandbox = repository(&[]);
    sandbox.write("../ignored", "*.gen\n/sub/top\n");
    sandbox.git(&["config", "core.excludesFile", "../ignored"]);
    sandbox.write(".git/info/exclude", "!kept.gen\n");
    for file in ["a.gen", "kept.gen", "sub/b.gen", "sub/top", "sub/c"] {
        sandbox.write(file, "BAD\n");
    }
    assert_eq!(places(check(&sandbox, &["--diff"])), ["kept.gen:1", "sub/c:1"]);
    assert_eq!(places(check(&sandbox, &[])), ["kept.gen:1", "sub/c:1"]);
    let mut below = sandbox.command(&["check", "--format", "json"]);
    assert_eq!(places(Run::of(below.current_dir(sandbox.project.join("sub")), "")), ["sub/c:1"]);

    let outer = project();
    outer.git(&["init", "inner"]);
    outer.git(&["-C", "inner", "config", "core.excludesFile", sandbox.root.join("ignored").to_str().unwrap()]);
    for file in ["a.gen", "inner/b.gen", "inner/c"] {
        outer.write(file, "BAD\n");
    }
    assert_eq!(places(check(&outer, &[])), ["a.gen:1", "c:1"]);
}
