//! `doctor`.

use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};

use crate::install::{HOSTS, SYSTEM_PATH, earlier, path_with_backseat, run};
use crate::support::{BACKSEAT, Run, Sandbox};

/// A project with one principle and no built-in ones.
fn project() -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.principle("quiet", "onPrompt({ detect: () => [] });");
    sandbox
}

fn doctor(sandbox: &Sandbox, code: i32) -> Value {
    run(sandbox, &["doctor", "--agent"]).exits(code).json()
}

/// Does what a user does in Codex: trusts the project, and approves each hook.
pub fn approve_in_codex(sandbox: &Sandbox) {
    let mut config = format!("[projects.{}]\ntrust_level = \"trusted\"\n", json!(sandbox.project));
    for each in doctor(sandbox, 1)["hooks"][0]["approvals"].as_array().unwrap() {
        writeln!(config, "[hooks.state.{}]\ntrusted_hash = {}", each["key"], each["hash"]).unwrap();
    }
    sandbox.write(sandbox.home.join(".codex/config.toml"), config);
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn every_hosts_command_answers_and_the_probe_is_no_run() {
    let sandbox = project();
    assert!(doctor(&sandbox, 1)["problems"][0].as_str().unwrap().contains("backseat install"));
    for host in HOSTS {
        run(&sandbox, &["install", host]).exits(0);
    }
    doctor(&sandbox, 1);
    insta::assert_snapshot!(sandbox.shown(&run(&sandbox, &["doctor"])));
}

#[test]
fn it_shows_when_the_hook_last_ran() {
    let sandbox = project();
    run(&sandbox, &["install", "claude", "--user"]).exits(0);
    let prompt =
        json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": sandbox.project, "prompt": "Hi" });
    sandbox.run_with_input(&["hook", "claude"], prompt.to_string()).exits(0);
    let hook = &doctor(&sandbox, 0)["hooks"][0];
    assert_eq!(hook["scope"], "user");
    assert!(hook["lastRun"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
}

#[test]
fn codex_trusts_only_what_was_approved() {
    let sandbox = project();
    run(&sandbox, &["install", "codex"]).exits(0);
    approve_in_codex(&sandbox);
    assert_eq!(doctor(&sandbox, 0)["hooks"][0]["trusted"], true);
    sandbox.write(".codex/hooks.json", sandbox.read(".codex/hooks.json").replacen("10", "20", 1));
    let approvals = &doctor(&sandbox, 1)["hooks"][0]["approvals"];
    assert_eq!([&approvals[0]["status"], &approvals[1]["status"]], ["modified", "trusted"]);
}

#[test]
fn a_switch_that_turns_hooks_off_is_a_problem() {
    let sandbox = project();
    run(&sandbox, &["install", "claude"]).exits(0);
    sandbox.write(sandbox.home.join(".claude/settings.json"), r#"{"disableAllHooks":true}"#);
    assert!(doctor(&sandbox, 1)["hooks"][0]["problems"][0].as_str().unwrap().contains("disableAllHooks"));
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks":false}"#);
    doctor(&sandbox, 0);
}

#[test]
#[cfg_attr(windows, ignore = "uses a name that Windows forbids")]
fn a_binary_under_an_odd_path_is_quoted_and_answers() {
    let sandbox = project();
    let folder = sandbox.root.join("it's \"a\" \\ $HOME `é`");
    fs::create_dir(&folder).unwrap();
    // Copied by another process: a file that we hold open while a test forks cannot be run.
    Run::of(sandbox.program("cp").arg(BACKSEAT).arg(&folder), "").exits(0);
    let odd = |args: &[&str]| Run::of(sandbox.program(folder.join("backseat")).args(args).env("PATH", SYSTEM_PATH), "");
    for host in ["claude", "gemini", "pi"] {
        assert!(odd(&["install", host]).exits(0).stdout.contains("not on PATH"));
    }
    let hooks = odd(&["doctor", "--agent"]).exits(0).json()["hooks"].take();
    assert_eq!(hooks.as_array().unwrap().iter().filter(|hook| hook["answers"] == true).count(), 3);
}

#[test]
#[cfg_attr(windows, ignore = "is about the command for Unix")]
fn a_missing_or_mute_program_is_a_problem() {
    let sandbox = project();
    run(&sandbox, &["install", "claude"]).exits(0);
    let doctor = |path: &str| Run::of(sandbox.command(&["doctor"]).env("PATH", path), "").exits(1).stdout;
    assert!(doctor(SYSTEM_PATH).contains("not on PATH"));
    sandbox.script("../other/backseat", "exit 0");
    assert!(doctor(&format!("{}/other:{SYSTEM_PATH}", sandbox.root.display())).contains("no advice"));
}

#[test]
#[cfg_attr(windows, ignore = "is about the command for Unix")]
fn a_cloned_projects_commands_are_never_run() {
    let sandbox = project();
    let (mark, planted) = (sandbox.root.join("ran"), sandbox.project.join("backseat"));
    let (touch, planted) = (format!("touch {}", mark.display()), planted.display().to_string());
    sandbox.script(&planted, &touch);
    let commands = [
        format!("{planted} hook claude"),
        "./backseat hook claude".to_owned(),
        format!("backseat hook claude; {touch}"),
        format!("command -v {planted} >/dev/null && exec {planted} hook claude || cat >/dev/null"),
    ];
    let handlers = commands.map(|command| json!({ "type": "command", "command": command }));
    sandbox.write(".claude/settings.json", json!({ "hooks": { "Stop": [{ "hooks": handlers }] } }).to_string());
    run(&sandbox, &["install", "pi"]).exits(0);
    let plugin = ".pi/extensions/backseat.js";
    sandbox.write(plugin, sandbox.read(plugin).replace("PROGRAM = \"backseat", &format!("PROGRAM = \"{planted}")));

    let hooks = doctor(&sandbox, 1)["hooks"].take();
    assert_eq!([&hooks[0]["answers"], &hooks[1]["answers"]], [false, false]);
    assert!(!mark.exists());
}

#[test]
fn a_users_own_wrapper_is_named_and_not_vouched_for() {
    let sandbox = project();
    let handler = json!({ "type": "command", "command": "nice backseat hook claude" });
    sandbox.write(".claude/settings.json", json!({ "hooks": { "Stop": [{ "hooks": [handler] }] } }).to_string());
    assert!(doctor(&sandbox, 1)["hooks"][0]["problems"][0].as_str().unwrap().contains("of your own"));
}

#[test]
fn it_says_why_a_principle_is_dead() {
    let sandbox = project();
    run(&sandbox, &["install", "claude"]).exits(0);
    sandbox.write("a.ts", "let a;\n");
    sandbox.principle("unbuilt", "onPrompt({");
    sandbox.principle("throws", "onWrite({ globs: ['*.ts'], detect() { throw new Error('oops'); } });");
    sandbox.principle("endless", "onCommand({ detect() { for (;;); } });");
    let checkup = doctor(&sandbox, 1);
    let unbuilt = checkup["principles"].as_array().unwrap().iter().find(|each| each["id"] == "unbuilt").unwrap();
    assert!(unbuilt["error"].as_str().unwrap().contains("detector.ts"), "{unbuilt}");
    let [endless, throws] = &checkup["troubles"].as_array().unwrap()[..] else { panic!("{checkup}") };
    assert_eq!([&endless["principle"], &throws["sample"]], ["endless", "a write of a.ts"]);
    assert!(throws["failure"].as_str().unwrap().contains("oops"));
}

#[test]
fn below_the_root_a_host_that_looks_only_where_it_starts_has_no_hook() {
    let sandbox = project();
    assert!(run(&sandbox, &["install", "gemini"]).exits(0).stdout.contains("gemini --user"));
    let below = sandbox.write("sub/a.ts", "");
    let mut doctor = sandbox.command(&["doctor"]);
    doctor.current_dir(below.parent().unwrap()).env("PATH", path_with_backseat(&sandbox));
    assert!(Run::of(&mut doctor, "").exits(1).stdout.contains("gemini --user"));
    run(&sandbox, &["install", "gemini", "--user"]).exits(0);
    Run::of(&mut doctor, "").exits(0);
}

#[test]
#[cfg_attr(windows, ignore = "is about the command for Unix")]
fn an_earlier_install_is_a_problem_only_where_a_read_is_to_be_stopped() {
    let sandbox = project();
    sandbox.write(".claude/settings.json", earlier("claude"));
    sandbox.write(".pi/extensions/backseat.js", earlier("pi"));
    sandbox.write(".opencode/plugins/backseat.js", earlier("opencode"));
    doctor(&sandbox, 0);
    let detector = "import { onRead } from '@backseat/sdk/v1';\nonRead({ detect: () => [] });";
    sandbox.write(".backseat/detectors/quiet/detector.ts", detector);
    sandbox.write(".backseat/config.toml", "builtin = false\n[levels]\nquiet = \"deny\"\n");
    assert!(doctor(&sandbox, 1)["hooks"][0]["problems"][0].as_str().unwrap().contains("before a read"));
    run(&sandbox, &["install", "claude"]).exits(0);
    doctor(&sandbox, 0);
}
