//! `add`, `update`, `remove` and `sync`, with packs from a local git URL.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{CONFIG, listed};
use crate::lint::FLAGS_BAD;
use crate::support::{Run, Sandbox};

const LOCK: &str = ".backseat/lock.toml";

/// A repository beside the project.
struct Remote<'a> {
    sandbox: &'a Sandbox,
    folder: PathBuf,
}

impl<'a> Remote<'a> {
    /// One with the principle `no-bad`, tagged `v1`.
    fn new(sandbox: &'a Sandbox, name: &str) -> Self {
        let remote = Self { sandbox, folder: sandbox.root.join(name) };
        sandbox.principle_in(remote.folder.join("principles"), "no-bad", FLAGS_BAD);
        remote.git(&["init"]);
        remote.commit();
        remote.git(&["tag", "-am", "The first", "v1"]);
        remote
    }

    fn git(&self, args: &[&str]) -> String {
        self.sandbox.git(&[&["-C", self.folder.to_str().unwrap()], args].concat()).trim().to_owned()
    }

    fn commit(&self) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-m", "More"]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn grow(&self, id: &str) -> String {
        self.sandbox.principle_in(self.folder.join("principles"), id, FLAGS_BAD);
        self.commit()
    }

    fn url(&self) -> String {
        format!("file://{}", self.folder.display())
    }
}

fn store(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".local/share/backseat/packs")
}

/// The project's two files, as far as they exist.
fn files(sandbox: &Sandbox) -> [Option<String>; 2] {
    [CONFIG, LOCK].map(|file| fs::read_to_string(sandbox.project.join(file)).ok())
}

#[test]
fn a_pack_stays_at_its_commit_until_it_is_updated() {
    let sandbox = Sandbox::bare();
    let remote = Remote::new(&sandbox, "acme.git");
    let first = remote.git(&["rev-parse", "HEAD"]);
    let added = sandbox.run(&["add", &remote.url()]).exits(0);
    assert_eq!((added.stdout, added.stderr), (format!("Added acme at {}: 1 principle\n", &first[..12]), String::new()));
    assert_eq!(sandbox.read(CONFIG), format!("builtin = false\n\n[packs.acme]\ngit = \"{}\"\n", remote.url()));
    assert!(sandbox.read(LOCK).contains(&first));

    let second = remote.grow("newer");
    fs::remove_dir_all(store(&sandbox)).unwrap();
    sandbox.run(&["sync"]).exits(0);
    assert_eq!(listed(&sandbox, &["Principle", "Source"]), ["no-bad pack acme"]);

    let pack = &sandbox.run(&["update", "--agent"]).exits(0).json()["packs"][0];
    assert_eq!(json!([pack["previous"], pack["commit"]]), json!([first, second]));
    assert_eq!(listed(&sandbox, &["Principle"]), ["newer", "no-bad"]);

    sandbox.run(&["remove", "acme"]).exits(0);
    assert_eq!(files(&sandbox), [Some("builtin = false\n".into()), None]);
    assert!(sandbox.run(&["remove", "acme"]).exits(2).stderr.contains("no pack is named `acme`"));
}

#[test]
fn a_revision_is_a_tag_a_branch_or_a_commit() {
    let sandbox = Sandbox::bare();
    let remote = Remote::new(&sandbox, "acme");
    let first = remote.git(&["rev-parse", "HEAD"]);
    remote.git(&["switch", "-c", "release/2"]);
    let second = remote.grow("newer");
    remote.git(&["switch", "main"]);
    for (rev, commit) in [("v1", &first), ("release/2", &second), (&first[..9], &first), (&second, &second)] {
        let added = sandbox.run(&["add", &format!("../acme@{rev}"), "--agent"]).exits(0).json();
        assert_eq!(added["packs"][0]["commit"], **commit);
        assert!(sandbox.read(CONFIG).ends_with(&format!("git = \"../acme\"\nrev = \"{rev}\"\n")));
    }
}

