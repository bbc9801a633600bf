//! Putting the board together: which principles there are, where each comes from, and which of them run.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use backseat_detect::Entry;
use backseat_session::judge::Rules;

use crate::overlay::Overlay;
use crate::sources::{self, Loaded, Search};
use crate::{Candidate, Config, Origin, Problems, Setup, Standing, holds_none};

/// Every principle that applies in one folder.
#[derive(Debug)]
pub struct Assembly {
    /// The folder's configuration.
    pub config: Arc<Config>,
    /// All that were found, in board order.
    pub candidates: Vec<Candidate>,
    problems: Problems,
}

impl Assembly {
    /// Loads the board of an absolute folder.
    pub fn load(setup: &impl AsRef<Setup>, folder: &Path) -> Self {
        Self::of(Arc::new(Config::load(folder)), setup.as_ref(), &mut Loaded::default(), &Overlay::default())
    }

    pub(crate) fn of(config: Arc<Config>, setup: &Setup, loaded: &mut Loaded, files: &Overlay) -> Self {
        let mut problems = config.problems.clone();
        let searches = sources::searches(setup, &config, &mut problems);
        let mut assembly = Self { config, candidates: Vec::new(), problems };
        let mut chosen = HashMap::new();
        for search in &searches {
            let is_gone =
                |entry: &Entry| entry.folder.as_ref().is_some_and(|at| files.removes(&at.join("principle.md")));
            let entries: Vec<_> = loaded.entries(setup, search).iter().filter(|entry| !is_gone(entry)).collect();
            assembly.add(search, &entries, &mut chosen);
        }
        assembly.problems.warnings.extend(backseat_detect::cache_problem().map(str::to_owned));
        for candidate in assembly.candidates.iter().filter(|candidate| candidate.is_chosen()) {
            candidate.check_level(&mut assembly.problems);
        }
        // With a pack missing, or the usual folders left out, an id may well be right though nothing has it.
        let mut packs = assembly.config.layers.iter().flat_map(|layer| &layer.packs);
        if setup.only.is_empty() && packs.all(|pack| pack.folder.is_some()) {
            assembly.check_ids(setup);
        }
        assembly
    }

    /// What is wrong with the configuration and the folders that it names.
    pub fn setup_problems(&self) -> &Problems {
        &self.problems
    }

    /// What is wrong with the configuration, and each principle that should run but did not load.
    pub fn problems(&self) -> Problems {
        self.problems_of(self.chosen())
    }

    /// The same, where only these principles are to run.
    pub fn problems_of<'a>(&self, candidates: impl IntoIterator<Item = &'a Candidate>) -> Problems {
        let mut problems = self.problems.clone();
        for candidate in candidates.into_iter().filter(|candidate| candidate.is_on()) {
            if let Err(reason) = &candidate.loaded {
                let place = whereabouts(&candidate.place(), reason);
                problems.errors.push(format!("`{}`{place} did not load: {reason}", candidate.id));
            }
        }
        problems
    }

    /// The principle that each id stands for, even if it is off or did not load.
    pub fn chosen(&self) -> impl Iterator<Item = &Candidate> + Clone {
        self.candidates.iter().filter(|candidate| candidate.is_chosen())
    }

    /// The principle that an id stands for, or what to say of an id that none has.
    pub fn find(&self, id: &str) -> Result<&Candidate, String> {
        let found = self.chosen().find(|candidate| candidate.id == id);
        found.ok_or_else(|| unknown(id, self.chosen().map(|candidate| candidate.id.as_str())))
    }

    /// The principles that run, with their settings.
    pub fn rules(&self) -> Arc<Rules> {
        Arc::new(Rules::of(self.candidates.iter().filter_map(Candidate::rule)))
    }

    /// Adds the principles of one place. `chosen` has the position of the principle that each id stands for so far.
    fn add(&mut self, search: &Search, entries: &[&Entry], chosen: &mut HashMap<String, usize>) {
        match (&search.origin, &search.folder) {
            (Origin::Flag, Some(folder)) if entries.is_empty() => self.problems.errors.push(holds_none(folder)),
            (Origin::Listed(_), Some(folder)) if entries.is_empty() => self.problems.errors.push(format!(
                "{}. Run `git submodule update --init` if it is a submodule, or else `backseat new ID --detectors DIR`",
                holds_none(folder)
            )),
            _ => {}
        }
        let first = self.candidates.len();
        for entry in entries {
            if search.origin == Origin::BuiltIn && !self.config.wants_built_in(&entry.id) {
                continue;
            }
            let mut candidate = Candidate::new(entry, search, &self.config);
            if let Some(&at) = chosen.get(&candidate.id) {
                if self.candidates[at].folder == candidate.folder {
                    continue;
                }
                self.contest(at, &mut candidate, at >= first);
            }
            if candidate.is_chosen() {
                chosen.insert(candidate.id.clone(), self.candidates.len());
            }
            self.candidates.push(candidate);
        }
    }

    /// Decides between the principle at a position and a later one with the same id.
    fn contest(&mut self, at: usize, later: &mut Candidate, is_same_place: bool) {
        let earlier = &mut self.candidates[at];
        let (id, old, new) = (&later.id, earlier.place(), later.place());
        // A pack of the user's own is safe from projects too.
        let is_less_trusted =
            earlier.origin.is_trusted() && !later.origin.is_trusted() || earlier.base.is_none() && later.base.is_some();
        if let Some(locked) = self.config.locked_level(id).filter(|_| is_less_trusted) {
            let why = format!("because your own config.toml sets it to \"{}\"", locked.name());
            self.problems.warnings.push(format!("{new} may not replace `{id}`, {why}"));
            later.standing = Standing::Refused;
            return;
        }
        if is_same_place {
            self.problems.warnings.push(format!("two principles are named `{id}`: {new} replaces {old}"));
        }
        later.inherit_from(earlier);
        earlier.standing = Standing::Replaced;
    }

    fn check_ids(&mut self, setup: &Setup) {
        let found = self.candidates.iter().map(|candidate| candidate.id.as_str());
        let known: HashSet<&str> = found.chain(setup.built_in_ids().map(|id| -> &str { id })).collect();
        for layer in &self.config.layers {
            for id in layer.rules.keys().filter(|id| !known.contains(id.as_str())) {
                self.problems.warn(&layer.file(), unknown(id, known.iter().copied()));
            }
        }
    }
}

/// ` (PLACE)` for a principle that did not load, unless the reason names a file there.
pub fn whereabouts(place: &str, reason: &str) -> String {
    if reason.contains(&format!("{place}{}", std::path::MAIN_SEPARATOR)) {
        String::new()
    } else {
        format!(" ({place})")
    }
}

/// What to say of an id that is not among the known ones. It suggests one that is close.
fn unknown<'a>(id: &str, known: impl Iterator<Item = &'a str>) -> String {
    let closest = known.map(|each| (strsim::damerau_levenshtein(id, each), each)).min();
    let hint = closest.filter(|(distance, _)| *distance <= 2).map(|(_, each)| format!("; did you mean `{each}`?"));
    format!("no principle is named `{id}`{}", hint.unwrap_or_default())
}
