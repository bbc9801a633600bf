use std::process::Command;

use serde_json::json;

use crate::Bench;

fn git(bench: &Bench, words: &str) {
    let mut command = Command::new("git");
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(bench.outside.path());
    let output =
        command.args(["-c", "user.name=Ada", "-c", "user.email=a@example.com"]).args(words.split(' ')).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}

/// A branch with two commits, in a repository of which the workspace is one folder.
fn branch() -> Bench {
    let bench = Bench::new();
    git(&bench, "init -b main");
    bench.write("old.key", "private\nprivate\nprivate\n");
    git(&bench, "add .");
    git(&bench, "commit -m base");
    git(&bench, "checkout -b topic");
    git(&bench, "mv work/old.key work/new.pem");
    for name in ["../outside", ".env", "a b/Secrets/[x]", "é/ID_RSA"] {
        bench.write(name, "private\n");
    }
    bench.write("a b/public", "é".repeat(200));
    git(&bench, "add .");
    git(&bench, "commit -m first -m body");
    git(&bench, "commit --allow-empty -m second");
    bench
}

#[test]
fn the_diff_hides_what_is_blocked_or_outside() {
    let bench = branch();
    let diff = bench.ok("git_diff_branch", &json!({}));
    assert!(diff.contains("+++ b/a b/public") && diff.matches("diff --git").count() == 1, "{diff}");
    assert_eq!(bench.ok("git_diff_branch", &json!({"base": "HEAD"})), "(no changes)");
    for cap in [200, 201] {
        let cut = bench.ok("git_diff_branch", &json!({"max_bytes": cap}));
        assert!(cut.len() <= cap && diff.starts_with(cut.strip_suffix("\n[... truncated]").unwrap()), "{cut}");
    }
}

#[test]
fn the_log_lists_the_branch_alone() {
    let bench = branch();
    let log = bench.ok("git_log_branch", &json!({}));
    assert!(log.contains(" Ada  first\nbody\n") && log.matches("\n---").count() == 2, "{log}");
    assert!(bench.ok("git_log_branch", &json!({"limit": 1})).ends_with(" Ada  second\n\n---\n"));
}

#[test]
fn a_base_can_only_be_a_commit() {
    let bench = branch();
    for tool in ["git_diff_branch", "git_log_branch"] {
        for base in ["--output=../made", " -p"] {
            bench.refuses(tool, &json!({"base": base}), "must not start with");
        }
        for base in ["nowhere", "HEAD:work/.env", "HEAD:outside", "../outside", "main -- ..", "HEAD^{tree}"] {
            bench.refuses(tool, &json!({"base": base}), "fatal:");
        }
        Bench::new().refuses(tool, &json!({}), "fatal:");
    }
}

#[test]
fn the_repository_cannot_make_a_diff_run_a_program() {
    let bench = branch();
    bench.write(".gitattributes", "* diff=loud\n");
    let config = "[diff]\nexternal = touch ran\n[diff \"loud\"]\ntextconv = touch ran\n[core]\nfsmonitor = touch ran\n";
    bench.write("../.git/config", bench.read("../.git/config") + config);
    assert!(bench.ok("git_diff_branch", &json!({})).contains("+éé"));
    assert!(!bench.path("ran").exists() && !bench.path("../ran").exists());
}
