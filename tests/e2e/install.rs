//! `install` and `uninstall`.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use backseat_hosts::{Env, Host, install};
use serde_json::Value;

use crate::support::{BACKSEAT, Run, Sandbox, checkout, symlink};

pub const HOSTS: [&str; 8] = ["claude", "codex", "gemini", "pi", "opencode", "copilot", "qwen", "cursor"];
/// A `PATH` with a shell and git, but without us.
pub const SYSTEM_PATH: &str = if cfg!(windows) {
    r"C:\Windows\System32;C:\Windows\System32\WindowsPowerShell\v1.0;C:\Program Files\Git\cmd"
} else {
    "/usr/bin:/bin"
};

/// The system's `PATH`, after a folder that holds only the binary.
pub fn path_with_backseat(sandbox: &Sandbox) -> OsString {
    let folder = sandbox.root.join("bin");
    if fs::create_dir(&folder).is_ok() {
        if cfg!(windows) {
            fs::copy(BACKSEAT, folder.join("backseat.exe")).unwrap();
        } else {
            symlink(BACKSEAT, folder.join("backseat")).unwrap();
        }
    }
    std::env::join_paths([folder].into_iter().chain(std::env::split_paths(SYSTEM_PATH))).unwrap()
}

/// Runs the binary as a user does who has it on `PATH`.
pub fn run(sandbox: &Sandbox, args: &[&str]) -> Run {
    Run::of(sandbox.command(args).env("PATH", path_with_backseat(sandbox)), "")
}

