//! Which principles `lint` and `check` run and report on.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use backseat_config::{Assembly, Boards, Candidate, Problems, dirs};
use backseat_model::Level;
use backseat_session::judge::{Rule, Rulebook, Rules};
use parking_lot::Mutex;

use crate::context::Context;
use crate::report::{Report, Survey};

#[derive(Clone, Debug, clap::Args)]
pub struct Selection {
    /// Run only this principle, even if it is off (repeatable, or separated by commas)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
}

/// The selected rules of each folder.
pub struct Selected {
    selection: Selection,
    boards: Boards,
    /// By the address of a board.
    rules: Mutex<HashMap<usize, Arc<Rules>>>,
}

impl Selection {
    /// One folder's rules, for files anywhere, and a report that so far holds what is wrong with its board.
    pub fn open(&self, context: &Context, folder: &Path, survey: Survey) -> anyhow::Result<(Arc<Rules>, Report)> {
        let (assembly, root) = (Arc::new(Assembly::load(context, folder)), dirs::project_root(folder));
        let rules = Rules::of(self.running(&assembly).filter_map(|candidate| candidate.relative_rule(&root)));
        Ok((Arc::new(rules), self.report(&[assembly], survey)?))
    }

    /// The rules of any folder, and a report on the boards of `cwd` and of these absolute folders.
    pub fn follow<'a>(
        &self,
        context: &Context,
        cwd: &'a Path,
        folders: impl IntoIterator<Item = &'a str>,
        survey: Survey,
    ) -> anyhow::Result<(Arc<Selected>, Report)> {
        let (boards, mut seen) = (Boards::new(context), HashSet::new());
        let all = [cwd].into_iter().chain(folders.into_iter().map(Path::new)).map(|folder| boards.assembly(folder));
        let assemblies: Vec<_> = all.filter(|assembly| seen.insert(Arc::as_ptr(assembly))).collect();
        let selected = Selected { selection: self.clone(), boards, rules: Mutex::default() };
        Ok((Arc::new(selected), self.report(&assemblies, survey)?))
    }

    fn report(&self, assemblies: &[Arc<Assembly>], survey: Survey) -> anyhow::Result<Report> {
        let (mut problems, mut shown, mut ids) = (Problems::default(), Vec::<Rule>::new(), HashSet::new());
        for assembly in assemblies {
            let running: Vec<_> = self.running(assembly).collect();
            problems.add_new(assembly.problems_of(&running));
            let rules = running.iter().filter(|candidate| self.shows(&candidate.id)).filter_map(Candidate::rule);
            shown.extend(rules.filter(|rule| ids.insert(rule.principle.id.clone())));
        }
        for id in &self.only {
            if let Some(Err(unknown)) = assemblies.iter().map(|assembly| assembly.find(id)).reduce(Result::or) {
                problems.log();
                anyhow::bail!("--only: {unknown}");
            }
        }
        let is_idle = shown.is_empty();
        let mut report = Report::new(Arc::new(Rules::of(shown)), survey);
        report.problems(problems);
        if is_idle {
            tracing::warn!("no principle is on, so nothing can be found; `backseat list` shows the board");
        }
        Ok(report)
    }

    fn shows(&self, id: &String) -> bool {
        self.only.is_empty() || self.only.contains(id)
    }

    /// The principles to run. Secret ones run in any case, since they decide what is masked.
    fn running(&self, assembly: &Assembly) -> impl Iterator<Item = Candidate> {
        let is_secret = |candidate: &Candidate| candidate.loaded.as_ref().is_ok_and(|principle| principle.secret);
        let wanted = assembly.chosen().filter(move |candidate| self.shows(&candidate.id) || is_secret(candidate));
        wanted.cloned().map(|mut candidate| {
            // Trying a principle is how one decides whether to turn it on.
            if self.only.contains(&candidate.id) {
                candidate.level = candidate.level.max(Level::Advise);
            }
            candidate
        })
    }
}

impl Rulebook for Selected {
    fn rules(&self, folder: &str) -> Arc<Rules> {
        let assembly = self.boards.assembly(Path::new(folder));
        let select = || Arc::new(Rules::of(self.selection.running(&assembly).filter_map(|candidate| candidate.rule())));
        Arc::clone(self.rules.lock().entry(Arc::as_ptr(&assembly).addr()).or_insert_with(select))
    }
}
