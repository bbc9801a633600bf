//! Questions put to real repositories.

use std::process::Command;
use std::time::Duration;

use backseat_platform::Stamp;
use tempfile::TempDir;

use crate::{Error, Repo};

/// A repository that a shell script has made.
fn repository(script: &str) -> (TempDir, Repo) {
    let folder = tempfile::tempdir().unwrap();
    shell(&folder, script);
    let repo = Repo::at(folder.path());
    (folder, repo)
}

#[track_caller]
fn shell(folder: &TempDir, script: &str) {
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    let output = shell.current_dir(folder).args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn branches_are_named() {
    let (folder, repo) = repository("git init -qb topic/x");
    assert_eq!((repo.branch().as_deref(), repo.default_branch()), (Some("topic/x"), None));
    let stamp = repo.refs_stamp();
    shell(&folder, "git commit -q --allow-empty -m first; git branch master; git checkout -q --detach");
    assert_ne!(repo.refs_stamp(), stamp);
    assert_eq!((repo.branch(), repo.default_branch().as_deref()), (None, Some("master")));
    shell(&folder, "git remote add origin .; git fetch -q origin; git remote set-head origin topic/x");
    assert_eq!(repo.default_branch().unwrap(), "topic/x");
}

#[test]
fn uncommitted_paths_come_without_a_lock_or_a_program_of_the_repository() {
    let (folder, repo) = repository(
        "git init -q; echo '* filter=a=b' > .gitattributes; echo out > .gitignore; echo 1 | tee kept changed moved
         git add .; git commit -qm first; git mv moved there; echo 2 > changed; touch kept out; mkdir d; touch 'd/a b'
         git config filter.a=b.clean 'touch ran; cat'; git config filter.a=b.required true
         git config core.fsmonitor 'touch ran'",
    );
    let index = repo.index_stamp();
    assert_eq!(repo.uncommitted().unwrap(), ["changed", "d/a b", "moved", "there"]);
    assert!(repo.index().unwrap().get("kept")[0].is_converted);
    assert!(!folder.path().join("ran").exists());
    assert_eq!(repo.index_stamp(), index);
}

#[test]
#[cfg_attr(windows, ignore = "needs the signals or devices of Unix")]
fn a_git_that_hangs_is_stopped() {
    let (_folder, repo) = repository("git init -q; mkfifo pipe; git config include.path ../pipe");
    assert!(matches!(repo.within(Duration::from_millis(50)).index(), Err(Error::Late)));
}

#[test]
fn every_form_of_index_is_read() {
    for (format, form) in [("sha1", "--index-version 4"), ("sha256", "--index-version 2"), ("sha1", "--split-index")] {
        let (_folder, repo) = repository(&format!(
            "git init -q --object-format {format}; mkdir src; echo 1 | tee 'a b' src.txt src/é.rs
             git add .; git update-index --skip-worktree 'a b'; git update-index {form}"
        ));
        let (index, mut blobs) = (repo.index().unwrap(), repo.blobs().unwrap());
        for name in ["a b", "src.txt", "src/é.rs"] {
            let [staged] = index.get(name) else { panic!("{name} is not staged") };
            assert_eq!(blobs.get(&staged.blob).unwrap().unwrap().bytes.unwrap(), b"1\n");
            assert!(staged.has_stamp(&Stamp::at(repo.file(name)).unwrap()) && !staged.is_converted);
            assert!(!staged.has_stamp(&Stamp::at(repo.top()).unwrap()));
            assert_eq!(staged.is_sparse(), name == "a b");
        }
        assert!(index.has_folder("src") && !index.has_folder("sr") && index.get("src").is_empty());
        assert_eq!(blobs.get("HEAD:no such 1").unwrap(), None);
    }
}
