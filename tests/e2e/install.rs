//! `install` and `uninstall`.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::Value;

use crate::support::{BACKSEAT, Run, Sandbox};

pub const HOSTS: [&str; 5] = ["claude", "codex", "gemini", "pi", "opencode"];
/// A `PATH` with a shell and git, but without us.
pub const SYSTEM_PATH: &str = "/usr/bin:/bin";

/// The system's `PATH`, after a folder that holds only the binary.
pub fn path_with_backseat(sandbox: &Sandbox) -> OsString {
    let folder = sandbox.root.join("bin");
    if fs::create_dir(&folder).is_ok() {
        symlink(BACKSEAT, folder.join("backseat")).unwrap();
    }
    format!("{}:{SYSTEM_PATH}", folder.display()).into()
}

/// Runs the binary as a user does who has it on `PATH`.
pub fn run(sandbox: &Sandbox, args: &[&str]) -> Run {
    Run::of(sandbox.command(args).env("PATH", path_with_backseat(sandbox)), "")
}

fn command(sandbox: &Sandbox, event: &str) -> String {
    let settings: Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

fn names(folder: &Path) -> Vec<OsString> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()).collect()
}

#[test]
fn installing_twice_changes_nothing_and_uninstalling_leaves_nothing() {
    let sandbox = Sandbox::new();
    for host in HOSTS {
        let changed = |verb| run(&sandbox, &[verb, host, "--agent"]).exits(0).json()["changed"].as_bool().unwrap();
        assert_eq!(["install", "install", "uninstall", "uninstall"].map(changed), [true, false, true, false], "{host}");
    }
    assert_eq!(names(&sandbox.project), [".backseat"]);
    assert!(names(&sandbox.home).is_empty(), "no trust may be granted");
}

#[test]
fn a_dry_run_shows_the_diff_and_the_step_that_is_left() {
    let sandbox = Sandbox::new();
    let settings =
        "{\n  \"hooks\": {\n    \"Stop\": [{ \"hooks\": [{ \"type\": \"command\", \"command\": \"say\" }] }]\n  }\n}\n";
    sandbox.write(".codex/hooks.json", settings);
    insta::assert_snapshot!(sandbox.shown(&run(&sandbox, &["install", "codex", "--dry-run"])));
    assert_eq!(sandbox.read(".codex/hooks.json"), settings);
}

#[test]
fn a_linked_private_file_stays_linked_private_and_in_its_style() {
    let sandbox = Sandbox::new();
    let settings = "\u{feff}{\r\n\t\"z\": 1.0,\r\n\t// Mine.\r\n\t\"a\": [1,2]\r\n}";
    let real = sandbox.write("dotfiles/gemini.json", settings);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    fs::create_dir(sandbox.home.join(".gemini")).unwrap();
    symlink(&real, sandbox.home.join(".gemini/settings.json")).unwrap();

    run(&sandbox, &["install", "gemini", "--user"]).exits(0);
    assert!(sandbox.read(&real).contains("[1,2],\r\n\t\"hooks\": {\r\n\t\t\"SessionStart\""));
    run(&sandbox, &["uninstall", "gemini", "--user"]).exits(0);
    assert_eq!(sandbox.read(&real), settings);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(names(real.parent().unwrap()), ["gemini.json"]);
}

#[test]
fn a_file_that_is_not_ours_to_change_is_left_alone() {
    let sandbox = Sandbox::new();
    for (host, path, content, why) in [
        ("claude", ".claude/settings.json", &b"{\n\"a\": }"[..], "line 2"),
        ("codex", ".codex/hooks.json", b"\xff\xfe{\0}\0", "UTF-8"),
        ("pi", ".pi/extensions/backseat.js", b"export default () => {};", "not written by Backseat"),
    ] {
        let file = sandbox.write(path, content);
        for verb in ["install", "uninstall"] {
            let run = run(&sandbox, &[verb, host]).exits(2);
            assert!(run.stderr.contains(path) && run.stderr.contains(why), "{run:?}");
            assert_eq!(fs::read(&file).unwrap(), content);
        }
    }
}

#[test]
fn each_hosts_variable_moves_the_users_install() {
    let sandbox = Sandbox::new();
    for (host, variable, file) in [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("pi", "PI_CODING_AGENT_DIR", "extensions/backseat.js"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/backseat.js"),
    ] {
        let moved = sandbox.root.join(host);
        Run::of(sandbox.command(&["install", host, "--user"]).env(variable, &moved), "").exits(0);
        assert!(moved.join(file).is_file(), "{host}");
    }
    assert!(names(&sandbox.home).is_empty());
}

#[test]
fn a_project_install_goes_to_the_root_and_never_to_the_home() {
    let sandbox = Sandbox::new();
    let below = sandbox.write("src/a.ts", "");
    Run::of(sandbox.command(&["install", "claude"]).current_dir(below.parent().unwrap()), "").exits(0);
    assert_eq!(command(&sandbox, "PostToolUse"), command(&sandbox, "PostToolUseFailure"));
    let at_home = Run::of(sandbox.command(&["install", "claude"]).current_dir(&sandbox.home), "").exits(2);
    assert!(at_home.stderr.contains("--user"), "{at_home:?}");
}

#[test]
fn the_committed_command_is_silent_for_a_colleague_without_the_binary() {
    let sandbox = Sandbox::new();
    run(&sandbox, &["install", "claude"]).exits(0);
    let command = command(&sandbox, "PreToolUse");
    assert!(!command.contains(sandbox.root.to_str().unwrap()));
    let run = Run::of(sandbox.program("/bin/sh").args(["-c", &command]).env("PATH", SYSTEM_PATH), "{}").exits(0);
    assert_eq!(run.stdout + &run.stderr, "");
}
