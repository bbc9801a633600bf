//! `backseat new`: a principle to start from, and the types that an editor needs for it.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, bail};
use include_dir::{Dir, include_dir};
use serde::Serialize;

use crate::context::Context;
use crate::output::one_line;
use crate::output::style::{BOLD, GOOD};
use crate::{board, dirs};

static SDK_TYPES: Dir = include_dir!("$CARGO_MANIFEST_DIR/sdk-ts");

/// Where `TSCONFIG` looks for the types. The dot keeps the search for principles out of it.
const TYPES_FOLDER: &str = ".backseat-sdk";
const TSCONFIG: &str = include_str!("template/editor.json");

const TEMPLATE: [(&str, &str, &str); 3] = [
    ("principle.md", "the advice that the agent gets", include_str!("template/principle.md")),
    ("detector.ts", "when it gets it", include_str!("template/detector.ts")),
    ("detector.test.ts", "what must be flagged, and what must not", include_str!("template/detector.test.ts")),
];

/// Start a principle in the project's .backseat/detectors, or in the folder given with --detectors
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its name: 3 to 64 lower-case letters, digits and dashes
    id: String,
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
    write_types(&board).with_context(|| format!("cannot write the SDK's types to {}", board.display()))?;
    write_principle(&folder).with_context(|| format!("cannot create {}", folder.display()))?;

    if board::built_in_ids().any(|each| each == id) {
        tracing::warn!("`{id}` now replaces the built-in principle of that name");
    }

    let shown: PathBuf = folder.strip_prefix(&cwd).unwrap_or(&folder).into();
    let flagged = !context.global.detectors.is_empty();
    context.output.result(
        || Created { principle: id, folder: folder.display().to_string(), files: TEMPLATE.map(|(name, ..)| name) },
        |out| write_next_steps(out, id, &shown.to_string_lossy(), flagged),
    )?;
    Ok(ExitCode::SUCCESS)
}

fn write_principle(folder: &Path) -> io::Result<()> {
    fs::create_dir(folder)?;
    TEMPLATE.iter().try_for_each(|(name, _, text)| fs::write(folder.join(name), text))
}

/// Renews the types, which are ours, and adds a `tsconfig.json` unless there is one, which is the user's.
fn write_types(board: &Path) -> io::Result<()> {
    let types = board.join(TYPES_FOLDER);
    // Writing over the old files would follow any links that a cloned repository put among them.
    if types.symlink_metadata().is_ok() {
        fs::remove_dir_all(&types)?;
    }
    fs::create_dir_all(&types)?;
    SDK_TYPES.extract(&types)?;
    match fs::File::create_new(board.join("tsconfig.json")) {
        Ok(mut file) => file.write_all(TSCONFIG.as_bytes()),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

fn write_next_steps(out: &mut dyn Write, id: &str, folder: &str, flagged: bool) -> io::Result<()> {
    writeln!(out, "{GOOD}Created{GOOD:#} {}", one_line(folder))?;
    for (name, purpose, _) in TEMPLATE {
        writeln!(out, "  {name:<18}{purpose}")?;
    }
    let flag =
        if flagged { format!(" --detectors {}", shlex::try_quote(folder).unwrap_or_default()) } else { String::new() };
    let flag = one_line(&flag);
    writeln!(out, "\nIt flags FIXME comments until you make it your own. Then:")?;
    writeln!(out, "  {BOLD}backseat test --watch{flag}{BOLD:#}")?;
    writeln!(out, "  {BOLD}backseat lint --only {id} --all{flag}{BOLD:#}")
}
