//! The guarded rules and the hook's place in the hosts' settings, at one moment.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_detect::Principle;
use backseat_hosts::{Env, install};
use backseat_model::history::Outcome;
use backseat_model::{Action, Level};
use backseat_session::live::LiveCall;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::store::State;
use super::{Guard, Weakening, plan};
use crate::config::{FOLDER, MARKER};
use crate::overlay::Overlay;
use crate::{Boards, Candidate, Origin, RuleSettings, dirs};

/// The scope of the user's own configuration.
const EVERYWHERE: &str = "/";
/// The most folders of earlier calls whose rules are watched during a call that does not name them.
const MAX_SCOPES: usize = 12;

/// A rule as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Kept {
    pub id: String,
    pub level: Level,
    pub settings: RuleSettings,
    pub origin: Origin,
    pub folder: Option<PathBuf>,
    pub base: Option<PathBuf>,
    /// Of the principle's advice and detector.
    pub digest: u64,
}

impl Kept {
    /// A principle that did not load is no rule.
    pub fn of(candidate: &Candidate) -> Option<Self> {
        let Candidate { id, level, settings, origin, folder, base, loaded, .. } = candidate.clone();
        Some(Self { id, level, settings, origin, folder, base, digest: loaded.ok()?.digest() })
    }

    pub fn by_id(board: &[Candidate]) -> HashMap<String, Self> {
        board.iter().filter_map(Self::of).map(|rule| (rule.id.clone(), rule)).collect()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Snapshot {
    /// The guarded rules of each folder that has configuration of its own.
    pub rules: BTreeMap<PathBuf, Vec<Kept>>,
    /// Each thing that makes a host call the hook, after the file that holds it.
    pub wiring: Vec<(PathBuf, String)>,
    /// The project in which those files were looked for.
    root: PathBuf,
    /// The principles of those rules, until they are stored.
    #[serde(skip)]
    pub principles: Vec<Arc<Principle>>,
}

impl Snapshot {
    pub fn take(scopes: &[PathBuf], guard: &Guard, state: &State) -> Self {
        let root = dirs::project_root(&guard.home);
        let mut snapshot = Self { wiring: wiring(&root, &Overlay::default()), root, ..Self::default() };
        for scope in scopes {
            snapshot.add(scope, guard.guarded(scope, state));
        }
        snapshot
    }

    /// The rules as they would be with other files.
    pub fn supposing(scopes: &[PathBuf], files: &Overlay, guard: &Guard, state: &State) -> Self {
        let mut snapshot = Self::default();
        for scope in scopes {
            if !snapshot.rules.contains_key(scope) {
                snapshot.add(scope, guard.with_holds(&guard.boards.supposing(scope, files), scope, state));
            }
        }
        snapshot
    }

    fn add(&mut self, scope: &Path, mut board: Vec<Candidate>) {
        board.retain(Candidate::is_guarded);
        self.rules.insert(scope.to_owned(), board.iter().filter_map(Kept::of).collect());
        self.principles.extend(board.into_iter().filter_map(|candidate| candidate.loaded.ok()));
    }

    pub fn is_empty(&self) -> bool {
        self.wiring.is_empty() && self.principles.is_empty()
    }

    pub fn digest(&self) -> u64 {
        xxh3_64(&serde_json::to_vec(self).unwrap_or_default())
    }

    /// The files in which the hook is no longer all that it was.
    pub fn unhooked(&self, files: &Overlay) -> Vec<Weakening> {
        let now = if self.wiring.is_empty() { Vec::new() } else { wiring(&self.root, files) };
        let lost = self.wiring.iter().filter(|point| !now.contains(point));
        lost.map(|(file, _)| Weakening::unhooks(Some(file))).collect()
    }

    /// Whether a finished call may be why the rules have changed. A file tool's call on another file is not.
    pub fn can_be_changed_by(&self, call: &LiveCall<'_>, boards: &Boards) -> bool {
        let mut files = Vec::new();
        for action in call.actions {
            match action {
                Action::Change(changes) => {
                    files.extend(changes.iter().flat_map(|each| [Some(&each.path), each.moved_to.as_ref()]));
                }
                other if has_run(other) => return true,
                _ => {}
            }
        }
        let mut inputs: Vec<PathBuf> =
            self.wiring.iter().filter_map(|(file, _)| Some(file.parent()?.to_owned())).collect();
        for (scope, rules) in &self.rules {
            inputs.push(scope.join(MARKER));
            inputs.extend(rules.iter().filter_map(|rule| rule.folder.clone()));
            for layer in &boards.config(scope).layers {
                inputs.extend([layer.folder.clone(), layer.file(), layer.folder.join("detectors")]);
                inputs.extend(
                    layer.listed.iter().cloned().chain(layer.packs.iter().filter_map(|pack| pack.folder.clone())),
                );
            }
        }
        let real = |path: &Path| backseat_platform::real_path(path).unwrap_or_else(|_| path.to_owned());
        files.into_iter().flatten().map(|file| plan::absolute(call.cwd, file)).any(|file| {
            let target = real(&file);
            scope_of(&file).is_some()
                || inputs.iter().any(|input| file.starts_with(input) || target.starts_with(real(input)))
        })
    }
}

impl Guard {
    /// The guarded rules of a folder. Where configuration guards nothing, no principle is loaded.
    pub(super) fn guarded(&self, folder: &Path, state: &State) -> Vec<Candidate> {
        let has_any = self.boards.config(folder).rules.values().any(RuleSettings::is_guarded);
        if !has_any && !state.holds.iter().any(|hold| hold.applies_in(folder)) {
            return Vec::new();
        }
        let mut board = self.with_holds(&self.boards.assembly(folder), folder, state);
        board.retain(Candidate::is_guarded);
        board
    }
}

/// Whether an action tells of a call that has run, and may have changed files.
pub(super) fn has_run(action: &Action) -> bool {
    match action {
        Action::Ended { asked, outcome, .. } => matches!(**asked, Action::Tool { .. }) && *outcome != Outcome::Refused,
        _ => matches!(action, Action::Change(_) | Action::Ran { .. }),
    }
}

/// Adds the folders whose configuration applies in `folders`, and forgets the oldest of the others.
pub(super) fn add_scopes<'a>(scopes: &mut Vec<PathBuf>, folders: impl Iterator<Item = &'a Path>, boards: &Boards) {
    let mut wanted = vec![PathBuf::from(EVERYWHERE)];
    for folder in folders.filter(|folder| folder.is_absolute()) {
        wanted.extend(boards.configured(folder).into_iter().chain(scope_of(folder)));
    }
    wanted.sort();
    wanted.dedup();
    scopes.retain(|scope| !wanted.contains(scope));
    scopes.drain(..scopes.len().saturating_sub(MAX_SCOPES));
    scopes.extend(wanted);
}

/// The folder that a path configures, if it is part of any configuration.
pub(super) fn scope_of(path: &Path) -> Option<PathBuf> {
    match path.ancestors().find(|each| each.ends_with(FOLDER) || each.ends_with(MARKER)) {
        Some(found) => found.parent().map(Path::to_owned),
        None => dirs::config().filter(|own| path.starts_with(own)).map(|_| EVERYWHERE.into()),
    }
}

fn wiring(root: &Path, files: &Overlay) -> Vec<(PathBuf, String)> {
    let read = |path: &Path| files.read(path).ok().flatten();
    let points = install::wiring(root, &Env::of_process(), &read);
    points.into_iter().map(|(_, file, point)| (file, point)).collect()
}
