//! Compiling for QuickJS, which happens at build time.

use std::ffi::CStr;

use rquickjs::{CatchResultExt, CaughtError, Context, Runtime};

use super::raw;

/// Turns linked code into bytecode.
pub(crate) struct Compiler(Context);

/// Why code does not compile.
pub(crate) struct SyntaxError {
    pub message: String,
    pub stack: String,
}

impl Compiler {
    pub fn new() -> Option<Self> {
        Context::full(&Runtime::new().ok()?).ok().map(Self)
    }

    pub fn compile(&self, code: &str, name: Option<&CStr>) -> Result<Vec<u8>, SyntaxError> {
        self.0.with(|ctx| {
            raw::compile(&ctx, code, name).catch(&ctx).map_err(|error| match error {
                CaughtError::Exception(thrown) => SyntaxError {
                    message: thrown.message().unwrap_or_default(),
                    stack: thrown.stack().unwrap_or_default(),
                },
                other => SyntaxError { message: other.to_string(), stack: String::new() },
            })
        })
    }
}
