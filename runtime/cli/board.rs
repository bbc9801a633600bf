//! Putting the board together: which principles there are, where each comes from, and which of them run.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_detect::{Principle, Source};
use backseat_model::Level;
use backseat_session::judge::Rules;

use crate::config::{Config, Owner, Problems};
use crate::context::Context;
use crate::dirs;

/// The files of the built-in principles, by their paths in `detectors/`.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// Where a principle was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    /// `detectors/` beside a `config.toml`.
    Own(Owner),
    /// A folder that a `config.toml` lists.
    Listed(Owner),
    /// A folder given with `--detectors`.
    Flag,
}

impl Origin {
    fn is_trusted(self) -> bool {
        !matches!(self, Self::Own(Owner::Project) | Self::Listed(Owner::Project))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::BuiltIn => "built-in",
            Self::Own(Owner::User) => "user",
            Self::Own(Owner::Project) => "project",
            Self::Listed(_) => "listed",
            Self::Flag => "--detectors",
        })
    }
}

/// Whether a principle is the one that its id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Seated,
    /// A later principle has the same id.
    Replaced,
    /// It is a project's, and would replace one that the user set to `deny`.
    Refused,
}

/// A principle that was found, whether or not it runs.
#[derive(Debug)]
pub struct Seat {
    pub id: String,
    pub origin: Origin,
    /// A built-in has none.
    pub folder: Option<PathBuf>,
    pub level: Level,
    pub standing: Standing,
    /// For its author.
    pub warnings: Vec<String>,
    /// The principle, or why it did not load.
    pub loaded: Result<Arc<Principle>, String>,
}

impl Seat {
    /// Whether it is meant to run.
    pub fn is_on(&self) -> bool {
        self.standing == Standing::Seated && self.level != Level::Off
    }

    /// Its folder, or else its origin.
    pub fn place(&self) -> String {
        self.folder.as_ref().map_or_else(|| self.origin.to_string(), |folder| folder.display().to_string())
    }
}

/// Every principle that applies in one folder, in board order.
#[derive(Debug)]
pub struct Assembly {
    pub config: Config,
    pub seats: Vec<Seat>,
    problems: Problems,
}

impl Assembly {
    /// Loads the board of an absolute folder. It prints nothing and never fails: see [`Self::problems`].
    pub fn load(context: &Context, folder: &Path) -> Self {
        let config = Config::load(folder);
        let mut assembly = Self { problems: config.problems.clone(), config, seats: Vec::new() };
        let flagged = &context.global.detectors;
        let sources = if flagged.is_empty() { assembly.configured() } else { assembly.flagged(flagged) };
        assembly.seat(sources);
        if flagged.is_empty() {
            assembly.check_levels();
        }
        assembly
    }

    /// What is wrong with the configuration and the folders that it names.
    pub fn setup_problems(&self) -> &Problems {
        &self.problems
    }

    /// What is wrong with the configuration, and each principle that should run but did not load.
    pub fn problems(&self) -> Problems {
        let mut problems = self.problems.clone();
        for seat in self.seats.iter().filter(|seat| seat.is_on()) {
            if let Err(reason) = &seat.loaded {
                problems.errors.push(format!(
                    "`{}`{} did not load: {reason}",
                    seat.id,
                    whereabouts(&seat.place(), reason)
                ));
            }
        }
        problems
    }

    /// The principle that an id stands for, even if it is off or did not load.
    pub fn find(&self, id: &str) -> Result<&Seat, String> {
        let seated = self.seats.iter().filter(|seat| seat.standing == Standing::Seated);
        seated.clone().find(|seat| seat.id == id).ok_or_else(|| unknown(id, seated.map(|seat| seat.id.as_str())))
    }

    /// The principles that run, with their levels.
    pub fn rules(&self) -> Arc<Rules> {
        let running = self.seats.iter().filter(|seat| seat.is_on());
        Arc::new(Rules::new(running.filter_map(|seat| Some((seat.loaded.clone().ok()?, seat.level)))))
    }

    fn configured(&self) -> Vec<(Origin, Source)> {
        let Self { config, .. } = self;
        let wants_built_in = config.builtin() || built_in_ids().any(|id| config.keeps_builtin(id));
        let built_in = wants_built_in.then(|| (Origin::BuiltIn, Source::Embedded(BUILT_IN.to_vec())));
        let own = config.layers.iter().map(|layer| (Origin::Own(layer.owner), layer.folder.join("detectors")));
        let listed = config
            .layers
            .iter()
            .flat_map(|layer| layer.listed.iter().map(|folder| (Origin::Listed(layer.owner), folder.clone())));
        let folders = own.filter(|(_, folder)| folder.exists()).chain(listed);
        built_in.into_iter().chain(folders.map(|(origin, folder)| (origin, Source::Folder(folder)))).collect()
    }

