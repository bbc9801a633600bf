//! The SDK and the runtime as one script, which a realm runs before a detector's.
//!
//! It is the same for all detectors, so QuickJS loads it once and not for each of a hook's many runs.

use std::sync::OnceLock;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Builder, emit, graph};
use crate::engine::quickjs::Compiler;
use crate::load::Tree;

static PRELUDE: OnceLock<Option<Prelude>> = OnceLock::new();

/// An expression for a function that takes the ops, and returns `start` of `js/runtime.js`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Prelude {
    #[serde(with = "crate::load::shared_bytes")]
    pub code: Bytes,
    #[serde(with = "crate::load::shared_bytes")]
    pub bytecode: Bytes,
}

impl Prelude {
    /// The one that a cache has brought, or else a new one.
    pub fn get() -> Option<&'static Self> {
        let build = || Self::build().inspect_err(|error| tracing::error!("cannot build the SDK: {error}")).ok();
        PRELUDE.get_or_init(build).as_ref()
    }

    /// Spares this process the building. It must have been built by this very binary.
    pub fn adopt(self) {
        PRELUDE.get_or_init(|| Some(self));
    }

    fn build() -> Result<Self, String> {
        let code = emit::prelude(&graph::of_prelude(&Builder::new(Tree::embedded(&[]), false))?)?;
        let compiler = Compiler::new().ok_or("QuickJS could not start")?;
        let bytecode = compiler.compile(&code, None).map_err(|error| error.message)?;
        Ok(Self { code: code.into(), bytecode: bytecode.into() })
    }
}
