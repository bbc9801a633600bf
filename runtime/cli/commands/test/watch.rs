//! `--watch`.
//!
//! It polls. The folders are small, and what they import from elsewhere is known only to the build cache, which
//! answers by a few `stat` calls.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::output::style::DIM;
use crate::output::{self, Output};

const INTERVAL: Duration = Duration::from_millis(250);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Everything that a run of the tests depends on.
#[derive(PartialEq)]
struct Inputs {
    /// The principles as built, with their imports.
    built: Vec<u8>,
    /// Each file's size and time, for the sake of tests and fixtures.
    files: Vec<(PathBuf, u64, Option<SystemTime>)>,
}

impl Inputs {
    fn of(folders: &[PathBuf]) -> anyhow::Result<Self> {
        let entries = super::load(folders, false);
        let own = entries.iter().filter_map(|entry| entry.folder.as_ref());
        let walks = own.flat_map(|folder| {
            WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| {
                !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.file_name() != "node_modules"
            })
        });
        let files = walks.flatten().filter_map(|entry| {
            let metadata = entry.metadata().ok().filter(std::fs::Metadata::is_file)?;
            Some((entry.into_path(), metadata.len(), metadata.modified().ok()))
        });
        Ok(Self { files: files.collect(), built: postcard::to_stdvec(&entries)? })
    }
}

/// Calls `run` now and after every change, until nobody reads the output.
pub fn repeat(
    folders: &[PathBuf],
    output: Output,
    run: impl Fn() -> anyhow::Result<ExitCode>,
) -> anyhow::Result<ExitCode> {
    loop {
        // Taken first, so that a change during the run brings another.
        let tested = Inputs::of(folders)?;
        if !output.is_agent() && std::io::stdout().is_terminal() {
            let mut out = output::stdout();
            write!(out, "{CLEAR_SCREEN}")?;
            out.flush()?;
        }
        let code = run()?;
        if !output.is_agent() {
            output.result(|| (), |out| writeln!(out, "{DIM}Waiting for changes. Ctrl-C stops.{DIM:#}"))?;
        }
        if output::pipe_closed() {
            return Ok(code);
        }
        while Inputs::of(folders)? == tested {
            std::thread::sleep(INTERVAL);
        }
    }
}
