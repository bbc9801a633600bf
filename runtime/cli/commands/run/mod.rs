//! `run`: the blocks of a Markdown document.

mod listing;
mod setup;
mod steps;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use backseat_blocks::Document;

use crate::context::Context;

/// Run the named blocks of a Markdown document, or list them
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The Markdown file
    #[arg(value_name = "DOC")]
    document: PathBuf,
    /// The blocks to run, in order. Without any, the document is checked and its blocks are listed
    #[arg(value_name = "BLOCK")]
    blocks: Vec<String>,
    /// Run only the named blocks, without their deps
    #[arg(long)]
    no_deps: bool,
    /// Give a variable its value (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected NAME=VALUE")
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let path = args.document.display();
    let source = fs::read_to_string(&args.document).with_context(|| format!("cannot read {path}"))?;
    let document = Document::parse(&source).with_context(|| path.to_string())?;
    if args.blocks.is_empty() {
        for (line, key) in &document.unknown_attributes {
            tracing::warn!("{path}: line {line}: unknown attribute `{key}`");
        }
        listing::print(&document, context.output)?;
        return Ok(ExitCode::SUCCESS);
    }
    let plan = document.plan(&args.blocks, !args.no_deps).with_context(|| path.to_string())?;
    let mut runner = setup::runner(args, &document, &plan, context)?;
    Ok(steps::run(&mut runner, &plan, &args.document, context.output)?)
}
