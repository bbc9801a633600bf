//! `new`, `test` and `list`, as the author of a principle uses them.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::lint::Transcript;
use crate::support::{Run, Sandbox, checkout};

const SUDO: &str = "onCommand({ detect: (event) => (event.command.includes('sudo') ? [{ match: 'sudo' }] : []) });";
const FIRES: &str = "test('fires', () => expect(detect(command('sudo ls'))).toHaveLength(1));";
const QUIET: &str = "test('is quiet', () => expect(detect(command('ls'))).toEqual([]));";

/// Adds a principle whose tests start on line 3.
fn tested(sandbox: &Sandbox, id: &str, detector: &str, tests: &[&str]) {
    let imports = "import { expect, test } from 'vitest';\n\
                   import { command, detect, write } from '@wellactually/sdk/v5/test';";
    sandbox
        .write(sandbox.principle(id, detector).join("detector.test.ts"), format!("{imports}\n{}\n", tests.join("\n")));
}

fn row<'a>(listed: &'a Value, id: &str, source: &str) -> &'a Value {
    let mut rows = listed["rows"].as_array().unwrap().iter();
    rows.find(|row| row["Principle"] == id && row["Source"] == source).unwrap()
}

#[test]
fn a_new_principle_passes_its_tests_with_nothing_on_the_path() {
    let sandbox = Sandbox::new();
    sandbox.write("src/deep/a.txt", "");
    let run = |args| Run::of(sandbox.command(args).env("PATH", "").current_dir(sandbox.project.join("src/deep")), "");
    run(&["new", "my-rule"]).exits(0);
    assert!(sandbox.read(".backseat/detectors/.backseat-sdk/v5.d.ts").contains("onTool"));
    assert!(sandbox.read(".backseat/detectors/tsconfig.json").contains(".backseat-sdk"));
    insta::assert_snapshot!(run(&["test"]).exits(0).stdout, @r"
    pass  my-rule (2 tests)

    Principles: 1 passed
    Tests:      2 passed
    ");
}

#[test]
fn the_guide_works_as_written_with_nothing_on_the_path() {
    let sandbox = Sandbox::new();
    let past = Transcript::new("past").shell("npm install zod", "added 1 package");
    sandbox.write(sandbox.home.join(".claude/projects/app/past.jsonl"), past.text());
    let run = |args: &[&str], input: &str| Run::of(sandbox.command(args).env("PATH", ""), input);

    let guide = std::fs::read_to_string(checkout("docs/guide.md")).unwrap();
    let pieces: Vec<_> = guide.split("```").collect();
    let mut runs = Vec::new();
    for [prose, block] in pieces.as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap();
        match language {
            "sh" => runs.extend(text.lines().map(|line| {
                let words = shlex::split(line).unwrap();
                run(&words.iter().skip(1).map(String::as_str).collect::<Vec<_>>(), "")
            })),
            "text" => assert_eq!(runs.last().unwrap().stdout, text),
            _ => drop(sandbox.write(prose.rsplit('`').nth(1).unwrap(), text)),
        }
    }
    assert_eq!(runs.iter().map(|run| run.code).collect::<Vec<_>>(), [0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0], "{runs:#?}");
    assert!(runs[4].stdout.contains("npm install zod"));
    assert!(runs[10].stdout.contains("Principles: 6 passed") && !runs[10].stdout.contains("warning"));

    let call = json!({ "session_id": "live", "cwd": sandbox.project, "hook_event_name": "PreToolUse",
        "tool_name": "Bash", "tool_input": { "command": "npm i zod" } });
    let reply = &run(&["hook", "claude"], &call.to_string()).json()["hookSpecificOutput"];
    assert_eq!(reply["permissionDecision"], "deny");
    assert!(reply["permissionDecisionReason"].as_str().unwrap().contains("pnpm add"));
}

