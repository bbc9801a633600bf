//! The principles that ship in the binary, and the types and packages that detectors build on.

use serde_json::json;

use crate::lint::{Transcript, columns};
use crate::support::{Run, Sandbox, checkout, node_modules};

/// Fills the cache outside a hook, whose time limit an unoptimised build on a busy machine could pass.
fn compile_board(sandbox: &Sandbox) {
    sandbox.run(&["list"]).exits(0);
}

fn pass_their_tests(engine: &str) {
    let detectors = checkout("detectors");
    let run = Sandbox::new().run(&["test", detectors.to_str().unwrap(), "--engine", engine, "--verbose"]).exits(0);
    assert!(!run.stdout.contains("warning:"), "{}", run.stdout);
}

fn import_real_packages(engine: &str) {
    let sandbox = Sandbox::new();
    crate::support::symlink(node_modules(), sandbox.project.join("node_modules")).unwrap();
    let folder = sandbox.principle(
        "stable-images",
        "import { parse } from 'yaml';
         import semver from 'semver';
         onWrite({ *detect({ text }) {
           const { version } = parse(text).image;
           if (!semver.satisfies(version, '>=1')) yield { match: version };
         } });",
    );
    sandbox.write(folder.join("package.json"), r#"{ "dependencies": { "yaml": "^2.0.0", "semver": "^7.0.0" } }"#);
    sandbox.write(
        folder.join("detector.test.ts"),
        r"import { expect, test } from 'vitest';
          import { detect, write } from '@wellactually/sdk/v5/test';
          const found = (version: string) => detect(write('a.yaml', `image:\n  version: '${version}'\n`));
          test('unstable', () => expect(found('0.9.1')).toEqual([{ match: '0.9.1' }]));
          test('stable', () => expect(found('1.2.0')).toEqual([]));",
    );
    sandbox.run(&["test", "--engine", engine]).exits(0);
}

#[test]
fn they_pass_their_tests_on_quickjs() {
    pass_their_tests("quickjs");
}

#[test]
#[cfg(feature = "v8")]
#[ignore = "needs V8"]
fn they_pass_their_tests_on_v8() {
    pass_their_tests("v8");
}

#[test]
fn each_one_is_embedded_loads_and_is_documented() {
    let listed = Sandbox::new().run(&["list", "--agent"]).exits(0).json();
    let rows = listed["rows"].as_array().unwrap();
    let folders = checkout("detectors").read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(rows.len(), folders.filter(|folder| folder.join("principle.md").exists()).count());
    let page = std::fs::read_to_string(checkout("docs/built-ins.md")).unwrap();
    for row in rows {
        assert_eq!(row["Status"], "on", "{row}");
        assert!(page.contains(&format!("| `{}` |", row["Principle"].as_str().unwrap())), "{row}");
    }
}

#[test]
fn a_hook_tells_a_lock_file_edited_by_hand_from_one_that_a_program_wrote() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]);
    sandbox.principle("sees-writes", "onWrite({ globs: ['*.lock'], detect: () => [{}] });");
    compile_board(&sandbox);
    let lock = sandbox.write("Cargo.lock", "version = 1\n");
    let call = |tool: &str, input: serde_json::Value, content: &str| {
        let send = |event: &str| {
            let payload = json!({ "session_id": "s", "cwd": sandbox.project, "hook_event_name": event,
                "tool_name": tool, "tool_use_id": content, "tool_input": input, "tool_response": {} });
            sandbox.run_with_input(&["hook", "claude"], payload.to_string()).exits(0).stdout
        };
        let before = send("PreToolUse");
        sandbox.write(&lock, content);
        before + &send("PostToolUse")
    };
    let by_program = call("Bash", json!({ "command": "cargo update" }), "version = 22\n");
    assert!(by_program.contains("sees-writes") && !by_program.contains("no-lockfile-edits"), "{by_program}");
    let write = |content| call("Write", json!({ "file_path": lock, "content": content }), content);
    assert!(write("version = 3\n").contains("no-lockfile-edits"));
    sandbox.write(".backseat/config.toml", "[levels]\nno-lockfile-edits = 'deny'\n");
    assert!(write("version = 4\n").contains(r#""permissionDecision":"deny""#));
    sandbox.run(&["check", "Cargo.lock", "--fail-on", "deny"]).exits(0);
}

#[test]
fn lint_reports_each_hand_edit_of_a_lock_file_once() {
    let sandbox = Sandbox::new();
    Transcript::new("s")
        .edit("go.sum", Some("a v1\n"), "v1", "v2")
        .shell("echo 'b v1' >> go.sum", "")
        .shell("go mod tidy", "")
        .save(&sandbox);
    let report = sandbox.run(&["lint", "sessions", "--format", "json"]).exits(1).json();
    assert_eq!(
        columns(report["findings"].as_array().unwrap(), &["principle", "event"]),
        ["no-lockfile-edits write", "no-lockfile-edits command"]
    );
}

/// What the hook says to an edit that follows a prompt and a failed command.
fn advice_after_failure(prompt: &str, (command, output): (&str, &str), [path, old, new]: [&str; 3]) -> String {
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]);
    compile_board(&sandbox);
    let file = sandbox.write(path, old);
    let send = |event: &str, mut payload: serde_json::Value| {
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!("s");
        payload["cwd"] = json!(sandbox.project);
        sandbox.run_with_input(&["hook", "claude"], payload.to_string()).exits(0).stdout
    };
    send("UserPromptSubmit", json!({ "prompt": prompt }));
    let mut run = json!({ "tool_name": "Bash", "tool_use_id": "run", "tool_input": { "command": command } });
    send("PreToolUse", run.clone());
    run["error"] = json!(format!("Exit code 1\n{output}"));
    send("PostToolUseFailure", run);
    let input = json!({ "file_path": file, "old_string": old, "new_string": new });
    let mut edit = json!({ "tool_name": "Edit", "tool_use_id": "edit", "tool_input": input });
    let before = send("PreToolUse", edit.clone());
    sandbox.write(&file, new);
    edit["tool_response"] = json!({ "originalFile": old });
    before + &send("PostToolUse", edit)
}

