//! Which principles `lint` and `check` run and report on.

use std::path::Path;
use std::sync::Arc;

use backseat_model::Level;
use backseat_session::judge::Rules;

use crate::board::{Assembly, Standing};
use crate::context::Context;
use crate::report::{Report, Survey};

#[derive(Debug, clap::Args)]
pub struct Selection {
    /// Run only this principle, even if it is off (repeatable, or separated by commas)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
}

impl Selection {
    /// The rules to run from a folder's board, and a report that so far holds what is wrong with that board.
    pub fn open(&self, context: &Context, folder: &Path, survey: Survey) -> anyhow::Result<(Arc<Rules>, Report)> {
        let mut assembly = Assembly::load(context, folder);
        let (running, shown) = self.choose(&mut assembly)?;
        let mut report = Report::new(shown, survey);
        report.problems(assembly.problems());
        if running.board().principles().is_empty() {
            tracing::warn!("no principle is on, so nothing can be found; `backseat list` shows the board");
        }
        Ok((running, report))
    }

    /// The rules to run and the rules to report on. Secret principles run in any case, since they decide what is masked.
    fn choose(&self, assembly: &mut Assembly) -> anyhow::Result<(Arc<Rules>, Arc<Rules>)> {
        let only = &self.only;
        if only.is_empty() {
            let rules = assembly.rules();
            return Ok((Arc::clone(&rules), rules));
        }
        if let Some(unknown) = only.iter().find_map(|id| assembly.find(id).err()) {
            assembly.problems().log();
            anyhow::bail!("--only: {unknown}");
        }
        for seat in assembly.seats.iter_mut().filter(|seat| seat.standing == Standing::Seated) {
            if only.contains(&seat.id) {
                // Trying a principle is how one decides whether to turn it on.
                seat.level = seat.level.max(Level::Advise);
            } else if !seat.loaded.as_ref().is_ok_and(|principle| principle.secret) {
                seat.level = Level::Off;
            }
        }
        let running = assembly.rules();
        assembly.seats.retain(|seat| only.contains(&seat.id));
        Ok((running, assembly.rules()))
    }
}
