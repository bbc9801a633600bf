//! The entry point: options in, calls out.

use std::sync::Arc;

use serde_json::Value;

use crate::args::Args;
use crate::call::refuse;
use crate::tools::ALL;
use crate::workspace::Workspace;
use crate::{Call, CallError, Cancel, Options, OptionsError, Output, Tool};

/// The tools, set up for one workspace. It is cheap to clone, and threads can share it.
#[derive(Clone, Debug)]
pub struct Toolbox {
    workspace: Arc<Workspace>,
    tools: Arc<[Tool]>,
}

impl Toolbox {
    /// Resolves the options and builds the tools.
    pub fn new(options: Options) -> Result<Self, OptionsError> {
        let options = options.resolve()?;
        let tools = ALL.iter().filter(|_| options.enabled).map(|(describe, _)| describe(&options)).collect();
        Ok(Self { workspace: Arc::new(Workspace::new(options)), tools })
    }

    /// The resolved options.
    pub fn options(&self) -> &Options {
        &self.workspace.options
    }

    /// The active tools: all nine, or none if the options are not enabled.
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// Checks a call and works out what it would do. This may read files, but changes and starts nothing.
    pub fn prepare(&self, name: &str, arguments: &Value) -> Result<Call, CallError> {
        let Some((tool, (_, plan))) = self.tools.iter().zip(ALL).find(|(tool, _)| tool.name == name) else {
            let names: Vec<&str> = self.tools.iter().map(|tool| tool.name.as_str()).collect();
            refuse!("unknown tool {name:?}; the tools are [{}]", names.join(", "));
        };
        Ok(Call {
            plan: plan(&self.workspace, Args::new(arguments)?)?,
            workspace: Arc::clone(&self.workspace),
            name: tool.name.clone(),
            needs_permission: tool.needs_permission,
        })
    }

    /// Prepares and runs a call, without asking anybody.
    pub fn call(&self, name: &str, arguments: &Value, cancel: &Cancel) -> Output {
        self.prepare(name, arguments).map_or_else(Output::from, |call| call.run(cancel))
    }
}
