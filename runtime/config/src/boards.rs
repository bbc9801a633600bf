//! The boards of many folders, for work in which configuration follows the file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_session::judge::{Rulebook, Rules};
use parking_lot::Mutex;

use crate::config::Places;
use crate::overlay::Overlay;
use crate::sources::Loaded;
use crate::{Assembly, Config, Problems, Setup};

/// Finds the board of any folder. Each file is read once, so a new value is needed to see later changes.
///
/// A folder costs two `stat`s more than its parent, unless it has configuration of its own.
pub struct Boards {
    setup: Setup,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    places: HashMap<PathBuf, Arc<Places>>,
    configs: HashMap<Arc<Places>, Arc<Config>>,
    assemblies: HashMap<Arc<Places>, Arc<Assembly>>,
    rules: HashMap<Arc<Places>, Arc<Rules>>,
    loaded: Loaded,
    /// Of the boards whose rules were asked for.
    problems: Problems,
}

impl Known {
    fn places(&mut self, folder: &Path) -> Arc<Places> {
        let unseen: Vec<_> = folder.ancestors().take_while(|each| !self.places.contains_key(*each)).collect();
        let seen = folder.ancestors().nth(unseen.len());
        let mut places = seen.map(|seen| Arc::clone(&self.places[seen])).unwrap_or_default();
        for each in unseen.into_iter().rev() {
            if let Some(own) = places.with_own(each, &Overlay::default()) {
                places = Arc::new(own);
            }
            self.places.insert(each.to_owned(), Arc::clone(&places));
        }
        places
    }

    fn config(&mut self, places: &Arc<Places>) -> Arc<Config> {
        let read = || Arc::new(Config::read(places, &Overlay::default()));
        Arc::clone(self.configs.entry(Arc::clone(places)).or_insert_with(read))
    }

    fn assembly(&mut self, places: &Arc<Places>, setup: &Setup) -> Arc<Assembly> {
        if !self.assemblies.contains_key(places) {
            let assembly = Assembly::of(self.config(places), setup, &mut self.loaded, &Overlay::default());
            self.assemblies.insert(Arc::clone(places), Arc::new(assembly));
        }
        Arc::clone(&self.assemblies[places])
    }
}

impl Boards {
    /// It reads nothing until it is asked.
    pub fn new(setup: &impl AsRef<Setup>) -> Self {
        Self { setup: setup.as_ref().clone(), known: Mutex::default() }
    }

    /// The board of an absolute folder. Folders that are configured alike share one.
    pub fn assembly(&self, folder: &Path) -> Arc<Assembly> {
        let mut known = self.known.lock();
        let places = known.places(folder);
        known.assembly(&places, &self.setup)
    }

    /// What is wrong with the boards whose rules have been asked for, each thing once.
    pub fn problems(&self) -> Problems {
        self.known.lock().problems.clone()
    }

    /// The configuration of an absolute folder, for which no principle is loaded.
    pub(crate) fn config(&self, folder: &Path) -> Arc<Config> {
        let mut known = self.known.lock();
        let places = known.places(folder);
        known.config(&places)
    }

    /// The folders at or above an absolute one that have configuration of their own, outermost first.
    pub(crate) fn configured(&self, folder: &Path) -> Vec<PathBuf> {
        let places = self.known.lock().places(folder);
        let mut folders: Vec<_> =
            places.projects.iter().chain(&places.marker).filter_map(|each| each.parent()).collect();
        folders.sort();
        folders.dedup();
        folders.into_iter().map(Path::to_owned).collect()
    }

    /// The board that a folder would have with other files of configuration. Principles are as on the disk, or gone.
    pub(crate) fn supposing(&self, folder: &Path, files: &Overlay) -> Assembly {
        let config = Config::read(&Places::of(folder, files), files);
        Assembly::of(Arc::new(config), &self.setup, &mut self.known.lock().loaded, files)
    }
}

impl Rulebook for Boards {
    fn rules(&self, folder: &str) -> Arc<Rules> {
        let mut known = self.known.lock();
        let places = known.places(Path::new(folder));
        if !known.rules.contains_key(&places) {
            let assembly = known.assembly(&places, &self.setup);
            known.problems.add_new(assembly.problems());
            known.rules.insert(Arc::clone(&places), assembly.rules());
        }
        Arc::clone(&known.rules[&places])
    }
}
