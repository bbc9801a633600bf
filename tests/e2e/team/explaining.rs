//! `explain`, `try` and `guide`.

use super::project;
use crate::lint::columns;
use crate::support::Sandbox;

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn explain_shows_the_advice_and_where_each_setting_comes_from() {
    let sandbox = project("[rules.no-sudo]\nlevel = 'ask'\nexclude = ['ops/**']\nadvice = 'Ask in #ops.'");
    sandbox.user_config("rules.no-sudo = { level = 'insist', options = { allowed = ['apt'] } }");
    let folder = sandbox.principle("no-sudo", "");
    let detector = "import { onCommand, onWrite } from '@backseat/sdk/v1';
        onCommand({ when: ['sudo', 'doas'], detect: () => [] });
        onWrite({ globs: ['*.sh'], detect: () => [] });";
    sandbox.write(folder.join("detector.ts"), detector);
    insta::assert_snapshot!(sandbox.shown(&sandbox.run(&["explain", "no-sudo"])));

    let json = sandbox.run(&["explain", "no-sudo", "--agent"]).exits(0).json();
    assert_eq!(columns([&json], &["level", "options"]), [r#"ask {"allowed":["apt"]}"#]);
    assert!(json["setBy"]["level"].as_str().unwrap().ends_with("project/.backseat/config.toml"));
    assert!(sandbox.run(&["explain", "no-sodu"]).exits(2).stderr.contains("did you mean `no-sudo`?"));
}

#[test]
fn try_shows_what_the_agent_would_be_told_and_does_nothing() {
    let sandbox = project("levels.no-touch = 'deny'");
    let code = "const all = { detect: (e) => (e.text.includes('touch') ? [{ match: 'touch' }] : []) };";
    sandbox.principle("no-touch", &format!("{code} onCommand(all); onPrompt(all);"));
    sandbox.write("a.txt", "fine\nBAD\n");
    for (args, expected) in [
        (&["--command", "touch made"][..], "This call was refused"),
        (&["--prompt", "touch it up"], "The full advice of no-touch"),
        (&["a.txt"], "line 2"),
        (&["--command", "ls"], "The agent would be told nothing."),
    ] {
        let run = sandbox.run(&[&["try"], args].concat()).exits(0);
        assert!(run.stdout.contains(expected), "{run:?}");
    }
    assert!(!sandbox.project.join("made").exists() && !sandbox.home.join(".local").exists());
    assert!(sandbox.run(&["try", "missing.txt"]).exits(2).stderr.contains("missing.txt"));
}

#[test]
fn try_says_why_a_rule_does_not_fire() {
    let sandbox = project("rules.no-bad.exclude = ['old/**']");
    let detector = "import { onWrite } from '@backseat/sdk/v1';
        onWrite({ globs: ['*.ts'], when: ['bad'], detect: (e) => e.written.filter((l) => l.text.includes('BAD')) });";
    sandbox.write(".backseat/detectors/no-bad/detector.ts", detector);
    sandbox.write("off/.backseat/config.toml", "levels.no-bad = 'off'");
    for (file, content, reason) in [
        ("off/a.ts", "BAD", "off"),
        ("old/a.ts", "BAD", "excluded"),
        ("a.py", "BAD", "globs"),
        ("a.ts", "fine", "trigger"),
        ("a.ts", "BAD // backseat-ignore: no-bad", "ignored"),
        ("a.ts", "not so bad", "nothing found"),
    ] {
        sandbox.write(file, content);
        let json = sandbox.run(&["try", file, "--only=no-bad", "--agent"]).exits(0).json();
        assert_eq!(columns(json["silent"].as_array().unwrap(), &["principle", "reason"]), [format!("no-bad {reason}")]);
        assert!(sandbox.run(&["try", file, "--only=no-bad"]).stdout.contains(&format!("no-bad: {reason}")));
    }
    assert!(sandbox.run(&["try", "a.ts", "--only=no-bda"]).exits(2).stderr.contains("did you mean"));
}

#[test]
fn the_guide_and_the_skill_name_only_commands_that_exist() {
    let sandbox = Sandbox::new();
    let guide = sandbox.run(&["guide"]).exits(0).stdout;
    assert!(guide.contains("onCommand") && guide.contains("backseat test"));
    for text in [guide.as_str(), include_str!("../../../runtime/cli/skill/SKILL.md")] {
        let lines = text.lines().flat_map(|line| line.split('`')).map(str::trim);
        for line in lines.filter_map(|line| line.strip_prefix("backseat ")) {
            let mut words = line.split([' ', '\'']);
            let help = sandbox.run(&[words.next().unwrap(), "--help"]).exits(0).stdout;
            for flag in words.filter(|word| word.starts_with("--")).take(1) {
                assert!(help.contains(flag), "{line}");
            }
        }
    }
}
