//! The rules of a session: those of the files, with what the guard holds in their place.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use backseat_model::{Action, FileChange};
use backseat_session::judge::{Rule, Rulebook, Rules};
use backseat_session::live::LiveCall;
use backseat_shell::Script;

use super::{Guard, Moment, comments};
use crate::dirs;

impl Guard {
    /// The rules for what is about no file: those of the session's folder, of the call's, and of the folders that its
    /// command enters. Where these disagree on a principle, the highest level counts.
    pub fn rules_for(&self, call: &LiveCall<'_>) -> Arc<Rules> {
        let mut folders = vec![call.cwd.to_owned(), self.home.to_string_lossy().into_owned()];
        for action in call.actions {
            if let Action::Command { command } | Action::Ran { command, .. } = action
                && (command.contains("cd") || command.contains("pushd"))
            {
                folders.extend(Script::parse(command, call.cwd).folders);
            }
        }
        let all: Vec<_> = folders.iter().map(|folder| self.rules(folder)).collect();
        if all.iter().all(|rules| Arc::ptr_eq(rules, &all[0])) {
            return Arc::clone(&all[0]);
        }
        let (mut strictest, mut places) = (Vec::<&Rule>::new(), HashMap::new());
        for rules in &all {
            for rule in rules.board().principles().iter().filter_map(|principle| rules.rule(&principle.id)) {
                let at = *places.entry(&rule.principle.id).or_insert(strictest.len());
                if at == strictest.len() {
                    strictest.push(rule);
                } else if rule.level > strictest[at].level {
                    strictest[at] = rule;
                }
            }
        }
        Arc::new(Rules::of(strictest.into_iter().cloned()))
    }

    /// The folder whose rules hold in another. The session's own hold for what lies in no project, such as `~/.ssh`,
    /// and for a path of another system, such as `C:/proj`.
    pub(super) fn governing<'a>(&'a self, folder: &'a Path) -> &'a Path {
        let is_stray = || {
            self.boards.configured(folder).is_empty()
                && !self.boards.configured(&self.home).is_empty()
                && dirs::projects().root(&folder.to_string_lossy()).is_none()
        };
        if !folder.is_absolute() || is_stray() { &self.home } else { folder }
    }
}

impl Rulebook for Guard {
    fn rules(&self, folder: &str) -> Arc<Rules> {
        let folder = self.governing(Path::new(folder));
        let own = self.boards.rules(&folder.to_string_lossy());
        let mut moment = self.moment.lock();
        let Moment { state, planned_comments, rules, .. } = &mut *moment;
        let applying: Vec<_> = (0..state.holds.len()).filter(|at| state.holds[*at].applies_in(folder)).collect();
        if applying.is_empty() && state.comments.is_empty() && planned_comments.is_empty() {
            return own;
        }
        let make = || {
            let board = self.with_holds(&self.boards.assembly(folder), folder, state);
            Arc::new(Rules::of(board.iter().filter_map(|candidate| {
                let mut rule = candidate.rule()?;
                let comments = state.comments.iter().chain(&*planned_comments);
                let own = comments.filter(|comment| comment.principle == candidate.id && candidate.is_guarded());
                rule.void_comments = own.map(|comment| (comment.file.clone(), comment.line.clone())).collect();
                Some(rule)
            })))
        };
        Arc::clone(rules.entry((Arc::as_ptr(&own).addr(), applying)).or_insert_with(make))
    }

    fn changed(&self, cwd: &str, changes: &[FileChange]) {
        self.compare_unforeseen(cwd, changes);
        let comments = comments::written(cwd, changes, self, &self.moment.lock().state);
        if !comments.is_empty() {
            self.update(true, |moment| moment.void(comments));
        }
    }
}
