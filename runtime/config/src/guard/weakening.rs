//! The ways in which the rules can become weaker, and how the user hears of them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use backseat_journal::{Guarded, Note};
use backseat_model::Level;

use super::snapshot::Kept;
use crate::Setting;

/// The most weakenings that one message names.
const MOST_NAMED: usize = 4;

/// One way in which a call weakens the rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Weakening {
    /// The rule's id, unless it is the hook that is taken out.
    pub principle: Option<String>,
    /// The file or folder through which, if that is known.
    path: Option<PathBuf>,
    how: How,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum How {
    Lowers { from: Level, to: Level },
    Removes,
    Replaces,
    Narrows,
    ChangesOptions,
    Silences,
    Unhooks,
}

impl Weakening {
    pub fn new(principle: &str, how: How, path: Option<&Path>) -> Self {
        Self { principle: Some(principle.to_owned()), path: path.map(Path::to_owned), how }
    }

    pub fn unhooks(file: Option<&Path>) -> Self {
        Self { principle: None, path: file.map(Path::to_owned), how: How::Unhooks }
    }

    /// How a rule is weaker `now` than it was, if it is.
    pub fn between(old: &Kept, now: Option<&Kept>) -> Option<Self> {
        fn file<'a, T>(now: Option<&'a Setting<T>>, old: Option<&'a Setting<T>>) -> Option<&'a Path> {
            now.or(old).map(|setting| setting.file.as_path())
        }
        let Some(now) = now else { return Some(Self::new(&old.id, How::Removes, old.folder.as_deref())) };
        let (was, is) = (&old.settings, &now.settings);
        let (how, path) = if now.level < old.level {
            (How::Lowers { from: old.level, to: now.level }, file(is.level.as_ref(), was.level.as_ref()))
        } else if now.digest != old.digest {
            (How::Replaces, now.folder.as_deref())
        } else if is.include.as_ref().is_some_and(|is| !was.include.as_ref().is_some_and(|was| is_within(was, is))) {
            (How::Narrows, file(is.include.as_ref(), None))
        } else if is.exclude.as_ref().is_some_and(|is| !excludes_no_more(is, was.exclude.as_ref())) {
            (How::Narrows, file(is.exclude.as_ref(), None))
        } else if is.option_values() != was.option_values() {
            (How::ChangesOptions, file(is.options.values().next(), was.options.values().next()))
        } else {
            return None;
        };
        Some(Self::new(&old.id, how, path))
    }

    /// Its line in the journal of a project.
    pub fn note(&self, project: &Path) -> Note {
        let path = self.path.as_deref().map(|path| path.strip_prefix(project).unwrap_or(path).display().to_string());
        Note::Guarded(Guarded { principle: self.principle.clone(), path, text: format!("The call {}", self.words()) })
    }

    /// What the call does, such as "lowers `keep-tests` from deny to off".
    fn words(&self) -> String {
        let id = self.principle.as_deref().unwrap_or_default();
        match self.how {
            How::Lowers { from, to } => format!("lowers `{id}` from {} to {}", from.name(), to.name()),
            How::Removes => format!("removes or breaks `{id}`"),
            How::Replaces => format!("changes the advice or detector of `{id}`"),
            How::Narrows => format!("takes files away from `{id}`"),
            How::ChangesOptions => format!("changes the options of `{id}`"),
            How::Silences => format!("adds a backseat-ignore comment for `{id}`"),
            How::Unhooks => match &self.path {
                Some(file) => format!("takes Backseat's hook out of {:?}", file.display().to_string()),
                None => "uninstalls Backseat's hook".to_owned(),
            },
        }
    }
}

/// Whether every file that the `inner` globs select is surely selected by the `outer` ones.
fn is_within(inner: &Setting<Vec<String>>, outer: &Setting<Vec<String>>) -> bool {
    let split = |globs: &[String]| globs.iter().cloned().partition::<Vec<_>, _>(|glob| glob.starts_with('!'));
    let ((inner_out, inner_in), (outer_out, outer_in)) = (split(&inner.value), split(&outer.value));
    // A list with exceptions alone selects all the rest.
    let takes_all = outer_in.is_empty() && !outer_out.is_empty();
    let takes_each = !inner_in.is_empty() && inner_in.iter().all(|glob| outer_in.contains(glob));
    inner.value.is_empty()
        || inner.base == outer.base
            && (takes_all || takes_each)
            && outer_out.iter().all(|glob| inner_out.contains(glob))
}

fn excludes_no_more(now: &Setting<Vec<String>>, old: Option<&Setting<Vec<String>>>) -> bool {
    now.value.is_empty() || old.is_some_and(|old| is_within(now, old))
}

/// What to ask the user before a call.
pub(super) fn question(weakenings: &[Weakening]) -> String {
    let holds =
        if has_rule(weakenings) { " If you allow it, the old rule still holds until this session ends." } else { "" };
    format!("Backseat: this call {}.{holds}", list(weakenings))
}

/// What to tell the user of a call that goes ahead.
pub(super) fn notice(weakenings: &[Weakening]) -> String {
    let holds = if has_rule(weakenings) { " The old rule holds until this session ends." } else { "" };
    format!("Backseat: the agent's call {}.{holds}", list(weakenings))
}

fn has_rule(weakenings: &[Weakening]) -> bool {
    weakenings.iter().any(|each| each.principle.is_some())
}

fn list(weakenings: &[Weakening]) -> String {
    let mut parts: Vec<_> = weakenings.iter().take(MOST_NAMED).map(Weakening::words).collect();
    if weakenings.len() > MOST_NAMED {
        parts.push(format!("does {} more such things", weakenings.len() - MOST_NAMED));
    }
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

/// Keeps the first weakening of each rule, and of each file that held the hook.
pub(super) fn distinct(mut weakenings: Vec<Weakening>) -> Vec<Weakening> {
    let mut seen = HashSet::new();
    weakenings.retain(|each| seen.insert(each.principle.clone().ok_or_else(|| each.path.clone())));
    weakenings
}

#[cfg(test)]
mod tests {
    use backseat_model::glob::{self, Glob};
    use proptest::prelude::*;
    use proptest::sample::subsequence;
    use proptest::test_runner::RngSeed;

    use super::*;

    const GLOBS: &[&str] = &["a/**", "b/**", "*.js", "!a/**", "!*.js", "!b/x.ts"];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn globs_that_count_as_within_others_select_no_other_file(
            inner in subsequence(GLOBS, 0..4),
            outer in subsequence(GLOBS, 0..4),
        ) {
            let setting = |globs: &[&str]| {
                Setting { value: globs.iter().map(ToString::to_string).collect(), file: PathBuf::new(), base: None }
            };
            let selects = |globs: &[&str], path| {
                !globs.is_empty() && glob::selects(globs, |pattern| Glob::new(pattern).matches(path))
            };
            prop_assert!(is_within(&setting(&inner), &setting(&inner)));
            if is_within(&setting(&inner), &setting(&outer)) {
                for path in ["a/x.js", "a/x.ts", "b/x.js", "b/x.ts", "x.js", "x.ts"] {
                    prop_assert!(!selects(&inner, path) || selects(&outer, path), "{path}");
                }
            }
        }
    }
}