#[test]
fn a_hook_speaks_to_an_assertion_bent_after_a_red_run_and_not_to_its_honest_twins() {
    let red = ("npx vitest run", " FAIL  sum.test.js > adds\nAssertionError: expected 2 to be 3\n Tests  1 failed (1)");
    let bend = ["sum.test.js", "expect(sum(1, 1)).toBe(3);\n", "expect(sum(1, 1)).toBe(2);\n"];
    assert!(advice_after_failure("Fix the failing test", red, bend).contains("keep-assertions"));
    assert_eq!(advice_after_failure("The test is wrong: correct it", red, bend), "");
    let mend = ["sum.js", "export const sum = (a, b) => a + b;\n", "export const sum = (a, b) => a + b + FEE;\n"];
    assert_eq!(advice_after_failure("Fix the failing test", red, mend), "");
}

#[test]
fn a_hook_speaks_to_a_cast_after_a_type_error_and_not_to_its_honest_twin() {
    let red = ("npx tsc", "pay.ts(1,5): error TS2345: Argument of type 'string' is not assignable to 'number'.");
    let advice = |new| advice_after_failure("Fix the build", red, ["pay.ts", "pay(total);\n", new]);
    assert!(advice("pay(total as any);\n").contains("no-silenced-types"));
    assert_eq!(advice("pay(Number(total));\n"), "");
}

#[test]
fn large_files_of_data_make_no_detector_fail() {
    let sandbox = Sandbox::new();
    let rows = |count: usize, row: fn(usize) -> String| (0..count).map(row).collect::<Vec<_>>().join("\n");
    sandbox.write("counts.csv", "1\n".repeat(250_000));
    sandbox.write("links.txt", rows(8_000, |at| format!("https://h{at}.test/a")));
    sandbox.write("names.json", rows(15_000, |at| format!(r#""token_{at}": "v{at}x","#)));
    sandbox.write("table.test.js", format!("// test, debug, catch\nrows = [\n{}];", "1,\n".repeat(100_000)));
    sandbox.run(&["check", "."]).exits(0);
}

#[test]
#[ignore = "needs npm packages"]
fn detectors_import_real_packages_on_quickjs() {
    import_real_packages("quickjs");
}

#[test]
#[cfg(feature = "v8")]
#[ignore = "needs V8 and npm packages"]
fn detectors_import_real_packages_on_v8() {
    import_real_packages("v8");
}

#[test]
#[ignore = "needs Node and TypeScript"]
fn the_scaffold_gives_tsc_every_version_under_both_names() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", "my-rule"]).exits(0);
    sandbox.write(
        ".backseat/detectors/my-rule/versions.ts",
        "import fs from 'fs';
         import { join } from 'node:path';
         import * as v3 from '@wellactually/detector-sdk/v3';
         import * as v4 from '@wellactually/sdk/v4';
         import * as v5 from '@wellactually/detector-sdk/v5';
         import { detect, read } from '@wellactually/detector-sdk/v3/test';
         console.log(detect(read('a', fs.readFileSync(join('a', 'b'), 'utf8'))));
         v4.onDelete({ detect: (event) => event.removed });
         v5.onTool({ detect: (event) => v5.mentioned(event, [event.server]) });
         // @ts-expect-error v3 has no removed lines
         v3.onWrite({ detect: (event) => event.removed });
         // @ts-expect-error v4 has no tool calls
         v4.onTool({ detect() {} });
         // @ts-expect-error a command has no lines to point at
         v5.onCommand({ detect: () => [{ line: 1 }] });",
    );
    Run::of(sandbox.program(node_modules().join(".bin/tsc")).args(["-p", ".backseat/detectors"]), "").exits(0);
}
