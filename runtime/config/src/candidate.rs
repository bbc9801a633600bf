//! One principle on a board, as configuration has set it up.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_detect::{Entry, Principle};
use backseat_model::{EventKind, Level, path};
use backseat_session::judge::{Rule, Scope};

use crate::sources::Search;
use crate::{Config, Origin, Problems, RuleSettings, Setting};

/// Whether a principle is the one that its id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is.
    Chosen,
    /// A later principle has the same id.
    Replaced,
    /// It is a project's or a pack's, and would replace one that the user has locked.
    Refused,
}

/// A principle that was found, whether or not it runs.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The name of its folder.
    pub id: String,
    /// Where it was found.
    pub origin: Origin,
    /// A built-in has none.
    pub folder: Option<PathBuf>,
    /// What its findings lead to.
    pub level: Level,
    /// What configuration says of its id.
    pub settings: RuleSettings,
    /// Whether its id stands for it.
    pub standing: Standing,
    /// For its author.
    pub warnings: Vec<String>,
    /// The principle, or why it did not load.
    pub loaded: Result<Arc<Principle>, String>,
    /// The folder whose configuration brought it in, unless it counts everywhere.
    pub base: Option<PathBuf>,
}

impl Candidate {
    pub(crate) fn new(entry: &Entry, search: &Search, config: &Config) -> Self {
        let Entry { id, folder, warnings, loaded, .. } = entry.clone();
        let settings = config.rules.get(&id).cloned().unwrap_or_default();
        let (origin, base) = (search.origin.clone(), search.base.clone());
        let level = level(loaded.as_deref().ok(), &settings);
        Self { id, origin, folder, level, settings, standing: Standing::Chosen, warnings, loaded, base }
    }

    /// If it has no detector, it takes that of the principle which it replaces.
    pub(crate) fn inherit_from(&mut self, earlier: &Self) {
        if let (Ok(own), Ok(old)) = (&self.loaded, &earlier.loaded)
            && own.handlers.is_empty()
        {
            let mut principle = old.reworded(own);
            principle.default_level = own.default_level.or(old.default_level);
            principle.retired = own.retired.clone().or(principle.retired);
            self.level = level(Some(&principle), &self.settings);
            self.loaded = Ok(Arc::new(principle));
        }
    }

    /// Whether its id stands for it.
    pub fn is_chosen(&self) -> bool {
        self.standing == Standing::Chosen
    }

    /// Whether it is meant to run.
    pub fn is_on(&self) -> bool {
        self.is_chosen() && self.level != Level::Off
    }

    pub(crate) fn is_guarded(&self) -> bool {
        self.level >= Level::Insist && self.settings.is_guarded()
    }

    /// Why its author has withdrawn it.
    pub fn retired(&self) -> Option<&str> {
        self.loaded.as_ref().ok()?.retired.as_deref()
    }

    /// Its folder, or else its origin.
    pub fn place(&self) -> String {
        self.folder.as_ref().map_or_else(|| self.origin.to_string(), |folder| folder.display().to_string())
    }

    /// Its rule for the files on this machine, if it runs.
    pub fn rule(&self) -> Option<Rule> {
        self.rule_with(|globs| {
            let base = globs.base.as_ref().map(|base| path::absolute("/", &base.to_string_lossy()));
            Scope::new(base, globs.value.clone())
        })
    }

    /// Its rule for any copy of the project at `root`, in which files go by their relative paths.
    pub fn relative_rule(&self, root: &Path) -> Option<Rule> {
        self.rule_with(|globs| {
            let base = globs.base.as_deref().unwrap_or(root);
            Scope::new(None, globs.value.iter().map(|glob| rebase(glob, base, root)).collect())
        })
    }