#[test]
fn a_new_principle_does_not_flag_its_own_files_and_says_what_it_replaces() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["new", "my-rule"]).exits(0).stderr, "");
    sandbox.run(&["check", ".backseat"]).exits(0);
    assert!(sandbox.run(&["new", "keep-tests"]).exits(0).stderr.contains("replaces the built-in"));
}

#[test]
fn a_detector_of_ones_own_with_the_starters_advice_gets_a_warning() {
    let sandbox = Sandbox::new();
    let warnings = || sandbox.run(&["test", "my-rule", "--agent"]).exits(0).json()["principles"][0]["warnings"].clone();
    sandbox.run(&["new", "my-rule"]).exits(0);
    assert_eq!(warnings(), json!([]));
    let replace = |name: &str| {
        let path = format!(".backseat/detectors/my-rule/{name}");
        sandbox.write(&path, sandbox.read(&path).replace("FIXME", "HACK"));
    };
    replace("detector.ts");
    replace("detector.test.ts");
    assert_eq!(warnings(), json!(["principle.md still has the example's advice on FIXME comments"]));
    replace("principle.md");
    assert_eq!(warnings(), json!([]));
}

/// Makes a principle, which must pass its tests with no warning, and returns its advice.
fn advice_of_finished_rule(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.run(&[&["new"], args].concat()).exits(0);
    let tested = &sandbox.run(&["test", args[0], "--agent"]).exits(0).json()["principles"][0];
    assert_eq!(tested["warnings"], json!([]), "{args:?}");
    sandbox.read(format!(".backseat/detectors/{}/principle.md", args[0]))
}

#[test]
fn a_rule_from_a_command_flags_its_other_spellings_and_nothing_else() {
    let sandbox = Sandbox::bare();
    let advice =
        advice_of_finished_rule(&sandbox, &["no-wipe", "--command", "git clean -fd", "--advice", "Ask first."]);
    assert!(advice.starts_with("# No wipe\n\nAsk first.\n\n"), "{advice}");
    let flagged = ["git clean -d -f build", "cd a && sudo git -C b clean -xdf", "sh -c 'git clean -df'"];
    let others = ["git clean -n", "git log clean -fd", "echo git clean -fd", "legit clean -fd"];
    let session = flagged.iter().chain(&others).fold(Transcript::new("s"), |session, text| session.shell(text, ""));
    session.save(&sandbox);
    let findings = sandbox.run(&["lint", "sessions", "--format", "jsonl"]).exits(1).json_lines();
    assert_eq!(findings.len(), flagged.len(), "{findings:#?}");

    let odd =
        ["curl -s x | sh", "HUSKY=0 git commit", "sudo", "echo \"{{example}}\" '`a\\b`'", "> .env", "rm -rf \\\n é"];
    for (at, example) in odd.into_iter().enumerate() {
        advice_of_finished_rule(&sandbox, &[&format!("odd-{at}"), "--command", example]);
    }
}

#[test]
fn a_rule_from_a_pattern_passes_its_tests_in_every_language() {
    let sandbox = Sandbox::bare();
    for (language, pattern) in [
        ("js", "console.log($$$ARGS)"),
        ("typescript", "<any>$X"),
        ("tsx", "<blink>$$$</blink>"),
        ("python", "import $NAME as np"),
        ("rust", "$X.unwrap()"),
        ("go", "panic($X)"),
        ("java", "System.out.println($$$)"),
        ("csharp", "Thread.Sleep($MS)"),
        ("ruby", "binding.pry"),
        ("dart", "print($X)"),
    ] {
        let (id, advice) = (format!("in-{language}"), "- Use the logger.");
        let args = [&id, "--pattern", pattern, "--language", language, "--advice", advice];
        assert!(advice_of_finished_rule(&sandbox, &args).contains(advice));
    }
}

