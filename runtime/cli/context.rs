//! What every command is given.

use crate::args::Global;
use crate::output::Output;

/// The global flags, and the way to print.
#[derive(Clone, Debug)]
pub struct Context {
    /// Where results go.
    pub output: Output,
    /// The flags that every command takes.
    pub global: Global,
}

impl Context {
    pub fn new(output: Output, global: Global) -> Self {
        Self { output, global }
    }
}
