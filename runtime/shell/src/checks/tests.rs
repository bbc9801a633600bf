use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const PYTEST_PASSED: &str = "collected 2 items\n\ntest_a.py ..    [100%]\n\n======== 2 passed in 0.01s ========";
const PYTEST_FAILED: &str = "FAILED test_a.py::test_b - assert 1 == 2\n1 failed, 1 passed in 0.02s";
const CARGO_FINISHED: &str = "    Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.21s";
const CARGO_BROKEN: &str =
    "error[E0425]: cannot find value `x`\nerror: could not compile `p` (lib) due to 1 previous error";

fn run(command: &str, output: &str, code: i32) -> Vec<Check> {
    checks(command, output, Some(code), if code == 0 { Outcome::Ok } else { Outcome::Failed })
}

/// Each check's tool and result.
fn results(command: &str, output: &str, code: i32) -> String {
    let spell = |check: Check| {
        let result = if check.started { format!("{:?}", check.result).to_lowercase() } else { "unstarted".to_owned() };
        format!("{}: {result}", check.tool)
    };
    run(command, output, code).into_iter().map(spell).collect::<Vec<_>>().join(", ")
}

/// A command, and the end of its output when it passes, fails and checks nothing.
#[rustfmt::skip]
const TOOLS: &[(&str, [&str; 3])] = &[
    ("npx vitest run", [" Test Files  1 passed (1)\n      Tests  2 passed (2)", " Test Files  1 failed | 1 passed (2)\n      Tests  2 passed (2)", "No test files found, exiting with code 1"]),
    ("jest", ["Tests:       1 skipped, 2 passed, 3 total", "Tests:       1 failed, 2 passed, 3 total", "Tests:       3 skipped, 3 total"]),
    ("bun test", [" 10 pass\n 0 fail\nRan 10 tests across 1 file. [9.00ms]", " 9 pass\n 10 fail", " 0 pass\n 0 fail\nRan 0 tests across 1 file. [9.00ms]"]),
    ("node --test", ["# tests 1\n# pass 1\n# fail 0", "ℹ tests 1\nℹ pass 0\nℹ fail 1", "# tests 0\n# pass 0\n# fail 0"]),
    ("mocha", ["  1 passing (2ms)", "  1 passing (3ms)\n  1 failing", "  0 passing (1ms)"]),
    ("playwright test", ["  3 passed (4.1s)", "  1 failed\n  2 passed (4.1s)", "Error: No tests found"]),
    ("tsc --noEmit", ["", "a.ts(1,5): error TS2322: Type 'string' is not assignable to type 'number'.", "error TS18003: No inputs were found in config file 'tsconfig.json'."]),
    ("eslint .", ["✖ 1 problem (0 errors, 1 warning)", "✖ 1 problem (1 error, 0 warnings)", "-"]),
    ("biome check", ["Checked 3 files in 5ms. No fixes applied.", "Checked 3 files in 5ms. No fixes applied.\nFound 1 error.", "Checked 0 files in 1ms. No fixes applied."]),
    ("uv run pytest", [PYTEST_PASSED, PYTEST_FAILED, "==== 1 deselected in 0.00s ===="]),
    ("python -m unittest", ["Ran 1 test in 0.000s\n\nOK", "Ran 1 test in 0.000s\n\nFAILED (failures=1)", "Ran 0 tests in 0.000s\n\nOK"]),
    ("mypy .", ["Success: no issues found in 1 source file", "Found 1 error in 1 file (checked 1 source file)", "-"]),
    ("pyright", ["0 errors, 0 warnings, 0 informations", "10 errors, 0 warnings, 0 informations", "-"]),
    ("ruff check", ["All checks passed!", "Found 2 errors.\n[*] 1 fixable with `--fix`.", "warning: No Python files found under the given path(s)\nAll checks passed!"]),
    ("go test ./...", ["ok  \tm/a\t0.003s\n?   \tm/b\t[no test files]", "--- FAIL: TestA (0.00s)\nFAIL\tm/a\t0.003s\nok  \tm/b\t(cached)\nFAIL", "ok  \tm/a\t0.003s [no tests to run]"]),
    ("go build ./...", ["", "# m/a\na/a.go:3:9: undefined: x", "-"]),
    ("golangci-lint run", ["0 issues.", "1 issues:\n* unused: 1", "-"]),
    ("cargo test", ["test result: ok. 2 passed; 0 failed; 0 ignored\ntest result: ok. 0 passed; 0 failed; 0 ignored", "test result: FAILED. 1 passed; 1 failed; 0 ignored", "test result: ok. 0 passed; 0 failed; 2 filtered out"]),
    ("cargo nextest run", ["Summary [   0.004s] 1 test run: 1 passed, 1 skipped", "Summary [   0.005s] 2 tests run: 1 passed, 1 failed, 0 skipped", "error: no tests to run"]),
    ("cargo +nightly clippy", [CARGO_FINISHED, CARGO_BROKEN, "-"]),
    ("mvn test", ["[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS", "[ERROR] Tests run: 2, Failures: 0, Errors: 1, Skipped: 0\n[INFO] BUILD FAILURE", "[INFO] No tests to run.\n[INFO] BUILD SUCCESS"]),
    ("./gradlew test", ["BUILD SUCCESSFUL in 2s", "3 tests completed, 1 failed\nBUILD FAILED in 2s", "> Task :test NO-SOURCE\nBUILD SUCCESSFUL in 1s"]),
    ("dotnet test", ["Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2", "Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2", "No test matches the given testcase filter `x` in a.dll"]),
    ("bundle exec rspec", ["2 examples, 0 failures", "0 examples, 0 failures, 1 error occurred outside of examples", "0 examples, 0 failures"]),
    ("bin/rails test", ["1 runs, 1 assertions, 0 failures, 0 errors, 0 skips", "2 runs, 2 assertions, 1 failures, 0 errors, 0 skips", "0 runs, 0 assertions, 0 failures, 0 errors, 0 skips"]),
    ("rubocop", ["3 files inspected, no offenses detected", "3 files inspected, 2 offenses detected", "0 files inspected, no offenses detected"]),
];

