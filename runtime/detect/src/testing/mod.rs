//! Runs a principle's own tests, with the part of `vitest` and the `/test` module that the SDK promises.

mod bench;
mod built;
mod fixture;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use self::bench::Bench;
use crate::build::{self, Builder, Target};
use crate::engine::quickjs::Compiler;
use crate::engine::{Answer, Executor, Scene, ScriptCall, TestAnswer};
use crate::load::{Tree, own_files};
use crate::script::Script;
use crate::{Engine, Principle, Sdk};

/// Where a test's events happen.
const PROJECT: &str = "/project";

/// What came of a principle's tests.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Each test file, by path.
    pub files: Vec<FileReport>,
    /// Whether some `detect` call returned a finding.
    pub fired: bool,
    /// Whether some `detect` call really ran the detector, and returned none.
    pub stayed_quiet: bool,
}

/// What came of one test file.
#[derive(Clone, Debug)]
pub struct FileReport {
    /// The file.
    pub path: PathBuf,
    /// Its tests that the filter selects, in order, or why it did not build or run to its end.
    pub tests: Result<Vec<Test>, String>,
    /// What the detector, and then the tests, gave to `console`.
    pub console: Vec<String>,
}

/// One test.
#[derive(Clone, Debug)]
pub struct Test {
    /// Its name, after those of its groups and ` > `.
    pub name: String,
    /// Why it failed, if it did.
    pub failure: Option<TestFailure>,
}

/// Why a test failed.
#[derive(Clone, Debug)]
pub struct TestFailure {
    /// What was thrown.
    pub message: String,
    /// The innermost file and 1-based line of the author's own.
    pub place: Option<(PathBuf, u32)>,
    /// What was expected and what came, with a line for each member, where a diff would help.
    pub comparison: Option<(String, String)>,
}

/// Runs the tests in a principle's folder whose names contain `filter`. Each `detect` runs the detector with and without
/// shortcuts, and throws if the two differ.
pub fn run(principle: &Arc<Principle>, folder: &Path, engine: Engine, filter: Option<&str>) -> Report {
    let folder = backseat_platform::real_path(folder).unwrap_or_else(|_| folder.to_owned());
    let takes_shortcuts = principle.script.as_ref().is_some_and(|script| script.takes_shortcuts);
    let builder = Builder::new(Tree::default(), takes_shortcuts);
    let mut paths = own_files(&builder, &folder);
    paths.retain(|path| path.file_stem().is_some_and(|stem| stem.as_encoded_bytes().ends_with(b".test")));
    let scripts = build::in_parallel(&paths, Compiler::new, |compiler, path| {
        let linked =
            builder.link(&folder, path, Target::Test, principle.sdk.unwrap_or(Sdk::Backseat), &mut Vec::new())?;
        linked.compile(compiler.as_ref()).map(Arc::new)
    });

    let bench = Arc::new(Mutex::new(Bench::new(principle, folder, engine)));
    let call = ScriptCall::Test { filter: filter.unwrap_or("").to_owned(), project: PROJECT.to_owned() };
    let mut executor = Executor::new(engine);
    let files = paths.into_iter().zip(scripts).map(|(path, script)| {
        let mut console = Vec::new();
        let tests = script.and_then(|script| {
            let (mut scene, shared) = (Scene::empty(call.clone()), Arc::clone(&bench));
            scene.detect = Some(Arc::new(move |call| shared.lock().detect(call)));
            let ran = executor.execute_one(scene, &script);
            console = [std::mem::take(&mut bench.lock().console), ran.trace.console.clone()].concat();
            match ran.read(&script).map_err(|failure| format!("the test file {failure}"))? {
                Answer::Tests(tests) => Ok(tests.into_iter().map(|test| read_test(test, &script)).collect()),
                _ => Ok(Vec::new()),
            }
        });
        FileReport { path, tests, console }
    });
    let files = files.collect();
    let bench = bench.lock();
    Report { files, fired: bench.fired, stayed_quiet: bench.stayed_quiet }
}

fn read_test(test: TestAnswer, script: &Script) -> Test {
    let failure = test.failure.map(|thrown| TestFailure {
        message: thrown.message,
        place: script.frames(&thrown.stack).first().map(|frame| (frame.file.clone().into(), frame.line)),
        comparison: thrown.expected.zip(thrown.actual),
    });
    Test { name: test.name, failure }
}