#[test]
fn a_pack_that_is_missing_or_out_of_step_is_an_error_that_names_the_remedy() {
    let sandbox = Sandbox::bare();
    let remote = Remote::new(&sandbox, "acme");
    sandbox.run(&["add", &remote.url()]).exits(0);
    sandbox.write("a.txt", "BAD\n");
    let says = |remedy: &str| {
        for command in [&["lint", "--demo"][..], &["check", "a.txt"], &["doctor"]] {
            let run = sandbox.run(command);
            assert!(run.code != 0 && (run.stdout + &run.stderr).contains(remedy), "{command:?}");
        }
        let prompt = json!({ "session_id": remedy, "cwd": sandbox.project, "hook_event_name": "UserPromptSubmit", "prompt": "Go" });
        let reply = sandbox.run_with_input(&["hook", "claude"], prompt.to_string()).exits(0).json();
        assert!(reply["systemMessage"].as_str().unwrap().contains(remedy), "{reply}");
    };
    fs::remove_dir_all(store(&sandbox)).unwrap();
    says("`backseat sync`");
    assert!(!store(&sandbox).exists(), "only add, update and sync fetch");

    sandbox.write(CONFIG, sandbox.read(CONFIG) + "rev = 'v1'\n");
    says("`backseat update acme`");
    assert!(sandbox.run(&["sync"]).exits(2).stderr.contains("`backseat update acme`"));
    sandbox.run(&["update", "acme"]).exits(0);
    assert_eq!(sandbox.run(&["check", "a.txt", "--format=jsonl"]).json_lines()[0]["principle"], "no-bad");

    // What is here needs no network.
    fs::remove_dir_all(&remote.folder).unwrap();
    sandbox.run(&["sync"]).exits(0);

    fs::create_dir(sandbox.project.join("submodule")).unwrap();
    sandbox.write(CONFIG, "detectors = ['submodule']");
    says("`git submodule update --init`");
}

#[test]
fn a_pack_brings_defaults_and_is_trusted_no_more_than_a_clone() {
    let sandbox = Sandbox::new();
    let remote = Remote::new(&sandbox, "acme");
    for id in ["destructive-git", "second"] {
        sandbox.principle_in(remote.folder.join(".backseat/detectors"), id, FLAGS_BAD);
    }
    let defaults =
        "detectors = ['/']\n[rules]\nno-bad.level = 'deny'\nsecond.level = 'deny'\ndestructive-git.level = 'off'";
    sandbox.write(remote.folder.join(".backseat/config.toml"), defaults);
    remote.commit();
    sandbox.user_config("levels.destructive-git = 'deny'\nlevels.second = 'insist'");
    sandbox.run(&["add", &remote.url()]).exits(0);

    let rows = listed(&sandbox, &["Principle", "Source", "Level", "Status"]);
    for row in [
        "destructive-git built-in deny on",
        "destructive-git pack acme deny refused",
        "no-bad pack acme deny on",
        "second pack acme insist on",
    ] {
        assert!(rows.iter().any(|each| each == row), "{row}: {rows:?}");
    }
}

#[test]
fn a_pack_of_the_users_own_holds_in_every_project() {
    let sandbox = Sandbox::bare();
    let remote = Remote::new(&sandbox, "acme");
    sandbox.user_config(&format!("levels.no-bad = 'deny'\npacks.acme.git = '{}'", remote.url()));
    sandbox.run(&["update"]).exits(0);
    sandbox.principle("no-bad", "onWrite({ detect: () => [] });");
    assert_eq!(listed(&sandbox, &["Source", "Status"]), ["pack acme on", "project refused"]);
}

