//! `backseat guide`: the manual's pages for authors, for those who have only the binary.

use std::process::ExitCode;

use crate::context::Context;

const GUIDE: &str = concat!(include_str!("../../../docs/guide.md"), "\n", include_str!("../../../docs/sdk.md"));

/// Print the guide to writing a principle, and the SDK reference
#[derive(Debug, clap::Args)]
pub struct Args;

pub fn run(context: &Context) -> anyhow::Result<ExitCode> {
    context.output.result(|| serde_json::json!({ "guide": GUIDE }), |out| out.write_all(GUIDE.as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}
