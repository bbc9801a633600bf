//! `[rules]`, and configuration that follows the file.

use serde_json::json;

use super::claude::Claude;
use super::{CONFIG, configure, listed, project};
use crate::lint::{FLAGS_BAD, Transcript, columns};
use crate::support::{Run, Sandbox};

const FILES: [&str; 4] = ["lib/a.txt", "src/a.txt", "src/old/a.txt", "src/web/a.txt"];

/// Those of the [`FILES`] in which a bad line is found, on which the hook, `check` and `lint` must agree.
#[track_caller]
fn flagged(sandbox: &Sandbox, lint_from: &str) -> Vec<String> {
    let claude = Claude::new(sandbox, "one");
    let live = FILES.iter().filter(|file| claude.write(file, "BAD\n").advice().contains("no-bad"));
    let live: Vec<_> = live.map(ToString::to_string).collect();
    for file in FILES {
        sandbox.write(file, "BAD\n");
    }
    assert_eq!(columns(&sandbox.run(&["check", "lib", "src", "--format=jsonl"]).json_lines(), &["path"]), live);
    let session = FILES.iter().fold(Transcript::new("s"), |session, file| session.create(file, "BAD\n"));
    let mut lint = sandbox.command(&["lint", "-", "--format=jsonl"]);
    let linted = Run::of(lint.current_dir(sandbox.project.join(lint_from)), session.text());
    assert_eq!(columns(&linted.json_lines(), &["path"]), live);
    live
}

#[test]
fn include_and_exclude_start_at_the_folder_that_holds_the_configuration() {
    let sandbox = project("[rules.no-bad]\ninclude = ['src/**']\nexclude = ['src/old/**']");
    assert_eq!(flagged(&sandbox, ""), ["src/a.txt", "src/web/a.txt"]);

    let sandbox = project("");
    sandbox.git(&["init"]);
    sandbox.write("src/.backseat/config.toml", "rules.no-bad.exclude = ['web/**']");
    assert_eq!(flagged(&sandbox, "src"), FILES[..3]);
}

#[test]
fn a_file_is_judged_by_its_own_folders_wherever_the_agent_stands() {
    let sandbox = project("levels.no-bad = 'deny'");
    sandbox.git(&["init"]);
    sandbox.write("legacy/.backseat/config.toml", "levels.no-bad = 'off'");
    sandbox.principle_in("web/.backseat/detectors", "only-web", &FLAGS_BAD.replace("BAD", "WEB"));
    let at = |folder| Claude { cwd: sandbox.project.join(folder), ..Claude::new(&sandbox, "one") };
    assert!(at("legacy").write("../src/a.txt", "BAD\n").is_denied());
    assert!(at("").write("legacy/a.txt", "BAD WEB\n").is_silent());
    assert!(at("legacy").write("../web/a.txt", "WEB\n").advice().contains("only-web"));
    for only in [&[][..], &["--only=only-web"]] {
        let found = sandbox.run(&[&["check", "legacy", "web/a.txt", "--format=jsonl"], only].concat()).json_lines();
        assert_eq!(columns(&found, &["principle", "path"]), ["only-web web/a.txt"]);
    }
}

#[test]
fn added_advice_and_options_reach_the_agent_and_the_detector() {
    let sandbox = project("[rules.no-word]\nadvice = 'See our wiki.'\noptions = { word = 'OUTER', line = 2 }");
    let folder = sandbox.principle("no-word", "");
    let detector = "import { onWrite } from '@backseat/sdk/v1';
        onWrite({ detect: ({ options, text }) => (text.includes(options.word) ? [{ line: options.line }] : []) });";
    sandbox.write(folder.join("detector.ts"), detector);
    sandbox.write("web/.backseat/config.toml", "rules.no-word.options.word = 'INNER'");
    let claude = Claude::new(&sandbox, "one");
    let advice = claude.write("a.txt", "a\nOUTER\n").advice();
    assert!(advice.contains("The full advice of no-word") && advice.contains("See our wiki."), "{advice}");
    assert!(claude.write("web/a.txt", "a\nOUTER\n").is_silent());
    assert!(claude.write("web/b.txt", "a\nINNER\n").advice().contains("line 2: INNER"));
}