    fn flagged(&mut self, folders: &[PathBuf]) -> Vec<(Origin, Source)> {
        let mut sources = Vec::new();
        for folder in folders {
            match folder.read_dir().and_then(|_| folder.canonicalize()) {
                Ok(folder) => sources.push((Origin::Flag, Source::Folder(folder))),
                Err(error) => self.problems.errors.push(format!("--detectors {}: {error}", folder.display())),
            }
        }
        sources
    }

    fn seat(&mut self, sources: Vec<(Origin, Source)>) {
        let (origins, sources): (Vec<_>, Vec<_>) = sources.into_iter().unzip();
        let entries = backseat_detect::load(&sources, dirs::cache().as_deref());
        for (at, (origin, source)) in origins.iter().zip(&sources).enumerate() {
            if let (Origin::Flag | Origin::Listed(_), Source::Folder(folder)) = (origin, source)
                && !entries.iter().any(|entry| entry.source == at)
            {
                let problems = &mut self.problems;
                let list = if *origin == Origin::Flag { &mut problems.errors } else { &mut problems.warnings };
                list.push(holds_none(folder));
            }
        }
        let mut seated: HashMap<String, (usize, usize)> = HashMap::new();
        for entry in entries {
            let (id, origin) = (entry.id, origins[entry.source]);
            if origin == Origin::BuiltIn && !self.config.builtin() && !self.config.keeps_builtin(&id) {
                continue;
            }
            let (folder, warnings, loaded) = (entry.folder, entry.warnings, entry.loaded);
            let level = self.config.level(&id);
            let mut seat = Seat { id, origin, folder, level, standing: Standing::Seated, warnings, loaded };
            if let Some(&(at, source)) = seated.get(&seat.id) {
                let earlier = &mut self.seats[at];
                if earlier.folder == seat.folder {
                    continue;
                }
                let (id, old, new) = (&seat.id, earlier.place(), seat.place());
                if self.config.is_locked(id) && earlier.origin.is_trusted() && !origin.is_trusted() {
                    let warning =
                        format!("{new} may not replace `{id}`, because your own config.toml sets it to \"deny\"");
                    self.problems.warnings.push(warning);
                    seat.standing = Standing::Refused;
                } else {
                    if source == entry.source {
                        self.problems.warnings.push(format!("two principles are named `{id}`: {new} replaces {old}"));
                    }
                    earlier.standing = Standing::Replaced;
                }
            }
            if seat.standing == Standing::Seated {
                seated.insert(seat.id.clone(), (self.seats.len(), entry.source));
            }
            self.seats.push(seat);
        }
    }

    fn check_levels(&mut self) {
        for layer in &self.config.layers {
            for id in layer.levels.keys() {
                let known =
                    self.seats.iter().map(|seat| seat.id.as_str()).chain(built_in_ids().map(|id| -> &str { id }));
                if !known.clone().any(|each| each == id) {
                    let unknown = unknown(id, known);
                    self.problems.warnings.push(format!("{}: in [levels], {unknown}", layer.file().display()));
                }
            }
        }
    }
}

/// ` (PLACE)` for a principle that did not load, unless the reason names a file there.
pub fn whereabouts(place: &str, reason: &str) -> String {
    if reason.contains(&format!("{place}/")) { String::new() } else { format!(" ({place})") }
}

/// What to say of a folder in which no principle was found.
pub fn holds_none(folder: &Path) -> String {
    format!("{} holds no principle, which is a folder with a principle.md", folder.display())
}

pub fn built_in_ids() -> impl Iterator<Item = &'static str> + Clone {
    BUILT_IN.iter().filter_map(|(path, _)| path.strip_suffix("/principle.md")?.rsplit('/').next())
}

/// What to say of an id that is not among the known ones. It suggests one that is close.
fn unknown<'a>(id: &str, known: impl Iterator<Item = &'a str>) -> String {
    let closest = known.map(|each| (strsim::damerau_levenshtein(id, each), each)).min();
    let hint = closest.filter(|(distance, _)| *distance <= 2).map(|(_, each)| format!("; did you mean `{each}`?"));
    format!("no principle is named `{id}`{}", hint.unwrap_or_default())
}