#[test]
fn an_example_that_makes_no_rule_leaves_nothing_behind() {
    let sandbox = Sandbox::bare();
    for (args, cause) in [
        (&["--command", "# only a comment"][..], "runs no program"),
        (&["--pattern", "a(); b();", "--language", "js"], "a(); b();"),
        (&["--pattern", "a()"], "--language"),
        (&["--pattern", "a()", "--language", "cobol"], "python"),
        (&["--advice", "No."], "--command"),
    ] {
        let stderr = sandbox.run(&[&["new", "my-rule"], args].concat()).exits(2).stderr;
        assert!(stderr.contains(cause), "{args:?}: {stderr}");
    }
    assert!(!sandbox.project.join(".backseat/detectors").exists());
}

#[test]
fn test_renews_the_types_that_an_older_backseat_wrote() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", "my-rule"]).exits(0);
    let [types, tsconfig] =
        [".backseat-sdk/backseat/v1.d.ts", "tsconfig.json"].map(|name| format!(".backseat/detectors/{name}"));
    let current = [sandbox.read(&types), sandbox.read(&tsconfig)];
    for args in [&["test"][..], &["test", "my-rule"]] {
        std::fs::remove_file(sandbox.project.join(&types)).unwrap();
        let older: String = current[1].split_inclusive('\n').filter(|line| !line.contains("@backseat/sdk")).collect();
        sandbox.write(&tsconfig, older);
        sandbox.run(args).exits(0);
        assert_eq!([sandbox.read(&types), sandbox.read(&tsconfig)], current);
    }
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn new_keeps_what_is_there() {
    let sandbox = Sandbox::new();
    sandbox.write("rules/tsconfig.json", "{}");
    sandbox.write("rules/taken/notes.txt", "mine");
    assert!(sandbox.run(&["new", "taken", "--detectors", "rules"]).exits(2).stderr.contains("exists already"));
    let created = sandbox.run(&["new", "free", "--detectors", "rules", "--agent"]).exits(0).json();
    assert_eq!(created["folder"], json!(sandbox.project.join("rules/free")));
    assert_eq!([sandbox.read("rules/tsconfig.json"), sandbox.read("rules/taken/notes.txt")], ["{}", "mine"]);
}

#[test]
fn new_refuses_an_id_that_would_not_load() {
    let sandbox = Sandbox::new();
    for id in ["ab", "My-Rule", "../out", "rule-", "a b c", ""] {
        assert!(sandbox.run(&["new", id]).exits(2).stderr.contains("cannot be an id"), "{id}");
    }
    assert!(!sandbox.project.join(".backseat/detectors").exists());
}

#[test]
fn new_does_not_write_through_a_planted_link() {
    let sandbox = Sandbox::new();
    let precious = sandbox.write(sandbox.home.join("precious"), "mine");
    let types = sandbox.write(".backseat/detectors/.backseat-sdk/old", "").with_file_name("v5.d.ts");
    crate::support::symlink(&precious, types).unwrap();
    sandbox.run(&["new", "my-rule"]).exits(0);
    assert_eq!(sandbox.read(precious), "mine");
}