#[test]
fn a_project_cannot_narrow_what_the_user_has_locked() {
    for level in ["ask", "deny"] {
        for table in ["level = 'insist'", "exclude = ['**']", "include = []"] {
            let sandbox = Sandbox::bare();
            sandbox.principle_in(sandbox.home.join(".config/backseat/detectors"), "no-bad", FLAGS_BAD);
            sandbox.user_config(&format!("rules.no-bad.level = '{level}'"));
            configure(&sandbox, &format!("[rules.no-bad]\n{table}"));
            sandbox.write("a.txt", "BAD\n");
            let run = sandbox.run(&["check", "a.txt", "--format=jsonl"]);
            assert_eq!(columns(&run.json_lines(), &["level"]), [level]);
            assert!(run.stderr.contains("because your own config.toml sets it"), "{run:?}");
        }
    }
}

#[test]
fn a_principle_names_its_default_level_or_retires_and_configuration_wins_over_the_first() {
    let sandbox = project("");
    let manifest = |json: serde_json::Value| sandbox.write(".backseat/detectors/no-bad/package.json", json.to_string());
    manifest(json!({ "backseat": { "level": "insist" } }));
    assert_eq!(listed(&sandbox, &["Level"]), ["insist"]);
    configure(&sandbox, "levels.no-bad = 'advise'");
    assert_eq!(listed(&sandbox, &["Level"]), ["advise"]);
    manifest(json!({ "retired": "The compiler sees to it." }));
    assert_eq!(listed(&sandbox, &["Level", "Status", "Reason"]), ["off retired The compiler sees to it."]);
    let run = sandbox.run(&["list"]).exits(0);
    assert!(run.stdout.contains("The compiler sees to it.") && run.stderr.contains("`no-bad` is retired"), "{run:?}");
}

#[test]
fn a_folder_with_only_advice_rewords_the_earlier_principle() {
    let sandbox = Sandbox::bare();
    sandbox.principle_in(sandbox.home.join(".config/backseat/detectors"), "no-bad", FLAGS_BAD);
    sandbox.write(".backseat/detectors/no-bad/principle.md", "# Ours\n\nIn our own words.\n");
    let advice = Claude::new(&sandbox, "one").write("a.txt", "BAD\n").advice();
    assert!(advice.contains("In our own words.") && !advice.contains("Summary of"), "{advice}");
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn each_mistake_is_named_and_costs_only_itself() {
    let sandbox = project(
        "required_version = '>=99'
        levels.no-bad = 'off'
        [rules]
        on-prompt.level = 'deny'
        on-read.level = 'ask'
        plain = 'deny'
        [rules.no-bad]
        level = 'insist'
        include = 'src/**'
        exclude = ['legacy', 'old/']
        advise = 'A typo.'",
    );
    sandbox.principle("on-prompt", "onPrompt({ detect: () => [] });");
    sandbox.principle("on-read", "onRead({ detect: () => [] });");
    sandbox.write("legacy/a.txt", "BAD\n");
    let run = sandbox.run(&["check", "legacy", "--format=jsonl"]).exits(2);
    assert_eq!(columns(&run.json_lines(), &["level"]), ["insist"]);
    insta::assert_snapshot!(sandbox.shown(&Run { stdout: String::new(), ..run }));

    for (required, code) in [(">=0.1", 0), ("soon", 2)] {
        sandbox.write(CONFIG, format!("builtin = false\nrequired_version = '{required}'"));
        assert_eq!(sandbox.run(&["list"]).exits(code).stderr.contains("required_version"), code == 2);
    }
}
