//! Old rules that stand in for those which the agent has weakened.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::snapshot::{Kept, Snapshot};
use super::store::State;
use super::{Guard, Moment, Weakening};
use crate::overlay::Overlay;
use crate::{Assembly, Candidate, RuleSettings, Setting, Standing};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Hold {
    /// It stands for all the configuration down to this folder. What lies deeper still goes on top.
    scope: PathBuf,
    rule: Kept,
    /// The rule as the agent left it. If that changes between calls, the user has spoken.
    left: Option<Kept>,
}

impl Hold {
    pub fn applies_in(&self, folder: &Path) -> bool {
        folder.starts_with(&self.scope)
    }

    fn is_overridden_from(&self, base: Option<&Path>) -> bool {
        base.is_some_and(|base| base != self.scope && base.starts_with(&self.scope))
    }

    /// The held settings, but for those that a deeper folder sets, a higher level, and any advice.
    fn settings(&self, now: RuleSettings) -> RuleSettings {
        let mut held = self.rule.settings.clone();
        let is_higher = |level: &Setting<_>| level.value > self.rule.level;
        held.level = now.level.filter(|level| self.is_deeper(level) || is_higher(level)).or(held.level);
        held.include = now.include.filter(|globs| self.is_deeper(globs)).or(held.include);
        held.exclude = now.exclude.filter(|globs| self.is_deeper(globs)).or(held.exclude);
        held.advice = now.advice.or(held.advice);
        held.options.extend(now.options.into_iter().filter(|(_, option)| self.is_deeper(option)));
        held
    }

    fn is_deeper<T>(&self, setting: &Setting<T>) -> bool {
        self.is_overridden_from(setting.base.as_deref())
    }
}

impl Guard {
    /// The principle that each id stands for in a folder, with the holds in place.
    pub(super) fn with_holds(&self, assembly: &Assembly, folder: &Path, state: &State) -> Vec<Candidate> {
        let mut board: Vec<_> = assembly.chosen().cloned().collect();
        let mut holds: Vec<_> = state.holds.iter().filter(|hold| hold.applies_in(folder)).collect();
        holds.sort_by_key(|hold| &hold.scope);
        for hold in holds {
            let Kept { id, origin, folder, base, digest, .. } = hold.rule.clone();
            let at = board.iter().position(|candidate| candidate.id == id);
            let now = at.map(|at| &board[at]);
            let settings = hold.settings(assembly.config.rules.get(&id).cloned().unwrap_or_default());
            let level = settings.level.as_ref().map_or(hold.rule.level, |level| level.value);
            let stays = |now: &&Candidate| {
                let is_same = now.loaded.as_ref().is_ok_and(|principle| principle.digest() == digest);
                is_same || hold.is_overridden_from(now.base.as_deref())
            };
            let held = if let Some(now) = now.filter(stays) {
                Candidate { level, settings, ..now.clone() }
            } else if let Some(principle) = self.store.principle(&id, digest) {
                let (standing, warnings, loaded) = (Standing::Chosen, Vec::new(), Ok(principle));
                Candidate { id, origin, folder, level, settings, standing, warnings, loaded, base }
            } else if let Some(now) = now {
                Candidate { level, settings, ..now.clone() }
            } else {
                continue;
            };
            match at {
                Some(at) => board[at] = held,
                None => board.push(held),
            }
        }
        board
    }

    /// Holds each rule that is weaker than it was before the agent's call.
    pub(super) fn hold_weakened(&self, old: &Snapshot, moment: &mut Moment) {
        let state = &mut moment.state;
        // The outermost folder comes first, so that its holds spare those inside it their own.
        for (scope, rules) in old.rules.iter().filter(|(scope, rules)| !rules.is_empty() && scope.is_dir()) {
            let now = Kept::by_id(&self.with_holds(&self.boards.assembly(scope), scope, state));
            for rule in rules {
                if let Some(weakening) = Weakening::between(rule, now.get(&rule.id)) {
                    moment.found.push(weakening);
                    state.holds.retain(|hold| hold.scope != *scope || hold.rule.id != rule.id);
                    state.holds.push(Hold { scope: scope.clone(), rule: rule.clone(), left: None });
                }
            }
        }
        moment.found.extend(old.unhooked(&Overlay::default()));
        for hold in &mut state.holds {
            hold.left = self.configured(hold);
        }
        // The agent may have put a rule back.
        state.holds.retain(|hold| Weakening::between(&hold.rule, hold.left.as_ref()).is_some());
    }

    /// Lets go of the rules that the user has changed since the agent did.
    pub(super) fn release(&self, state: &mut State) {
        state.holds.retain(|hold| self.configured(hold) == hold.left);
    }

    /// A held rule as the files have it now.
    fn configured(&self, hold: &Hold) -> Option<Kept> {
        self.boards.assembly(&hold.scope).chosen().find(|each| each.id == hold.rule.id).and_then(Kept::of)
    }
}
