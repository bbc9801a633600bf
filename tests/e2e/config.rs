//! Configuration, and how the board is put together.

use crate::lint::{FLAGS_BAD, Transcript, columns};
use crate::support::{Run, Sandbox};

/// A detector whose match tells which of several with one id has run.
fn marked(mark: &str) -> String {
    format!("onWrite({{ detect: () => [{{ line: 1, match: '{mark}' }}] }});")
}

fn lint_in(sandbox: &Sandbox, folder: &str, flags: &[&str]) -> Run {
    let session =
        Transcript::new("s").create("a.txt", "BAD user project nested listed\n").shell("git reset --hard", "");
    let mut command = sandbox.command(&[&["lint", "-", "--format=jsonl"], flags].concat());
    Run::of(command.current_dir(sandbox.project.join(folder)), session.text())
}

fn lint(sandbox: &Sandbox) -> Run {
    lint_in(sandbox, "", &[])
}

fn fired(run: &Run, key: &str) -> Vec<String> {
    let mut fired = columns(&run.json_lines(), &["principle", key]);
    fired.sort();
    fired
}

#[test]
fn a_later_id_replaces_an_earlier_one() {
    let sandbox = Sandbox::new();
    let (user, id) = (sandbox.home.join(".config/backseat/detectors/deep/down"), "destructive-git");
    assert_eq!(fired(&lint(&sandbox), "event"), ["destructive-git command"]);
    for (folder, mark) in [(user.to_str().unwrap(), "user"), (".backseat/detectors", "project"), ("../team", "listed")]
    {
        sandbox.principle_in(folder, id, &marked(mark));
        if mark == "listed" {
            sandbox.write(".backseat/config.toml", "detectors = ['../team']");
        }
        assert_eq!(fired(&lint(&sandbox), "match"), [format!("{id} {mark}")]);
    }
}

#[test]
fn a_listed_folder_is_found_from_the_file_the_project_or_the_home() {
    let sandbox = Sandbox::new();
    sandbox.principle_in("rules", "from-file", FLAGS_BAD);
    sandbox.principle_in("more", "from-project", FLAGS_BAD);
    sandbox.principle_in(sandbox.home.join("mine"), "from-home", FLAGS_BAD);
    sandbox.write(".backseat/config.toml", "builtin = false\ndetectors = ['../rules', 'more', '~/mine', 'gone']");
    let run = lint(&sandbox).exits(2);
    assert_eq!(fired(&run, "line"), ["from-file 1", "from-home 1", "from-project 1"]);
    assert!(run.stderr.contains("`gone`"), "{run:?}");
}

#[test]
fn a_nested_folder_adds_to_those_above_it() {
    let sandbox = Sandbox::new();
    sandbox.principle("outer", FLAGS_BAD);
    sandbox.principle_in("app/.backseat/detectors", "inner", FLAGS_BAD);
    sandbox.write(".backseat/config.toml", "builtin = false\nlevels.outer = 'insist'");
    sandbox.write("app/.backseat/config.toml", "levels.outer = 'deny'");
    sandbox.write("app/src/file", "");
    assert_eq!(fired(&lint(&sandbox), "level"), ["outer insist"]);
    assert_eq!(fired(&lint_in(&sandbox, "app/src", &[]), "level"), ["inner advise", "outer deny"]);
}

#[test]
fn the_detectors_flag_means_those_alone() {
    let sandbox = Sandbox::new();
    sandbox.principle("of-project", FLAGS_BAD);
    sandbox.principle_in("a", "first", FLAGS_BAD);
    sandbox.principle_in("b", "second", FLAGS_BAD);
    sandbox.write(".backseat/config.toml", "[levels]\nfirst = 'insist'\nof-project = 'deny'");
    sandbox.write("empty/file", "");
    let run = lint_in(&sandbox, "", &["--detectors", "a", "--detectors", "b/second"]);
    assert_eq!((fired(&run, "level").join(", ").as_str(), run.stderr.as_str()), ("first insist, second advise", ""));
    for folder in ["missing", "empty"] {
        assert!(lint_in(&sandbox, "", &["--detectors", folder]).exits(2).stderr.contains(folder));
    }
}

#[test]
fn a_project_cannot_undo_the_users_denial() {
    for (file, content) in [
        (".backseat/config.toml", "levels.destructive-git = 'off'"),
        (".backseat/config.toml", "builtin = false"),
        (".backseat/config.toml", "not toml"),
        (".backseat/config.toml", "detectors = ['../rules']"),
        (".wellactually.json", r#"{ "disabled": ["local/destructive-git"] }"#),
        (".backseat/detectors/destructive-git/principle.md", "# Nothing to see"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.user_config("levels.destructive-git = 'deny'");
        sandbox.principle_in("rules", "destructive-git", &marked("listed"));
        sandbox.write(file, content);
        let findings = lint(&sandbox).json_lines();
        assert_eq!(columns(&findings, &["principle", "level", "event"]), ["destructive-git deny command"], "{content}");
    }
}

#[test]
fn the_disabled_list_is_honoured() {
    let sandbox = Sandbox::new();
    sandbox.write(".wellactually.json", "\u{feff}{ \"disabled\": [\"someone/destructive-git\"], \"other\": 1 }\r\n");
    assert_eq!(lint(&sandbox).exits(0).stdout, "");
}

#[test]
fn a_file_saved_on_windows_is_read_alike() {
    let sandbox = Sandbox::new();
    sandbox.write(".backseat/config.toml", "\u{feff}[levels]\r\n\r\ndestructive-git = \"insist\"\r\n");
    assert_eq!(fired(&lint(&sandbox).exits(1), "level"), ["destructive-git insist"]);
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn each_mistake_is_named_with_its_file() {
    let sandbox = Sandbox::new();
    sandbox.user_config("levels.keep-tests = 'deny'");
    let levels = "[levels]\ndestructive-gti = 'deny'\ndestructive-git = 'block'\nkeep-tests = 'off'\n";
    sandbox.write(".backseat/config.toml", format!("bultin = false\n[agent]\nbase_url = 'http://localhost'\n{levels}"));
    sandbox.write("app/.backseat/config.toml", "builtin = 'no'\n");
    let run = lint_in(&sandbox, "app", &[]).exits(2);
    assert_eq!(fired(&run, "level"), ["destructive-git advise"]);
    insta::assert_snapshot!(sandbox.shown(&Run { stdout: String::new(), ..run }));
}

#[test]
fn the_version_names_the_engines_and_a_missing_one_says_how_to_get_it() {
    let sandbox = Sandbox::new();
    let version = sandbox.run(&["--version"]).exits(0).stdout;
    assert!(version.contains("quickjs"), "{version}");
    let run = lint_in(&sandbox, "", &["--engine", "v8"]);
    if version.contains("v8") {
        assert_eq!(fired(&run.exits(1), "level"), ["destructive-git advise"]);
    } else {
        assert!(run.exits(2).stderr.contains("--features v8"));
    }
}
