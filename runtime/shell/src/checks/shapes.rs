//! The lines that known tools print, as patterns for [`fits`](super::output::fits). The first that fits counts.

use super::CheckKind::{self, Build, Lint, Test, Types};
use super::signs::Shows::{self, Empty, Failed, Fault, PartEmpty, PartPassed, Passed};

/// One tool's output.
pub(super) struct Format {
    pub tool: &'static str,
    pub kind: CheckKind,
    pub shapes: &'static [(Shows, &'static [&'static str])],
}

const fn format(tool: &'static str, kind: CheckKind, shapes: &'static [(Shows, &'static [&'static str])]) -> Format {
    Format { tool, kind, shapes }
}

#[rustfmt::skip]
pub(super) const FORMATS: &[Format] = &[
    // JavaScript
    format("vitest", Test, &[
        (Failed, &["Tests % failed*(#)"]),
        (Passed, &["Tests % passed*(#)"]),
        (Empty, &["Tests % skipped*(#)", "Tests no tests", "No test files found, exiting*"]),
        (Fault, &["Test Files % failed*(#)", "Errors % error*", "⎯* Failed Tests # ⎯*", "⎯* Failed Suites # ⎯*"]),
    ]),
    format("jest", Test, &[
        (Failed, &["Tests: % failed, *total"]),
        (Passed, &["Tests: *% passed, # total"]),
        (Empty, &["Tests: *# total", "No tests found, exiting*"]),
        (Fault, &["Test Suites: % failed, *total"]),
    ]),
    format("bun test", Test, &[
        (Failed, &["% fail"]),
        (Empty, &["Ran 0 tests across *", "The following filters did not match any test files*", "error: regex * matched 0 tests*", "No tests found!"]),
        (Passed, &["0 fail"]),
        (Fault, &["(fail) *", "% tests failed:"]),
    ]),
    format("node --test", Test, &[
        (Failed, &["ℹ fail %", "♯ fail %"]),
        (Empty, &["ℹ tests 0", "♯ tests 0", "ℹ pass 0", "♯ pass 0"]),
        (Passed, &["ℹ fail 0", "♯ fail 0"]),
        (Fault, &["ℹ cancelled %", "♯ cancelled %", "✖ failing tests:"]),
    ]),
    format("mocha", Test, &[(Fault, &["% failing"]), (PartPassed, &["% passing (#*)"]), (PartEmpty, &["0 passing (#*)"])]),
    format("deno test", Test, &[(Failed, &["FAILED | # passed*"]), (Passed, &["ok | % passed*"]), (Empty, &["ok | 0 passed*", "error: No test modules found"])]),
    format("playwright", Test, &[(Fault, &["% failed"]), (Passed, &["% passed (#*)"]), (Empty, &["Error: No tests found*"])]),
    format("cypress", Test, &[(Failed, &["✖ % of # failed (*"]), (Passed, &["✔ All specs passed!*"])]),
    format("tsc", Types, &[
        (Empty, &["error TS18003: *", "tsc: The TypeScript Compiler - Version *"]),
        (Fault, &["*(#,#): error TS#: *", "*:#:# - error TS#: *", "error TS#: *", "Found % errors in # files.", "Found % errors in the same file*", "Found 1 error in *:#"]),
    ]),
    format("svelte-check", Types, &[(Failed, &["svelte-check found % error*"]), (Passed, &["svelte-check found 0 errors*"])]),
    format("eslint", Lint, &[
        (Failed, &["✖ # problem* (% error*"]),
        (PartPassed, &["✖ # problem* (0 errors*", "✔ No ESLint warnings or errors"]),
        (Fault, &["ESLint found too many warnings*", "Oops! Something went wrong! :(", "#:# error *"]),
    ]),
    format("oxlint", Lint, &[(Failed, &["Found # warning* and % error*"]), (Passed, &["Found 0 warnings and 0 errors."])]),
    format("biome", Lint, &[
        (Empty, &["Checked 0 files in *", "× No files were processed in the specified paths."]),
        (PartPassed, &["Checked % file* in #*"]),
        (Fault, &["× Some errors were emitted while *", "× Some warnings were emitted while *", "Found % error.", "Found % errors."]),
    ]),
    format("prettier", Lint, &[(Failed, &["[warn] Code style issues found in *"]), (Passed, &["All matched files use Prettier code style!"])]),
    format("markdownlint", Lint, &[(Empty, &["Linting: 0 file*"]), (Fault, &["*.md*:#* MD#/*", "Summary: % error(s)", "Summary: % issue* in # file*"]), (Passed, &["Summary: 0 error(s)", "Summary: 0 issues in # file*"])]),
    format("vite", Build, &[(Failed, &["error during build:"]), (Passed, &["✓ built in #*"])]),
    format("next", Build, &[(Fault, &["Failed to compile.", "> Build error occurred", "> Build failed because of *"]), (PartPassed, &["✓ Compiled successfully*"])]),
    format("webpack", Build, &[(Failed, &["webpack * compiled with % error*"]), (Passed, &["webpack * compiled *"])]),
    // Python
    format("pytest", Test, &[
        (Failed, &["% failed* in #*s*", "% error* in #.#s*", "% *, % error* in #.#s*"]),
        (Passed, &["% passed* in #*s*", "% xfailed* in #.#s*"]),
        (Empty, &["no tests ran in #*", "% deselected* in #.#s*", "% skipped* in #.#s*", "% warning* in #.#s*"]),
        (Fault, &["FAILED *.py::*", "ERROR *.py::*", "ERROR collecting *", "ImportError while loading conftest *"]),
    ]),
    format("unittest", Test, &[
        (Failed, &["FAILED (failures=#*", "FAILED (errors=#*"]),
        (Empty, &["Ran 0 tests in #*", "NO TESTS RAN*"]),
        (Passed, &["Ran % test* in #*s OK*"]),
    ]),
    format("mypy", Types, &[
        (Failed, &["Found % error* in # file* (*)"]),
        (Passed, &["Success: no issues found in % source file*"]),
        (Fault, &["*.py:#: error: *", "*.py:#:#: error: *"]),
    ]),
    format("pyright", Types, &[(Failed, &["% error*, # warning*, # information*", "% error*, # warning*, # note*"]), (Passed, &["0 errors, # warning*, # *"])]),
    format("ruff", Lint, &[
        (Empty, &["warning: No Python files found under the given path*"]),
        (Passed, &["All checks passed!", "Found # error* (# fixed, 0 remaining)."]),
        (Failed, &["Found # error* (# fixed, % remaining).", "Found % error.", "Found % errors."]),
        (Fault, &["[*] % fixable with the *--fix*"]),
    ]),
    format("ty", Types, &[(Passed, &["All checks passed!"])]),
    format("black", Lint, &[(Failed, &["% file* would be reformatted*"]), (Passed, &["% file* would be left unchanged."])]),
    format("ruff format", Lint, &[(Failed, &["% file* would be reformatted*"]), (Passed, &["% file already formatted", "% files already formatted"])]),
    format("flake8", Lint, &[(Fault, &["*.py:#:#: E# *", "*.py:#:#: F# *", "*.py:#:#: W# *"])]),
    format("pylint", Lint, &[(Passed, &["Your code has been rated at 10.00/10*"]), (Fault, &["*.py:#:#: E#: *", "*.py:#:#: W#: *", "*.py:#:#: C#: *", "*.py:#:#: R#: *"])]),
    // Go
    format("go test", Test, &[
        (Fault, &["--- FAIL: *", "FAIL * #.#s", "FAIL * [build failed]", "FAIL * [setup failed]", "FAIL", "panic: test timed out after *", "DONE # tests*, % failure*", "DONE # tests*, % error*"]),
        (PartEmpty, &["ok * [no tests to run]", "? * [no test files]", "DONE 0 tests*"]),
        (PartPassed, &["--- PASS: *", "ok * #.#s", "ok * (cached)", "ok * coverage: *", "DONE % tests* in #*"]),
    ]),
    format("golangci-lint", Lint, &[(Passed, &["0 issues."]), (Failed, &["% issues:"]), (Fault, &["*.go:#:#: * (*)"])]),
    format("go vet", Lint, &[(Fault, &["vet: *.go:#:#: *", "vet.exe: *.go:#:#: *"])]),
    // `go vet` reports in the compiler's form too. The lines before tell them apart.
    format("go build", Build, &[(Fault, &["*.go:#:#: *"])]),
    // Rust
    format("cargo test", Test, &[
        (Fault, &["test result: FAILED. *", "test * ... FAILED", "error: test failed, to rerun pass *", "error: doctest failed*", "error: % target* failed:"]),
        (PartEmpty, &["test result: ok. 0 passed; *"]),
        (PartPassed, &["test result: ok. % passed; *"]),
    ]),
    format("cargo nextest", Test, &[
        (Failed, &["Summary [*] * run: *% failed*", "Summary [*] * run: *% timed out*"]),
        (Empty, &["Summary [*] 0 tests run: *", "error: no tests to run"]),
        (Passed, &["Summary [*] % test* run: % passed*"]),
        (Fault, &["error: test run failed"]),
    ]),
    format("cargo", Build, &[
        (Failed, &["error: could not compile `*"]),
        (Passed, &["Finished `dev` profile *", "Finished `release` profile *", "Finished dev [*", "Finished release [*"]),
        (Fault, &["error[E#]: *", "error: failed to run custom build command for *"]),
    ]),
    format("cargo fmt", Lint, &[(Fault, &["Diff in *.rs:#:", "Diff in *.rs at line #:"])]),
    // Java
    format("maven", Test, &[
        (Fault, &["Tests run: #, Failures: %, *", "Tests run: #, Failures: #, Errors: %, *"]),
        (PartEmpty, &["Tests run: 0, Failures: 0, *", "No tests to run.", "Tests are skipped."]),
        (PartPassed, &["Tests run: %, Failures: 0, Errors: 0, *"]),
    ]),
    format("gradle", Test, &[
        (Empty, &["> No tests found for given includes*"]),
        (Fault, &["# test* completed, % failed*", "> There were failing tests*"]),
        (PartEmpty, &["> Task *:test NO-SOURCE", "> Task *:test SKIPPED"]),
        (PartPassed, &["> Task *:test", "> Task *:test UP-TO-DATE", "> Task *:test FROM-CACHE"]),
    ]),
    format("javac", Build, &[(Fault, &["*.java:#: error: *", "COMPILATION ERROR :", "> Compilation failed; see the compiler *", "> Compilation error. See log *"])]),
    // .NET
    format("dotnet test", Test, &[
        (Fault, &["Failed! - Failed: %, *", "Test summary: total: #, failed: %, *", "Test Run Failed.", "Test run summary: Failed!*"]),
        (PartEmpty, &["No test matches the given testcase filter *", "No test is available in *", "Test summary: total: 0, *"]),
        (PartPassed, &["Passed! - Failed: 0, Passed: %, *", "Test summary: total: %, failed: 0, *", "Test Run Successful.", "Test run summary: Passed!*"]),
    ]),
    format("dotnet build", Build, &[
        (Failed, &["Build FAILED.", "Build failed with # error(s)*"]),
        (Passed, &["Build succeeded.", "Build succeeded in #*", "Build succeeded with # warning(s)*"]),
        (Fault, &["*(#,#): error CS#: *", "*: error MSB#: *", "% Error(s)"]),
    ]),
    // Ruby
    format("rspec", Test, &[
        (Failed, &["# example*, % failure*", "# example*, 0 failures*, % error* occurred outside of examples"]),
        (Empty, &["0 examples, 0 failures*"]),
        (Passed, &["% example*, 0 failures*"]),
    ]),
    format("minitest", Test, &[
        (Failed, &["# *, # assertions, % failures, *", "# *, # assertions, # failures, % errors*"]),
        (Empty, &["0 *, 0 assertions, 0 failures, *"]),
        (Passed, &["% *, # assertions, 0 failures, 0 errors*"]),
    ]),
    format("rubocop", Lint, &[
        (Empty, &["0 files inspected, *"]),
        (Passed, &["% file* inspected, no offenses detected"]),
        (PartPassed, &["% file* inspected, # offense* detected, # offense* corrected"]),
        (Failed, &["% file* inspected, % offense* detected*"]),
    ]),
    // Others
    format("phpunit", Test, &[(Failed, &["Tests: #, Assertions: #, *Failures: %*", "Tests: #, Assertions: #, Errors: %*"]), (Passed, &["OK (% test*, # assertion*)"]), (Empty, &["No tests executed!"])]),
    format("dart test", Test, &[(Failed, &["#:# +#*: Some tests failed."]), (Passed, &["#:# +%*: All tests passed!"])]),
    format("ctest", Test, &[(Failed, &["#* tests passed, % tests failed out of #"]), (Passed, &["#* tests passed, 0 tests failed out of %"]), (Empty, &["No tests were found!!!"])]),
    format("vale", Lint, &[(Empty, &["* suggestions in 0 files."]), (Failed, &["✖ % error*, # warning* and # suggestion* in *"]), (Passed, &["* 0 errors, # warning* and # suggestion* in *"])]),
    format("shellcheck", Lint, &[(Fault, &["^* SC# (*): *"])]),
    // Hook runners, which name each hook and its result.
    format("pre-commit", Lint, &[(Fault, &["*...Failed"]), (PartPassed, &["*...Passed"]), (PartEmpty, &["*...*Skipped"])]),
    format("lefthook", Lint, &[(PartPassed, &["✔\u{fe0f} * (#*seconds)", "✓ * (#*seconds)"]), (Fault, &["🥊 * (#*seconds)", "✗ * (#*seconds)"])]),
];

