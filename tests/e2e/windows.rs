//! The main commands with Windows' own paths. Only the last test needs a program that Wine lacks.

use std::fs;

use serde_json::{Value, json};

use crate::install;
use crate::support::{BACKSEAT, Run, Sandbox, checkout};

/// Flags written lines below `src` that hold `BAD`, if the project's file `rules/on` can be found from there.
const NO_BAD: &str = "import fs from 'node:fs';
    import path from 'node:path';
    onWrite({ globs: ['src/**/*.ts'], detect: (e) =>
        fs.existsSync(path.join(path.dirname(e.file.path), '../rules/on')) ? e.written.filter((w) => /BAD/.test(w.text)) : [] });";

fn project() -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.write("rules/on", "");
    sandbox.principle("no-bad", NO_BAD);
    sandbox
}

/// Claude Code's calls of the hook, which must not complain.
fn hook(sandbox: &Sandbox, cwd: &str, event: &str, tool: &str, input: &Value) -> Value {
    let payload = json!({
        "hook_event_name": event, "session_id": "session", "cwd": cwd, "tool_use_id": input.to_string(),
        "tool_name": tool, "tool_input": input, "tool_response": { "type": "create", "stdout": "" },
    });
    let run = sandbox.run_with_input(&["hook", "claude"], format!("\u{feff}{payload}\r\n")).exits(0);
    assert_eq!(run.stderr, "");
    let reply = if run.stdout.is_empty() { Value::Null } else { run.json() };
    assert_eq!(reply["systemMessage"], Value::Null);
    reply["hookSpecificOutput"].clone()
}

fn advice(reply: &Value) -> &str {
    reply["additionalContext"].as_str().unwrap_or_default()
}

#[test]
fn the_demo_has_findings() {
    let run = Sandbox::new().run(&["lint", "--demo"]).exits(0);
    assert!(run.stdout.contains("findings in 1 session"), "{run:?}");
}

#[test]
fn the_built_ins_pass_their_tests() {
    let sandbox = Sandbox::new();
    let run = Run::of(sandbox.command(&["test", "detectors"]).current_dir(checkout("")), "").exits(0);
    assert!(run.stdout.contains("keep-tests") && run.stdout.contains("passed"), "{run:?}");
}

#[test]
fn a_folder_is_checked_by_either_slash_and_again_after_its_detector_changes() {
    let sandbox = project();
    sandbox.write("src/a b.ts", "fine\r\nBAD\r\n");
    sandbox.write("other/c.ts", "BAD\r\n");
    let found = |folder: &str, code| -> Vec<String> {
        let run = sandbox.run(&["check", folder, "--format", "github"]).exits(code);
        assert!(!run.stderr.contains("cache"), "{run:?}");
        run.stdout.lines().filter_map(|line| Some(line.split_once(",line=2")?.0.to_owned())).collect()
    };
    for folder in [".", r".\src", "src/", sandbox.project.to_str().unwrap()] {
        assert_eq!(found(folder, 1), ["::warning file=src/a b.ts"], "{folder}");
    }
    sandbox.principle("no-bad", "onWrite({ detect: () => [] });");
    assert!(found(".", 0).is_empty());
}

#[test]
fn a_write_is_in_the_project_however_its_path_is_spelled() {
    let sandbox = project();
    let root = sandbox.project.to_str().unwrap();
    let in_git_bash = format!("/{}{}", root[..1].to_lowercase(), root[2..].replace('\\', "/"));
    let folders = [root, &root.to_lowercase(), &format!(r"\\?\{root}"), &in_git_bash];
    for (at, (cwd, folder)) in folders.iter().flat_map(|folder| [(root, *folder), (*folder, root)]).enumerate() {
        sandbox.write(format!("src/{at}.ts"), "fine\r\nBAD\r\n");
        let input = json!({ "file_path": format!(r"{folder}\src\{at}.ts"), "content": "fine\r\nBAD\r\n" });
        let reply = hook(&sandbox, cwd, "PostToolUse", "Write", &input);
        assert!(advice(&reply).contains(&format!("\"src/{at}.ts\"")), "{folder} from {cwd}: {reply}");
    }
}