    fn rule_with(&self, scope: impl Fn(&Setting<Vec<String>>) -> Scope) -> Option<Rule> {
        let principle = Arc::clone(self.loaded.as_ref().ok().filter(|_| self.is_on())?);
        let settings = &self.settings;
        Some(Rule {
            include: settings.include.as_ref().map(&scope),
            exclude: settings.exclude.iter().map(&scope).collect(),
            advice: settings
                .advice
                .as_ref()
                .map(|advice| advice.value.trim().to_owned())
                .filter(|text| !text.is_empty()),
            options: (!settings.options.is_empty()).then(|| settings.option_values().into()),
            ..Rule::new(principle, self.level)
        })
    }

    /// Warns if configuration gives it a level that cannot do what its name says.
    pub(crate) fn check_level(&self, problems: &mut Problems) {
        let (Some(Setting { value: level, file, .. }), Ok(principle)) = (&self.settings.level, &self.loaded) else {
            return;
        };
        let acts_on = |kind: EventKind| {
            kind.is_deed()
                || kind == EventKind::Stop
                || kind == EventKind::Read && *level >= Level::Ask && principle.knows_session()
        };
        let (id, name) = (&self.id, level.name());
        if let Some(reason) = self.retired().filter(|_| *level != Level::Off) {
            problems.warn(file, format!("`{id}` is retired, so it is off: {reason}"));
        } else if *level >= Level::Insist && !principle.handlers.iter().any(|handler| acts_on(handler.kind)) {
            let sees = |kind| principle.handlers.iter().any(|handler| handler.kind == kind);
            let why = if principle.handlers.is_empty() {
                "it has no detector"
            } else if *level >= Level::Ask && sees(EventKind::Read) {
                "only a principle on @backseat/sdk can stop a read"
            } else if *level >= Level::Ask && sees(EventKind::Prompt) {
                "a hook cannot stop a prompt (only `backseat agent` does)"
            } else {
                "it looks only at what an agent is shown, and at nothing that it does"
            };
            problems.warn(file, format!("\"{name}\" cannot act on `{id}`, because {why}"));
        }
    }
}

fn level(principle: Option<&Principle>, settings: &RuleSettings) -> Level {
    if principle.is_some_and(|principle| principle.retired.is_some()) {
        return Level::Off;
    }
    let configured = settings.level.as_ref().map(|level| level.value);
    configured.or(principle.and_then(|principle| principle.default_level)).unwrap_or_default()
}

/// A glob that starts at `base`, as one that starts at `root`.
fn rebase(glob: &str, base: &Path, root: &Path) -> String {
    let (sign, pattern) = glob.strip_prefix('!').map_or(("", glob), |rest| ("!", rest));
    let anchored = match pattern.strip_prefix("./").or_else(|| pattern.strip_prefix('/')) {
        Some(rest) => rest.to_owned(),
        None if pattern.contains('/') => pattern.to_owned(),
        None => format!("**/{pattern}"),
    };
    let prefix = |outer: &Path, inner: &Path| {
        let steps = inner.strip_prefix(outer).ok()?.iter();
        Some(steps.map(|step| step.to_string_lossy() + "/").collect::<String>())
    };
    match (prefix(root, base), prefix(base, root)) {
        (Some(down), _) => format!("{sign}/{down}{anchored}"),
        (_, Some(up)) => format!("{sign}/{}", anchored.strip_prefix(&up).unwrap_or(&anchored)),
        _ => glob.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use backseat_model::glob::Glob;

    use super::*;

    #[test]
    fn a_glob_selects_the_same_files_from_the_root_of_the_project() {
        for base in ["/work", "/work/repo", "/work/repo/web"] {
            for glob in ["*.js", "**/old/**", "repo/web/old/**", "repo/*.js"]
                .into_iter()
                .chain(["/a.js", "./old/*", "web/**"].into_iter().filter(|_| base != "/work"))
            {
                let rebased = Glob::new(&rebase(glob, Path::new(base), Path::new("/work/repo")));
                for file in ["a.js", "old/a.ts", "web/a.js", "web/old/a.ts"] {
                    let absolute = format!("/work/repo/{file}");
                    let expected = path::inside(base, &absolute).is_some_and(|inner| Glob::new(glob).matches(inner));
                    assert_eq!(rebased.matches(file), expected, "{glob} from {base} on {file}");
                }
            }
        }
    }
}