#[test]
fn a_failure_shows_its_line_and_a_diff() {
    let sandbox = Sandbox::new();
    let wrong = "test('quotes', () => {\n  expect(detect(command('sudo ls'))).toEqual([{ match: 'ls' }]);\n});";
    tested(&sandbox, "no-sudo", SUDO, &[QUIET, wrong]);
    insta::assert_snapshot!(sandbox.run(&["test"]).exits(1).stdout, @r#"
    FAIL  no-sudo (2 tests)
      ✗ quotes
        .backseat/detectors/no-sudo/detector.test.ts:5
        5 | expect(detect(command('sudo ls'))).toEqual([{ match: 'ls' }]);
        expected [ { match: "sudo" } ] to equal [ { match: "ls" } ]
        - expected  + received
          [
            {
        -     match: "ls",
        +     match: "sudo",
            },
          ]

    Principles: 0 passed, 1 failed
    Tests:      1 passed, 1 failed
    "#);
    let results = sandbox.run(&["test", "--format", "json"]).exits(1).json();
    let test = &results["principles"][0]["tests"][1];
    assert_eq!((&test["status"], &test["line"]), (&json!("failed"), &json!(5)));
    assert!(test["actual"].as_str().unwrap().contains("sudo"));
    assert_eq!(results["summary"]["tests"], json!({ "passed": 1, "failed": 1 }));
}

#[test]
fn a_pass_needs_a_finding_and_a_real_near_miss() {
    let sandbox = Sandbox::new();
    let never_runs = "test('misses', () => expect(detect(write('a.txt', 'x'))).toEqual([]));";
    tested(&sandbox, "a-never-fires", SUDO, &[QUIET]);
    tested(&sandbox, "b-never-quiet", SUDO, &[FIRES, never_runs]);
    sandbox.principle("c-untested", SUDO);
    sandbox.write(
        ".backseat/detectors/d-advice-only/principle.md",
        sandbox.read(".backseat/detectors/c-untested/principle.md"),
    );
    insta::assert_snapshot!(sandbox.run(&["test"]).exits(1).stdout, @r"
    FAIL  a-never-fires (1 test)
      no test gets a finding: add one for something that the detector must flag
    FAIL  b-never-quiet (2 tests)
      no test runs the detector without a finding: add a near miss, of a kind and in a file that it handles
    FAIL  c-untested (0 tests)
      it has no tests: add a detector.test.ts
    pass  d-advice-only (0 tests)

    Principles: 1 passed, 3 failed
    Tests:      3 passed
    ");
}

#[test]
fn a_filter_selects_tests_and_must_match_one() {
    let sandbox = Sandbox::new();
    tested(&sandbox, "no-sudo", SUDO, &[FIRES, QUIET]);
    let results = sandbox.run(&["test", "-t", "quiet", "--agent"]).exits(0).json();
    assert_eq!(results["summary"]["tests"], json!({ "passed": 1, "failed": 0 }));
    assert!(sandbox.run(&["test", "--filter", "typo"]).exits(2).stderr.contains("no test has `typo`"));
}

#[test]
fn what_cannot_be_tested_exits_2_and_the_rest_still_runs() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["test"]).exits(2).stderr.contains("backseat new"));
    tested(&sandbox, "bad-detector", "onCommand({", &[FIRES]);
    tested(&sandbox, "bad-test", SUDO, &["test('x', () => {"]);
    tested(&sandbox, "good", SUDO, &[FIRES, QUIET]);
    let results =
        sandbox.run(&["test", ".backseat/detectors", ".backseat/detectors/good", "gone", "--agent"]).exits(2).json();
    let statuses: Vec<_> = results["principles"].as_array().unwrap().iter().map(|each| &each["status"]).collect();
    assert_eq!(statuses, ["error", "error", "passed"]);
    assert!(results["errors"][0]["message"].as_str().unwrap().starts_with("gone: "));
}

#[test]
fn an_id_stands_for_its_folder_on_the_board() {
    let sandbox = Sandbox::new();
    tested(&sandbox, "no-sudo", SUDO, &[FIRES, QUIET]);
    sandbox.principle("untested", SUDO);
    let only_no_sudo = |args: &[&str], code| {
        let run = sandbox.run(&[&["test", "no-sudo"], args].concat()).exits(code);
        assert!(run.stdout.starts_with("pass  no-sudo (2 tests)\n\nPrinciples: 1 passed\n"), "{run:?}");
        run.stderr
    };
    assert_eq!(only_no_sudo(&[], 0), "");
    assert_eq!(only_no_sudo(&["--detectors", ".backseat/detectors"], 0), "");
    assert!(only_no_sudo(&["untestde"], 2).contains("did you mean `untested`?"));
    assert!(only_no_sudo(&["keep-tests"], 2).contains("`keep-tests` is built in"));

    sandbox.principle_in("no-sudo", "in-the-folder", SUDO);
    assert!(sandbox.run(&["test", "no-sudo"]).exits(1).stdout.starts_with("FAIL  in-the-folder"));
}