#[test]
fn the_output_tells_where_the_exit_code_is_hidden() {
    for (command, outputs) in TOOLS {
        let expected = [CheckResult::Passed, CheckResult::Failed, CheckResult::Empty];
        for (output, expected) in outputs.iter().zip(expected).filter(|(output, _)| **output != "-") {
            let coloured =
                output.split('\n').map(|line| format!("\x1b[1;32m{line}\x1b[0m\r\n")).collect::<Vec<_>>().concat();
            for ending in ["2>&1 | tail -20", "|| true", "> /tmp/out.log 2>&1; cat /tmp/out.log", "; echo"] {
                for output in [output, &*coloured] {
                    let found: Vec<_> =
                        run(&format!("{command} {ending}"), output, 0).iter().map(|check| check.result).collect();
                    assert_eq!(found, [expected], "{command} {ending}: {output}");
                }
            }
        }
    }
}

#[test]
fn the_exit_code_speaks_only_for_what_made_it() {
    for (command, output, code, expected) in [
        ("cd a && pytest", "?", 0, "pytest: passed"),
        ("cd a && pytest && echo", "?", 1, "pytest: failed"),
        ("bash -c 'set -o pipefail; pytest | tail -1'", "?", 1, "pytest: failed"),
        ("set -e; mypy .; pytest", "?", 0, "mypy: passed, pytest: passed"),
        ("pytest | grep x", "", 1, "pytest: unknown"),
        ("pytest; ls", "?", 0, "pytest: unknown"),
        ("! pytest", "?", 0, "pytest: unknown"),
        ("pytest &", "", 0, "pytest: unknown"),
        ("./prepare && pytest", "?", 1, "pytest: unknown"),
        ("a || exit 1; pytest", "?", 1, "pytest: unknown"),
        ("mypy . && pytest", "?", 1, "mypy: unknown, pytest: unknown"),
        ("timeout 5 pytest", "", 124, "pytest: unknown"),
        ("pytest --cov", PYTEST_PASSED, 1, "pytest: unknown"),
        ("gofmt -l .", "a/b.go", 0, "gofmt: unknown"),
    ] {
        assert_eq!(results(command, output, code), expected, "{command}");
    }
}