#[test]
fn bad_input_gets_a_clear_error_and_changes_nothing() {
    let sandbox = Sandbox::bare();
    let (remote, other) = (Remote::new(&sandbox, "acme"), Remote::new(&sandbox, "fork/acme"));
    let empty = Remote::new(&sandbox, "empty");
    empty.git(&["rm", "-r", "principles"]);
    empty.commit();
    sandbox.run(&["add", &remote.url()]).exits(0);
    let before = files(&sandbox);
    for (address, message) in [
        ("../nowhere".to_owned(), "cannot fetch ../nowhere"),
        (format!("{}@v9", remote.url()), "has no revision `v9`"),
        (format!("{}@", remote.url()), "cannot be a pack's revision"),
        (format!("{}@--all", remote.url()), "cannot be a pack's revision"),
        ("--template=/acme".to_owned(), "cannot be a pack's URL"),
        (format!("file://me:secret@{}", sandbox.root.join("more").display()), "holds a password"),
        ("..".to_owned(), "cannot name a pack"),
        (other.url(), "`backseat remove acme`"),
        (empty.url(), "holds no principle"),
    ] {
        let run = sandbox.run(&["add", "--", &address]).exits(2);
        assert!(run.stderr.contains(message), "{address}: {run:?}");
        assert_eq!(files(&sandbox), before);
    }
    assert!(sandbox.run(&["update", "acne"]).exits(2).stderr.contains("`acne`"));

    sandbox.write(CONFIG, "[packs.acme]\ngit = '--template=/acme'");
    assert!(sandbox.run(&["update"]).exits(2).stderr.contains("cannot be a pack's URL"));
    for lock in ["<<<<<<< HEAD", "[packs.acme]\ngit = 'x'\ncommit = '../../..'"] {
        sandbox.write(LOCK, lock);
        for command in [&["sync"][..], &["update"], &["remove", "acme"], &["list"]] {
            assert!(sandbox.run(command).exits(2).stderr.contains("lock.toml: the file is damaged"), "{command:?}");
        }
        assert_eq!(sandbox.read(LOCK), lock);
    }
}

#[test]
fn an_update_that_fails_or_is_killed_midway_leaves_the_old_rules() {
    let sandbox = Sandbox::bare();
    let (first, second) = (Remote::new(&sandbox, "first"), Remote::new(&sandbox, "second"));
    for remote in [&first, &second] {
        sandbox.run(&["add", &remote.url()]).exits(0);
        remote.grow("newer");
    }
    let (before, board) = (files(&sandbox), listed(&sandbox, &["Folder"]));

    // A git that kills the `update` which started it, once that has checked files out.
    let path = std::env::var("PATH").unwrap();
    sandbox.script(
        "../bin/git",
        &format!("PATH='{path}' git \"$@\" || exit\ncase \"$*\" in *read-tree*) kill -9 $PPID;; esac"),
    );
    Run::of(sandbox.command(&["update"]).env("PATH", sandbox.root.join("bin")), "").exits(-1);
    assert_eq!((&files(&sandbox), &listed(&sandbox, &["Folder"])), (&before, &board));

    fs::remove_dir_all(&second.folder).unwrap();
    assert!(sandbox.run(&["update"]).exits(2).stderr.contains("cannot fetch"));
    assert_eq!((&files(&sandbox), &listed(&sandbox, &["Folder"])), (&before, &board));

    sandbox.run(&["update", "first"]).exits(0);
    assert!(listed(&sandbox, &["Principle", "Source"]).contains(&"newer pack first".to_owned()));
}

#[test]
fn the_rest_of_the_configuration_stays_as_it_was_saved() {
    let sandbox = Sandbox::new();
    let config = "\u{feff}# Ours\r\nbuiltin = false # for now\r\n\r\n[levels]\r\n  no-bad = 'deny'\r\n";
    sandbox.write(CONFIG, config);
    sandbox.run(&["add", &Remote::new(&sandbox, "acme").url()]).exits(0);
    assert!(sandbox.read(CONFIG).starts_with(&format!("{config}\r\n[packs.acme]\r\n")));
    assert_eq!(listed(&sandbox, &["Principle", "Level"]), ["no-bad deny"]);
    sandbox.run(&["remove", "acme"]).exits(0);
    assert_eq!(sandbox.read(CONFIG), config);
}