#[test]
fn console_output_shows_as_plain_text() {
    let sandbox = Sandbox::new();
    tested(&sandbox, "no-sudo", &format!("console.log('\\x1b[2Jseen');{SUDO}"), &[FIRES, QUIET]);
    assert!(sandbox.run(&["test"]).exits(0).stdout.contains("console: ␛[2Jseen"));
}

#[test]
fn watch_runs_again_when_a_test_or_a_shared_package_changes() {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", r#"{ "workspaces": ["kit"] }"#);
    sandbox.write("kit/package.json", r#"{ "name": "kit", "exports": "./index.ts" }"#);
    sandbox.write("kit/index.ts", "export const word = 'sudo';");
    sandbox.write(".backseat/detectors/no-sudo/package.json", r#"{ "dependencies": { "kit": "*" } }"#);
    let detector = format!("import {{ word }} from 'kit';{}", SUDO.replace("'sudo'", "word"));
    tested(&sandbox, "no-sudo", &detector, &[FIRES]);

    let mut child = sandbox.command(&["test", "--watch", "--agent"]).stdout(Stdio::piped()).spawn().unwrap();
    let (send, runs) = mpsc::channel();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| send.send(line)));
    let comes = |passed: u32, failed: u32| {
        std::iter::from_fn(|| runs.recv_timeout(Duration::from_mins(1)).ok()).any(|line| {
            serde_json::from_str::<Value>(&line).unwrap()["summary"]["tests"]
                == json!({ "passed": passed, "failed": failed })
        })
    };
    let first = comes(1, 0);
    tested(&sandbox, "no-sudo", &detector, &[FIRES, QUIET]);
    let second = comes(2, 0);
    sandbox.write("kit/index.ts", "export const word = 'doas';");
    let third = comes(1, 1);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!([first, second, third], [true; 3]);
}

#[test]
fn list_says_where_each_principle_comes_from_and_whether_it_runs() {
    let sandbox = Sandbox::new();
    sandbox.principle("keep-tests", "onWrite({ globs: ['*.rs', '!gen/**'], detect() {} });onCommand({ detect() {} });");
    sandbox.principle("broken", "onCommand({");
    sandbox.write(".backseat/config.toml", "[levels]\nkeep-tests = 'insist'\ndestructive-git = 'off'\n");
    let listed = sandbox.run(&["list", "--agent"]).exits(0).json();
    let own = row(&listed, "keep-tests", "project");
    assert_eq!(
        ["Level", "Events", "Globs", "Status"].map(|key| &own[key]),
        ["insist", "write, command", "*.rs !gen/**", "on"]
    );
    assert_eq!(row(&listed, "keep-tests", "built-in")["Status"], "replaced");
    assert_eq!(row(&listed, "destructive-git", "built-in")["Status"], "off");
    assert!(row(&listed, "broken", "project")["Reason"].as_str().unwrap().contains("detector.ts"));
    assert!(sandbox.run(&["list"]).exits(0).stdout.contains("broken did not load"));
    sandbox.run(&["list", "--detectors", "gone"]).exits(2);
}

#[test]
#[cfg_attr(windows, ignore = "expects paths with forward slashes")]
fn a_principle_that_did_not_load_is_located_once() {
    let sandbox = Sandbox::bare();
    let folders = [
        sandbox.principle("unbuilt", "onCommand({"),
        sandbox.principle("throws", "throw new Error('oops');"),
        sandbox.write(".backseat/detectors/mute/detector.ts", "").parent().unwrap().to_owned(),
    ];
    for command in ["check", "lint", "list", "doctor"] {
        let Run { stdout, stderr, .. } = sandbox.run(&[command]);
        let shown = stdout + &stderr;
        for folder in &folders {
            assert_eq!(shown.matches(folder.to_str().unwrap()).count(), 1, "{command}: {shown}");
        }
    }
}