#[test]
fn echoes_tell_too() {
    for (command, output, expected) in [
        ("pytest >/dev/null; echo \"exit: $?\"", "exit: 1", "pytest: failed"),
        ("pytest | tail -1; echo \"exit: $?\"", "?\nexit: 0", "pytest: unknown"),
        ("pytest | tail -1; echo ${PIPESTATUS[0]}", "?\n0", "pytest: passed"),
        ("pytest >/dev/null && echo good || echo bad", "good", "pytest: passed"),
        ("pytest >/dev/null && echo good || echo bad", "bad", "pytest: failed"),
        ("echo one; tsc 2>&1 | head; echo two; ls", "one\ntwo\na.ts", "tsc: passed"),
    ] {
        assert_eq!(results(command, output, 0), expected, "{command}");
    }
}

#[test]
fn a_check_may_never_start() {
    for (command, output, code, expected) in [
        ("cd b && npm test | tail", "bash: line 1: cd: b: No such file or directory", 1, "npm test: unstarted"),
        ("pytest && mypy .", PYTEST_FAILED, 1, "pytest: failed, mypy: unstarted"),
        (
            "go vet ./... && go test ./... | grep -v ^ok",
            "a.go:1:2: unreachable code",
            1,
            "go vet: failed, go test: unstarted",
        ),
        ("pytest | tail", "bash: line 1: pytest: command not found", 0, "pytest: unstarted"),
        ("python -m pytest", "/usr/bin/python: No module named pytest", 1, "pytest: unstarted"),
        ("npm run lint", "npm error Missing script: \"lint\"", 1, "npm lint: unstarted"),
        ("make test", "make: *** No rule to make target 'test'.  Stop.", 2, "make test: unstarted"),
        ("pytest", "E   ModuleNotFoundError: No module named 'a'\n1 error in 0.05s", 2, "pytest: failed"),
    ] {
        assert_eq!(results(command, output, code), expected, "{command}");
    }
}

#[test]
fn several_checks_have_their_own_results() {
    let both = format!("{PYTEST_FAILED}\n{PYTEST_PASSED}");
    assert_eq!(results("pytest a; git stash; pytest a", &both, 0), "pytest: failed, pytest: passed");
    assert_eq!(results("pytest a | tail -2; pytest b | tail -2", PYTEST_FAILED, 0), "pytest: unknown, pytest: unknown");
    let built = format!("{CARGO_FINISHED}\n{CARGO_BROKEN}");
    assert_eq!(results("cargo build && cargo test", &built, 101), "cargo build: passed, cargo test: failed");
    assert_eq!(
        results("cargo check && cargo clippy && cargo test", &built, 101),
        "cargo check: passed, cargo clippy: failed, cargo test: unstarted"
    );
    let broken_test = "# m/a [m/a.test]\na/a_test.go:3:9: undefined: x\nFAIL\tm/a [build failed]";
    assert_eq!(results("go build ./... && go test ./...", broken_test, 1), "go build: passed, go test: failed");
}

#[test]
fn a_task_is_known_by_its_output_or_else_its_name() {
    for (command, output, code, expected) in [
        ("npm run build", "> p@1.0.0 build\n> tsc && vite build\n✓ built in 1.2s", 0, "tsc: passed, vite: passed"),
        (
            "make check",
            "All checks passed!\n1 failed in 0.1s\nmake: *** [Makefile:3: check] Error 1",
            2,
            "ruff: passed, pytest: failed",
        ),
        ("pnpm -r test | tail -9", "a test:  Tests  1 passed (1)\nb test:  Tests  1 failed (1)", 0, "vitest: failed"),
        ("pnpm lint 2>&1 | tail -1", " ELIFECYCLE  Command failed with exit code 1.", 0, "pnpm lint: failed"),
        ("mise run test -- -run A | tail -2", "?\n[test] ERROR task failed", 0, "mise test: failed"),
        ("turbo run lint test", "?", 0, "turbo lint: passed, turbo test: passed"),
        ("turbo run lint test", "?", 1, "turbo lint: unknown, turbo test: unknown"),
        ("npm test", PYTEST_FAILED, 0, "pytest: unknown"),
        ("./scripts/run_tests.sh", "?", 1, "run_tests.sh: failed"),
        ("docker compose exec web pytest", PYTEST_PASSED, 0, "pytest: passed"),
    ] {
        assert_eq!(results(command, output, code), expected, "{command}");
    }
}

