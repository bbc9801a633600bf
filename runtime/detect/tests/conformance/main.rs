//! What a detector can rely on, on each engine that is built in. The V8 cases are ignored unless asked for.

mod containment;
mod events;
mod files;
mod findings;
mod helpers;
mod isolation;
mod session;
mod shell;
mod shortcuts;
mod support;
mod syntax;
mod testing;
mod triggers;

use std::process::Command;

use backseat_detect::Engine;
use libtest_mimic::{Arguments, Failed, Trial};

/// Set for the second run of the QuickJS cases. Confinement is required of a whole process, so that run has its own.
const IN_WORKERS: &str = "BACKSEAT_TEST_IN_WORKERS";

/// A test, with its name.
type Case = (&'static str, fn(Engine));

/// The cases of a module.
macro_rules! cases {
    ($($name:ident),* $(,)?) => {
        pub const CASES: &[crate::Case] = &[$((concat!(module_path!(), "::", stringify!($name)), $name)),*];
    };
}
use cases;

fn main() {
    backseat_detect::serve_if_worker();
    if std::env::var_os(IN_WORKERS).is_some() {
        backseat_detect::require_confinement();
    }
    let modules = [
        containment::CASES,
        events::CASES,
        files::CASES,
        findings::CASES,
        helpers::CASES,
        isolation::CASES,
        session::CASES,
        shell::CASES,
        shortcuts::CASES,
        syntax::CASES,
        testing::CASES,
        triggers::CASES,
    ];
    let trials = Engine::BUILT_IN.iter().flat_map(|&engine| {
        modules.concat().into_iter().map(move |(path, case)| {
            let name = path.replacen("conformance", engine.name(), 1);
            let run = move || {
                case(engine);
                Ok(())
            };
            Trial::test(name, run).with_ignored_flag(engine == Engine::V8)
        })
    });
    let again = cfg!(target_os = "linux").then(|| Trial::test("quickjs_in_confined_workers", in_confined_workers));
    libtest_mimic::run(&Arguments::from_args(), trials.chain(again).collect()).exit();
}

fn in_confined_workers() -> Result<(), Failed> {
    let output = Command::new(std::env::current_exe()?).arg("quickjs::").env(IN_WORKERS, "1").output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stdout).into()) }
}
