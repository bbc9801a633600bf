//! What every command is given.

use backseat_config::Setup;
use backseat_detect::Engine;

use crate::args::{EngineChoice, Global};
use crate::board::BUILT_IN;
use crate::output::Output;

/// The global flags, and the way to print.
#[derive(Clone, Debug)]
pub struct Context {
    /// Where results go.
    pub output: Output,
    /// The flags that every command takes.
    pub global: Global,
    setup: Setup,
}

impl AsRef<Setup> for Context {
    fn as_ref(&self) -> &Setup {
        &self.setup
    }
}

impl Context {
    pub fn new(output: Output, global: Global) -> Self {
        let setup = Setup { built_in: BUILT_IN, only: global.detectors.clone(), no_shortcuts: global.no_shortcuts };
        Self { output, global, setup }
    }

    /// The engine that `--engine` asks for. V8 makes a realm for each run, so QuickJS is the faster for any job.
    pub fn engine(&self) -> anyhow::Result<Engine> {
        let engine = match self.global.engine {
            EngineChoice::Auto | EngineChoice::Quickjs => Engine::QuickJs,
            EngineChoice::V8 => Engine::V8,
        };
        anyhow::ensure!(
            Engine::BUILT_IN.contains(&engine),
            "this build has no V8. To get it, run `cargo install --locked --path . --features v8` in Backseat's \
             source folder, or use `--engine quickjs`"
        );
        Ok(engine)
    }
}