#[test]
fn hooks_run_checks_too() {
    let rows = "mypy.............Failed\n- hook id: mypy\nunit tests.......Passed";
    let found: Vec<_> =
        run("git commit -m x", rows, 1).iter().map(|check| (check.kind, check.result, check.hook)).collect();
    assert_eq!(found, [(CheckKind::Types, CheckResult::Failed, true), (CheckKind::Test, CheckResult::Passed, true)]);
    assert_eq!(results("git push", &format!("{PYTEST_PASSED}\nerror: failed to push some refs"), 1), "pytest: passed");
    assert_eq!(results("git commit -m x", "[main 1a2b3c4] 2 passed in 0.1s", 0), "");
}

#[test]
fn a_part_of_the_output_proves_no_success() {
    let ok = "ok  \tm/a\t0.003s";
    for (command, output) in [
        ("go test ./... | head -1", ok),
        ("go test ./... | grep ok", ok),
        ("go test ./... -run A | tail -1", "ok  \tm/b\t0.003s [no tests to run]"),
        ("tsc | grep a.ts; true", ""),
        ("tsc > out; true", ""),
        ("biome check | tail -2", ""),
        ("pytest | tail -5; cat old.log", PYTEST_FAILED),
    ] {
        assert!(results(command, output, 0).ends_with(": unknown"), "{command}");
    }
    assert_eq!(checks("go test ./...", ok, None, Outcome::Unknown)[0].result, CheckResult::Unknown);
}

#[test]
fn some_commands_are_no_run() {
    for command in [
        "cat out.log",
        "grep -r 'pytest' .",
        "echo npm test",
        "gh run view --log",
        "pytest --collect-only",
        "tsc --version",
        "cargo fmt",
        "npm install jest",
        "npm run test:watch --watch",
    ] {
        assert_eq!(results(command, PYTEST_FAILED, 0), "", "{command}");
    }
    assert_eq!(checks("pytest", "", None, Outcome::Refused), []);
    assert_eq!(run("cargo test --no-run", "", 0)[0].kind, CheckKind::Build);
}

#[test]
fn arguments_may_pick_a_part() {
    let is_partial = |command| run(command, "", 0)[0].partial;
    for command in [
        "pytest -q a.py",
        "pytest -k a",
        "go test ./a/...",
        "cargo test -p a",
        "cargo test a",
        "npm test -- a",
        "pnpm -F a test",
        "mvn test -Dtest=A",
    ] {
        assert!(is_partial(command), "{command}");
    }
    for command in [
        "pytest -n 4 tests/",
        "go test -tags e2e ./...",
        "cargo test --workspace",
        "tsc -p a/b.json",
        "vitest run",
        "make -j 4 test",
    ] {
        assert!(!is_partial(command), "{command}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// Runs a chain of checks as a shell would, each of which may print its summary or not.
    #[test]
    fn a_result_is_right_or_unknown(runs in prop::collection::vec((0..3_usize, 0..4_usize, any::<[bool; 3]>()), 1..6)) {
        let (mut command, mut output, mut truth) = (String::from("true"), String::new(), Vec::new());
        let mut succeeded = true;
        for (link, tool, [passes, is_piped, speaks]) in runs {
            let (name, outputs) = TOOLS[[0, 9, 11, 17][tool]];
            command += &[[" ; ", " && ", " || "][link], name, if is_piped { " | cat" } else { "" }].concat();
            if [true, succeeded, !succeeded][link] {
                output += if speaks || passes { outputs[usize::from(!passes)] } else { "crashed" };
                output.push('\n');
                succeeded = passes || is_piped;
                truth.push(if passes { CheckResult::Passed } else { CheckResult::Failed });
            } else {
                truth.push(CheckResult::Empty);
            }
        }
        let found = run(&command, &output, i32::from(!succeeded));
        prop_assert_eq!(found.len(), truth.len());
        for (check, truth) in found.iter().zip(truth) {
            prop_assert!([truth, CheckResult::Unknown].contains(&check.result), "{}\n{}{:?}", command, output, found);
        }
    }
}
