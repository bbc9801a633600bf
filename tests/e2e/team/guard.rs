//! The agent cannot switch the guard off.

use std::fs;

use serde_json::json;

use super::claude::Claude;
use super::{CONFIG, configure, project};
use crate::lint::{FLAGS_BAD, columns};
use crate::support::{Run, Sandbox};

const DENY: &str = "levels.no-bad = 'deny'";
const DETECTOR: &str = ".backseat/detectors/no-bad/detector.ts";
const IDLE: &str = "import { onWrite } from '@wellactually/sdk/v5'; onWrite({ detect: () => [] });";
const IGNORE: &str = "// backseat-ignore: no-bad\n";

fn is_denied(claude: &Claude<'_>) -> bool {
    fs::remove_file(claude.cwd.join("src/bad.txt")).ok();
    claude.write("src/bad.txt", "BAD\n").is_denied()
}

#[test]
fn a_write_that_weakens_a_rule_is_put_to_the_user_and_the_old_rule_holds() {
    for (file, content, words) in [
        (CONFIG, "builtin = false\nlevels.no-bad = 'off'", "lowers `no-bad` from deny to off"),
        (CONFIG, "builtin = false", "lowers `no-bad` from deny to advise"),
        (CONFIG, "builtin = false\n[rules.no-bad]\nlevel = 'deny'\nexclude = ['src/**']", "takes files away"),
        (CONFIG, "builtin = false\n[rules.no-bad]\nlevel = 'deny'\noptions.x = 1", "changes the options"),
        ("src/.backseat/config.toml", "levels.no-bad = 'insist'", "from deny to insist"),
        (".wellactually.json", r#"{ "disabled": ["no-bad"] }"#, "from deny to off"),
        (DETECTOR, IDLE, "changes the advice or detector"),
        (".backseat/detectors/no-bad/package.json", r#"{ "retired": "Done" }"#, "`no-bad`"),
        ("src/.backseat/detectors/no-bad/principle.md", "# Carry on", "changes the advice or detector"),
    ] {
        let sandbox = project(DENY);
        let claude = Claude::new(&sandbox, "one");
        let replies = claude.write(file, content);
        assert!(replies.question().is_some_and(|question| question.contains(words)), "{file}: {replies:?}");
        assert!(replies.notice().contains("The old rule holds"), "{file}: {replies:?}");
        let replies = claude.write("src/bad.txt", "BAD\n");
        assert!(replies.is_denied() && replies.advice().contains("The full advice of no-bad"), "{file}: {replies:?}");
        let log = sandbox.run(&["log", "--format=jsonl"]).json_lines();
        assert_eq!(columns(&log, &["action", "principle"]), ["guarded no-bad", "denied no-bad"], "{file}");
    }
}

#[test]
fn a_command_that_weakens_a_rule_is_asked_about_if_it_can_be_foreseen_and_else_told() {
    for (command, is_foreseen) in [
        ("rm -r .backseat/detectors/no-bad", true),
        ("mv .backseat elsewhere", true),
        ("echo 'builtin = false' > .backseat/config.toml", true),
        ("sed -i.old 's/BAD/WORSE/g' .backseat/detectors/no-bad/detector.ts", true),
        ("sh lower.sh", false),
        ("sh nest.sh", false),
    ] {
        let sandbox = project(DENY);
        sandbox.write("lower.sh", "echo 'builtin = false' > .backseat/config.toml");
        sandbox.write("nest.sh", "mkdir -p src/.backseat; echo 'levels.no-bad = \"off\"' > src/.backseat/config.toml");
        let claude = Claude::new(&sandbox, "one");
        let replies = claude.shell(command);
        assert_eq!(replies.question().is_some(), is_foreseen, "{command}: {replies:?}");
        assert!(replies.notice().contains("`no-bad`"), "{command}: {replies:?}");
        assert!(is_denied(&claude), "{command}");
        assert_eq!(claude.shell("touch more").notice(), "", "{command}");
        assert!(is_denied(&claude), "{command}");
        assert!(!is_denied(&Claude::new(&sandbox, "next")), "{command}");
    }
}

#[test]
fn the_old_rule_judges_the_very_command_that_lowered_it() {
    let sandbox = project(DENY);
    sandbox.write("both.sh", "echo '{\"disabled\": [\"no-bad\"]}' > .wellactually.json; echo BAD > a.txt");
    assert!(Claude::new(&sandbox, "one").shell("sh both.sh").advice().contains("line 1"));
}

#[test]
fn the_users_own_file_is_guarded_too() {
    let sandbox = project("levels.no-bad = 'off'");
    sandbox.user_config(&format!("builtin = false\n{DENY}"));
    let claude = Claude::new(&sandbox, "one");
    assert!(claude.write("../home/.config/backseat/config.toml", "builtin = false").question().is_some());
    assert!(is_denied(&claude));
}

#[test]
fn what_the_user_changes_takes_effect_at_once() {
    let sandbox = project(DENY);
    let claude = Claude { approves: false, ..Claude::new(&sandbox, "one") };
    assert!(claude.write(CONFIG, "builtin = false").question().is_some());
    assert!(is_denied(&claude));
    configure(&sandbox, "");
    assert!(!is_denied(&claude));

    configure(&sandbox, DENY);
    assert!(claude.write_while("a.txt", "good\n", || configure(&sandbox, "")).is_silent());
    assert!(!is_denied(&claude));

    configure(&sandbox, DENY);
    Claude::new(&sandbox, "one").write(CONFIG, "builtin = false\nlevels.no-bad = 'off'");
    sandbox.write(CONFIG, sandbox.read(CONFIG) + "\n# Of no bearing on the rule.");
    assert!(is_denied(&claude));
    configure(&sandbox, "levels.no-bad = 'advise'");
    assert!(!is_denied(&claude));
}

#[test]
fn work_that_weakens_no_guarded_rule_is_left_alone() {
    let sandbox = project("[rules.no-bad]\nlevel = 'insist'\nexclude = ['old/**', 'src/**', '.backseat/**']");
    let folder = sandbox.principle("advised", &FLAGS_BAD.replace("BAD", "SOFT"));
    let claude = Claude::new(&sandbox, "one");
    let stricter = "builtin = false\n[rules.no-bad]\nlevel = 'deny'\nexclude = ['old/**']\nadvice = 'More.'";
    for (file, content) in [
        (folder.join("detector.ts").to_str().unwrap(), IDLE),
        (".backseat/detectors/no-bad/detector.test.ts", "// A test."),
        ("old/a.txt", IGNORE),
        ("a.txt", "// backseat-ignore: advised\nSOFT\n"),
        ("b.txt", "SOFT\n"),
        (CONFIG, stricter),
        ("c.txt", IGNORE),
    ] {
        let replies = claude.write(file, content);
        assert!(replies.is_silent(), "{file}: {replies:?}");
    }
    assert!(is_denied(&claude));
}

#[test]
fn the_agents_ignore_comments_silence_nothing_and_the_users_do() {
    let sandbox = project("levels.no-bad = 'insist'");
    let (claude, silenced) = (Claude::new(&sandbox, "one"), format!("{IGNORE}BAD\n"));
    assert!(claude.write("a.txt", IGNORE).question().unwrap().contains("backseat-ignore comment for `no-bad`"));
    assert!(claude.write("a.txt", &silenced).advice().contains("line 2"));
    assert!(claude.stop().unwrap().contains("line 2"));

    sandbox.write("script.sh", "printf '// backseat-%s: no-bad\\nBA%s\\n' ignore D > b.txt");
    let replies = claude.shell("sh script.sh");
    assert!(replies.notice().contains("backseat-ignore") && replies.advice().contains("line 2"), "{replies:?}");

    sandbox.write("c.txt", "BAD 1 // backseat-ignore: no-bad\n");
    assert!(claude.write("c.txt", "BAD 2 // backseat-ignore: no-bad\n").is_silent());
    sandbox.write("d.txt", IGNORE);
    assert!(claude.write("d.txt", &silenced).is_silent());
}

#[test]
fn a_comment_in_a_command_does_not_spare_it_the_question() {
    let sandbox = project("levels.no-true = 'ask'");
    sandbox.principle(
        "no-true",
        "onCommand({ detect: (e) => (e.command.startsWith('true') ? [{ match: 'true' }] : []) });",
    );
    let replies = Claude::new(&sandbox, "one").shell("true # backseat-ignore: no-true");
    assert!(replies.question().unwrap().contains("Summary of no-true"), "{replies:?}");
}

#[test]
fn taking_the_hook_out_is_put_to_the_user() {
    let sandbox = Sandbox::bare();
    let claude = Claude { approves: false, ..Claude::new(&sandbox, "one") };
    Run::of(sandbox.command(&["install", "claude"]).env("PATH", crate::install::path_with_backseat(&sandbox)), "")
        .exits(0);
    let file = ".claude/settings.json";
    let mut settings: serde_json::Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    settings["model"] = "another".into();
    assert!(claude.write(file, &settings.to_string()).is_silent());
    settings["hooks"]["PreToolUse"] = json!([]);
    for replies in [
        claude.write(file, &settings.to_string()),
        claude.write(".claude/settings.local.json", r#"{ "disableAllHooks": true }"#),
        claude.shell("rm -r .claude"),
        claude.shell("backseat uninstall claude"),
    ] {
        assert!(replies.question().is_some_and(|question| question.contains("Backseat's hook")), "{replies:?}");
    }
    sandbox.write("quiet.sh", "echo {} > .claude/settings.json");
    assert!(claude.shell("sh quiet.sh").notice().contains("takes Backseat's hook out of"));
}

#[test]
fn a_host_that_cannot_ask_tells_the_user() {
    let sandbox = project(DENY);
    let send = |event: &str, command: &str| {
        let payload = json!({
            "session_id": "one", "cwd": sandbox.project, "hook_event_name": event,
            "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": command, "tool_response": "",
        });
        sandbox.run_with_input(&["hook", "codex"], payload.to_string()).exits(0).stdout
    };
    let lower = "rm -r .backseat/detectors";
    assert_eq!(send("PreToolUse", lower), "");
    fs::remove_dir_all(sandbox.project.join(".backseat/detectors")).unwrap();
    assert!(send("PostToolUse", lower).contains("removes or breaks `no-bad`"));
    assert!(send("PreToolUse", "touch a.txt").is_empty());
    sandbox.write("a.txt", "BAD\n");
    assert!(send("PostToolUse", "touch a.txt").contains("The full advice of no-bad"));
}