fn command(sandbox: &Sandbox, event: &str) -> String {
    let settings: Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

/// What version 0.1.0 installed for a host.
pub fn earlier(host: &str) -> String {
    fs::read_to_string(checkout(&format!("tests/fixtures/installs/{host}.txt"))).unwrap()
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
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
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
    #[cfg(unix)]
    fs::set_permissions(&real, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
    fs::create_dir(sandbox.home.join(".gemini")).unwrap();
    symlink(&real, sandbox.home.join(".gemini/settings.json")).unwrap();

    run(&sandbox, &["install", "gemini", "--user"]).exits(0);
    assert!(sandbox.read(&real).contains("[1,2],\r\n\t\"hooks\": {\r\n\t\t\"SessionStart\""));
    run(&sandbox, &["uninstall", "gemini", "--user"]).exits(0);
    assert_eq!(sandbox.read(&real), settings);
    #[cfg(unix)]
    assert_eq!(crate::support::mode(&real), 0o600);
    assert_eq!(names(real.parent().unwrap()), ["gemini.json"]);
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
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
#[cfg_attr(windows, ignore = "is about the command for Unix")]
fn the_committed_command_is_silent_for_a_colleague_without_the_binary() {
    let sandbox = Sandbox::new();
    run(&sandbox, &["install", "claude"]).exits(0);
    let command = command(&sandbox, "PreToolUse");
    assert!(!command.contains(sandbox.root.to_str().unwrap()));
    let run = Run::of(sandbox.program("/bin/sh").args(["-c", &command]).env("PATH", SYSTEM_PATH), "{}").exits(0);
    assert_eq!(run.stdout + &run.stderr, "");
}

#[test]
#[cfg_attr(windows, ignore = "is about the command for Unix")]
fn a_users_install_works_where_the_hosts_path_lacks_the_binary() {
    let sandbox = Sandbox::bare();
    sandbox.principle("always", "onPrompt({ detect: () => [{}] });");
    run(&sandbox, &["install", "claude", "--user"]).exits(0);
    let settings: Value = serde_json::from_str(&sandbox.read(sandbox.home.join(".claude/settings.json"))).unwrap();
    let command = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    let prompt = backseat_hosts::hook::sample(Host::Claude, "s", sandbox.project.to_str().unwrap(), "Hi");
    let answer = Run::of(sandbox.program("/bin/sh").args(["-c", command]).env("PATH", SYSTEM_PATH), prompt).exits(0);
    assert!(answer.stdout.contains("The full advice of always"), "{answer:?}");

    // Codex has approved the earlier command.
    sandbox.write(sandbox.home.join(".codex/hooks.json"), earlier("codex"));
    assert_eq!(run(&sandbox, &["install", "codex", "--user", "--agent"]).exits(0).json()["changed"], false);
}

#[test]
#[cfg(unix)]
#[ignore = "needs PowerShell"]
fn what_windows_installs_works_in_powershell_and_in_a_unix_shell() {
    let powershell = which::which("pwsh").expect("this test needs pwsh on PATH");
    let sandbox = Sandbox::bare();
    sandbox.principle("always", "onPrompt({ detect: () => [{}] });\nonOutput({ detect: () => [{}] });");
    let odd = sandbox.root.join("Jo's $PATH ’é`");
    symlink(BACKSEAT, &odd).unwrap();
    for (host, key, shells) in [
        (Host::Claude, "command", &[&powershell, Path::new("/bin/sh")][..]),
        (Host::Codex, "commandWindows", &[&powershell]),
        (Host::Copilot, "powershell", &[&powershell]),
        (Host::Qwen, "command", &[Path::new("/bin/sh")]),
    ] {
        let run = |shell: &Path, program: &str, path: OsString| {
            let change =
                install::Site::project(host, &sandbox.project).install_on(install::System::Windows, &program.into());
            let settings: Value = serde_json::from_str(&change.unwrap().new.unwrap()).unwrap();
            let entry = &settings["hooks"]["Stop"][0];
            let command = entry["hooks"][0].get(key).unwrap_or(&entry[key]).as_str().unwrap();
            let session = format!("{} {program}", shell.display());
            let payload = backseat_hosts::hook::sample(host, &session, sandbox.project.to_str().unwrap(), "Hi");
            let quiet = [("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("POWERSHELL_UPDATECHECK", "Off")];
            Run::of(sandbox.program(shell).args(["-c", command]).env("PATH", path).envs(quiet), payload).exits(0).stdout
        };
        for shell in shells {
            assert!(run(shell, "backseat", path_with_backseat(&sandbox)).contains("advice of always"), "{host}");
            assert_eq!(run(shell, "backseat", SYSTEM_PATH.into()), "", "{host}");
        }
        assert!(run(&powershell, odd.to_str().unwrap(), SYSTEM_PATH.into()).contains("advice of always"), "{host}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn the_skill_comes_and_goes_with_the_hook_unless_it_is_the_users_own() {
    let (sandbox, skill) = (Sandbox::new(), ".claude/skills/backseat/SKILL.md");
    run(&sandbox, &["install", "claude", "--no-skill"]).exits(0);
    run(&sandbox, &["install", "claude", "--dry-run"]).exits(0);
    assert!(!sandbox.project.join(skill).exists());
    assert!(run(&sandbox, &["install", "claude"]).exits(0).stdout.contains(skill));
    assert!(sandbox.read(skill).starts_with("---\nname: backseat\n"));
    sandbox.write(skill, "Mine.");
    for verb in ["install", "uninstall"] {
        run(&sandbox, &[verb, "claude"]).exits(0);
        assert_eq!(sandbox.read(skill), "Mine.");
    }
}

#[test]
fn in_a_linked_worktree_codex_gets_the_hook_in_the_main_checkout() {
    let sandbox = Sandbox::new();
    let own = sandbox.write(".git/worktrees/other/HEAD", "");
    let link = sandbox.write("../other/.git", format!("gitdir: {}\n", own.parent().unwrap().display()));
    let install = |args| Run::of(sandbox.command(args).current_dir(link.parent().unwrap()), "").exits(0).stdout;
    assert!(install(&["install", "codex", "--no-skill"][..]).contains("Make a folder .codex"));
    assert!(!install(&["install", "codex"][..]).contains("Make a folder .codex"));
    assert!(sandbox.project.join(".codex/hooks.json").exists() && !link.with_file_name(".codex/hooks.json").exists());
}

#[test]
fn the_wiring_loses_what_is_taken_out_or_switched_off() {
    let sandbox = Sandbox::new();
    run(&sandbox, &["install", "claude"]).exits(0);
    let has = |point: &str| {
        let wiring =
            install::wiring(&sandbox.project, &Env::with_home(&sandbox.home), &|file| fs::read_to_string(file).ok());
        wiring.iter().any(|(_, _, name)| name == point)
    };
    assert!(has("PreToolUse Bash") && has("Stop"));
    sandbox.write(".claude/settings.json", sandbox.read(".claude/settings.json").replace("Bash|", ""));
    assert!(!has("PreToolUse Bash") && has("Stop"));
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks":true}"#);
    assert!(!has("Stop"));
}

#[test]
#[cfg(target_os = "linux")]
fn an_administrators_ban_on_hooks_is_an_obstacle() {
    let sandbox = Sandbox::new();
    sandbox.write("etc/claude-code/managed-settings.d/a.json", r#"{"allowManagedHooksOnly":true}"#);
    sandbox.write("etc/codex/requirements.toml", "allow_managed_hooks_only = true");
    for host in [Host::Claude, Host::Codex] {
        let env = Env::with_home(&sandbox.home).rooted(&sandbox.project);
        let trust = install::Site::project(host, &sandbox.project).trust("", &sandbox.project, &env);
        assert!(trust.obstacles[0].silent && trust.obstacles[0].step.contains("administrator"), "{trust:?}");
    }
}