/// Whether a tool with this format always says so when it passes.
pub(super) fn reports_success(tool: &str) -> bool {
    let reports = |format: &Format| format.shapes.iter().any(|(shows, _)| matches!(shows, Passed | PartPassed));
    // These do only with some options, or in some versions.
    !matches!(tool, "cargo" | "eslint" | "golangci-lint" | "markdownlint" | "ruff")
        && FORMATS.iter().any(|format| format.tool == tool && reports(format))
}

/// What task runners print when a task fails.
pub(super) const TASK_FAILED: &[(&str, &[&str])] = &[
    ("pnpm", &["ELIFECYCLE *", "[ELIFECYCLE] *", "*ERR_PNPM_RECURSIVE_*"]),
    ("npm", &["npm error Lifecycle script * failed*", "npm ERR! Lifecycle script * failed*", "npm ERR! Test failed*"]),
    ("yarn", &["error Command failed with exit code %."]),
    ("bun", &["error: script \"*\" exited with code %", "*: Exited with code %"]),
    ("make", &["make: * [*] Error %", "make[#]: * [*] Error %"]),
    ("just", &["error: Recipe `*` failed *", "error: recipe `*` failed *"]),
    ("mise", &["[*] ERROR task failed"]),
    ("task", &["task: Failed to run task *"]),
    ("turbo", &["ERROR run failed: command *exited (%)"]),
    ("nx", &["NX Running target* failed", "Failed tasks:"]),
    ("tox", &["evaluation failed :(*"]),
    ("nox", &["nox > Session * failed*"]),
    ("gradle gradlew", &["BUILD FAILED in #*", "FAILURE: Build failed with an exception."]),
    ("mvn mvnw", &["[INFO] BUILD FAILURE", "[ERROR] Failed to execute goal *"]),
    ("rake", &["rake aborted!"]),
];

/// What task runners print when all their tasks have passed.
pub(super) const TASKS_PASSED: &[(&str, &[&str])] = &[
    ("nx", &["NX Successfully ran target*"]),
    ("tox", &["congratulations :)*"]),
    ("gradle gradlew", &["BUILD SUCCESSFUL in #*"]),
    ("mvn mvnw", &["[INFO] BUILD SUCCESS"]),
];

/// What shells and task runners say, beside its name, of a program or task that is not there.
pub(super) const NOT_THERE: &[&str] = &[
    "command not found",
    ": not found",
    "is not recognized as",
    "No module named",
    "Failed to spawn",
    "no such command",
    "Missing script",
    "Script not found",
    "\" not found",
    "No rule to make target",
    "does not contain recipe",
    "no task ",
];
