//! `backseat add`, `update`, `remove` and `sync`: shared folders of principles, pinned to a commit.

use std::io::{self, Write};
use std::process::ExitCode;

use backseat_config::packs::{self, Pinned};
use backseat_config::{Assembly, dirs};
use serde_json::json;

use crate::context::Context;
use crate::exit;
use crate::output::style::GOOD;
use crate::output::{count, one_line};

/// Add a pack of principles from git to this project, and lock its commit
#[derive(Debug, clap::Args)]
pub struct Add {
    /// The repository, with a tag, branch or commit to follow [default REV: its default branch]
    #[arg(value_name = "GIT-URL[@REV]")]
    address: String,
}

/// Lock packs to the commits that their revisions stand for now, and fetch those
#[derive(Debug, clap::Args)]
pub struct Update {
    /// The packs to update [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

/// Drop a pack from the configuration and the lock
#[derive(Debug, clap::Args)]
pub struct Remove {
    /// Its name: the last segment of its URL
    name: String,
}

/// Fetch the locked commits of the packs that are not on this machine
#[derive(Debug, clap::Args)]
pub struct Sync;

pub fn add(args: &Add, context: &Context) -> anyhow::Result<ExitCode> {
    let pinned = packs::add(&dirs::current()?, &args.address)?;
    finish(&[pinned], &[], context)
}

pub fn update(args: &Update, context: &Context) -> anyhow::Result<ExitCode> {
    finish(&packs::update(&dirs::current()?, &args.names)?, &[], context)
}

pub fn sync(context: &Context) -> anyhow::Result<ExitCode> {
    let (mut pinned, mut errors) = (Vec::new(), Vec::new());
    for result in packs::sync(&dirs::current()?)? {
        match result {
            Ok(pack) => pinned.push(pack),
            Err(error) => errors.push(error.to_string()),
        }
    }
    finish(&pinned, &errors, context)
}

pub fn remove(args: &Remove, context: &Context) -> anyhow::Result<ExitCode> {
    let file = packs::remove(&dirs::current()?, &args.name)?.display().to_string();
    context.output.result(
        || json!({ "removed": args.name, "file": file }),
        |out| writeln!(out, "{GOOD}Removed{GOOD:#} {} from {}", one_line(&args.name), one_line(&file)),
    )?;
    Ok(ExitCode::SUCCESS)
}

fn finish(pinned: &[Pinned], errors: &[String], context: &Context) -> anyhow::Result<ExitCode> {
    for error in errors {
        tracing::error!("{error}");
    }
    if errors.is_empty() && !pinned.is_empty() {
        // The packs are in place, so a principle of theirs that does not load is worth a word but no failure.
        let problems = Assembly::load(context, &dirs::current()?).problems();
        for problem in problems.warnings.iter().chain(&problems.errors) {
            tracing::warn!("{problem}");
        }
    }
    let messages: Vec<_> = errors.iter().map(|message| json!({ "message": message })).collect();
    context.output.result(
        || json!({ "packs": pinned, "errors": messages }),
        |out| {
            if pinned.is_empty() && errors.is_empty() {
                writeln!(out, "No pack applies here. `backseat add GIT-URL` adds one.")?;
            }
            pinned.iter().try_for_each(|pack| write(out, pack))
        },
    )?;
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { exit::UNTRUSTED.into() })
}

fn write(out: &mut dyn Write, pack: &Pinned) -> io::Result<()> {
    let short = |commit: &str| commit.chars().take(12).collect::<String>();
    let (name, commit, principles) =
        (one_line(&pack.name), short(&pack.commit), count(pack.principles.len(), "principle"));
    match &pack.previous {
        None => writeln!(out, "{GOOD}Added{GOOD:#} {name} at {commit}: {principles}"),
        Some(previous) if *previous == pack.commit => writeln!(out, "{name} is at {commit}: {principles}"),
        Some(previous) => {
            writeln!(out, "{GOOD}Updated{GOOD:#} {name} from {} to {commit}: {principles}", short(previous))
        }
    }
}
