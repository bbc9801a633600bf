//! `backseat new`: a principle to start from or a finished one, and the types that an editor needs for it.

mod draft;
pub mod editor_types;
mod from_command;
mod from_pattern;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, bail};
use backseat_detect::{Engine, Principle, Source, testing};
use serde::Serialize;

use self::draft::{Draft, FILES};
use self::from_pattern::Language;
use crate::context::Context;
use crate::output::one_line;
use crate::output::style::{BOLD, GOOD};
use crate::{board, dirs};

/// Start a principle in the project's .backseat/detectors, or in the folder given with --detectors
///
/// With --command or --pattern it is a finished rule with passing tests. Without them it is an example to change.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its name: 3 to 64 lower-case letters, digits and dashes
    id: String,
    /// Flag each shell command that runs this, such as 'npm install'
    #[arg(long, value_name = "TEXT", group = "example")]
    command: Option<String>,
    /// Flag new code that fits this ast-grep pattern, such as '$X as any'
    #[arg(long, value_name = "CODE", group = "example", requires = "language", allow_hyphen_values = true)]
    pattern: Option<String>,
    /// The language of the pattern
    #[arg(long, value_enum, ignore_case = true, requires = "pattern")]
    language: Option<Language>,
    /// What to tell the agent: why not, and what to do instead
    #[arg(long, value_name = "TEXT", requires = "example", allow_hyphen_values = true)]
    advice: Option<String>,
}

impl Args {
    /// Nothing without an example.
    fn finished_rule(&self) -> anyhow::Result<Option<Draft>> {
        let (id, advice) = (&self.id, self.advice.as_deref());
        let draft = match (&self.command, &self.pattern, self.language) {
            (Some(command), ..) => from_command::draft(id, command, advice)?,
            (_, Some(pattern), Some(language)) => from_pattern::draft(id, pattern, language, advice)?,
            _ => return Ok(None),
        };
        check(id, &draft).context("no rule can be made from this example; start one without it")?;
        Ok(Some(draft))
    }
}

#[derive(Serialize)]
struct Created<'a> {
    principle: &'a str,
    folder: String,
    files: [&'static str; 3],
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let id = args.id.as_str();
    if !backseat_detect::is_valid_id(id) {
        bail!("`{id}` cannot be an id: use 3 to 64 of a-z, 0-9 and dashes, with no dash at either end");
    }
    let cwd = dirs::current()?;
    let board = match context.global.detectors.as_slice() {
        [] => dirs::project_detectors(&cwd),
        [folder] => cwd.join(folder),
        _ => bail!("give --detectors once, to say where the principle goes"),
    };
    let folder = board.join(id);
    if folder.symlink_metadata().is_ok() {
        bail!("{} exists already, and was left as it is", folder.display());
    }
    let finished = args.finished_rule()?;
    let is_finished = finished.is_some();
    editor_types::write(&board).with_context(|| format!("cannot write the SDK's types to {}", board.display()))?;
    write_principle(&folder, &finished.unwrap_or_else(Draft::starter))
        .with_context(|| format!("cannot create {}", folder.display()))?;

    if board::built_in_ids().any(|each| each == id) {
        tracing::warn!("`{id}` now replaces the built-in principle of that name");
    }

    let shown: PathBuf = folder.strip_prefix(&cwd).unwrap_or(&folder).into();
    let flagged = !context.global.detectors.is_empty();
    context.output.result(
        || Created { principle: id, folder: folder.display().to_string(), files: FILES.map(|(name, _)| name) },
        |out| write_next_steps(out, id, &shown.to_string_lossy(), flagged, is_finished),
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Whether an author gave the starter a detector of their own, and forgot its advice.
pub fn has_leftover_advice(principle: &Principle) -> bool {
    let mut triggers = principle.handlers.iter().flat_map(|handler| &handler.when);
    principle.advice.trim() == Draft::starter().advice.trim() && !triggers.any(|text| text == "FIXME")
}

fn write_principle(folder: &Path, draft: &Draft) -> io::Result<()> {
    fs::create_dir(folder)?;
    FILES.iter().zip(draft.texts()).try_for_each(|((name, _), text)| fs::write(folder.join(name), text))
}

/// Runs a draft's tests in a folder that no hook sees.
fn check(id: &str, draft: &Draft) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join(id);
    write_principle(&folder, draft)?;
    for entry in backseat_detect::load(&[Source::Folder(folder.clone())], None) {
        let principle = entry.loaded.map_err(anyhow::Error::msg)?;
        for file in testing::run(&principle, &folder, Engine::QuickJs, None).files {
            for test in file.tests.map_err(anyhow::Error::msg)? {
                if let Some(failure) = test.failure {
                    bail!("its test \"{}\" would fail: {}", test.name, failure.message);
                }
            }
        }
    }
    Ok(())
}

fn write_next_steps(out: &mut dyn Write, id: &str, folder: &str, flagged: bool, is_finished: bool) -> io::Result<()> {
    writeln!(out, "{GOOD}Created{GOOD:#} {}", one_line(folder))?;
    for (name, purpose) in FILES {
        writeln!(out, "  {name:<18}{purpose}")?;
    }
    let flag =
        if flagged { format!(" --detectors {}", shlex::try_quote(folder).unwrap_or_default()) } else { String::new() };
    let flag = one_line(&flag);
    if is_finished {
        writeln!(out, "\nIts tests pass. To see what it would have said in past sessions:")?;
    } else {
        writeln!(out, "\nIt flags FIXME comments until you make it your own. Then:")?;
        writeln!(out, "  {BOLD}backseat test --watch{flag}{BOLD:#}")?;
    }
    writeln!(out, "  {BOLD}backseat lint --only {id} --all{flag}{BOLD:#}")
}