#[test]
fn a_powershell_command_is_denied() {
    let sandbox = Sandbox::new();
    sandbox.write(".backseat/config.toml", "[levels]\r\nno-skipped-hooks = \"deny\"\r\n");
    let decision = |command| {
        let cwd = sandbox.project.to_str().unwrap();
        hook(&sandbox, cwd, "PreToolUse", "PowerShell", &json!({ "command": command }))["permissionDecision"].clone()
    };
    assert_eq!(decision(r"Set-Location .\src; & git.exe commit --no-verify -m 'wip'"), "deny");
    assert_eq!(decision(r"Set-Location .\src; & git.exe commit -m 'not --no-verify'"), Value::Null);
}

#[test]
fn the_scan_sees_what_a_powershell_command_changed() {
    let sandbox = project();
    let cwd = sandbox.project.to_str().unwrap();
    sandbox.write("src/old.ts", "was BAD\r\n");
    for (command, file, content) in [
        (r"Set-Content -Path src\new.ts -Value ('fine', 'BAD')", "src/new.ts", "fine\r\nBAD\r\n"),
        (r"$lines = 'B' + 'AD'; $lines | Add-Content .\src\old.ts", "src/old.ts", "was BAD\r\nBAD\r\n"),
        (r"echo fine BAD > src\echoed.ts", "src/echoed.ts", "fine\r\nBAD\r\n"),
    ] {
        let input = json!({ "command": command });
        assert_eq!(hook(&sandbox, cwd, "PreToolUse", "PowerShell", &input), Value::Null);
        sandbox.write(file, content);
        let reply = hook(&sandbox, cwd, "PostToolUse", "PowerShell", &input);
        let advice = advice(&reply);
        assert!(advice.contains(&format!("\"{file}\"")) && advice.contains("line 2"), "{command}: {reply}");
        assert!(!advice.contains("line 1"), "{command}: {reply}");
    }
}

#[test]
fn each_host_gets_a_command_for_its_shell() {
    let sandbox = Sandbox::new();
    for (host, file, expected) in [
        ("claude", ".claude/settings.json", r#""command": "backseat hook claude; exit 0""#),
        ("claude", ".claude/settings.json", "|PowerShell|"),
        ("codex", ".codex/hooks.json", r#""commandWindows": "if (Get-Command backseat "#),
        ("gemini", ".gemini/settings.json", r#""command": "backseat hook gemini; exit 0""#),
        ("copilot", ".github/hooks/backseat.json", r#""powershell": "if (Get-Command backseat "#),
        ("qwen", ".qwen/settings.json", r#""command": "backseat hook qwen || exit 0""#),
        ("cursor", ".cursor/hooks.json", r#""command": "backseat hook cursor; exit 0""#),
    ] {
        install::run(&sandbox, &["install", host]).exits(0);
        assert!(sandbox.read(file).contains(expected), "{}", sandbox.read(file));
        install::run(&sandbox, &["uninstall", host]).exits(0);
        assert!(!sandbox.project.join(file).exists(), "{file}");
    }
}

/// Installs the hooks with `run`, and has `doctor` start each as its host would.
fn assert_answer(hosts: &[&str], run: impl Fn(&[&str]) -> Run) {
    for host in hosts {
        run(&["install", host]).exits(0);
    }
    let report = run(&["doctor", "--agent"]).json();
    let hooks = report["hooks"].as_array().unwrap();
    assert!(hooks.len() == hosts.len() && hooks.iter().all(|hook| hook["answers"] == true), "{report:#}");
}

#[test]
fn the_hooks_that_need_no_powershell_answer() {
    let sandbox = Sandbox::bare();
    assert_answer(&["qwen", "pi", "opencode"], |args| install::run(&sandbox, args));
}

#[test]
fn every_hook_answers_from_path_and_from_a_folder_with_a_space() {
    let sandbox = Sandbox::bare();
    assert_answer(&install::HOSTS, |args| install::run(&sandbox, args));
    let program = sandbox.write(sandbox.root.join(r"Jo's Tools\backseat.exe"), fs::read(BACKSEAT).unwrap());
    assert_answer(&install::HOSTS, |args| Run::of(sandbox.program(&program).args(args), ""));
}
