//! The `backseat-ignore` comments that the agent writes for guarded rules. They silence nothing in its session.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use backseat_detect::PassedOver;
use backseat_model::{Before, Effect, Event, EventKind, FileChange, Level};
use backseat_session::change::apply;
use backseat_session::judge::ignored_ids;
use serde::{Deserialize, Serialize};

use super::plan::{self, Edit, Plan};
use super::store::State;
use super::weakening::How;
use super::{Guard, Weakening};
use crate::{Candidate, dirs, overlay};

const MARK: &str = "backseat-ignore";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Comment {
    pub principle: String,
    /// Its absolute file, unless it is in a command or an MCP call.
    pub file: Option<String>,
    /// Its whole line, trimmed.
    pub line: String,
    /// False if it is an earlier one of the agent's, on a line that has changed or moved.
    pub is_new: bool,
}

impl Comment {
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.principle, &self.file, &self.line) == (&other.principle, &other.file, &other.line)
    }

    pub fn weakening(&self) -> Weakening {
        Weakening::new(&self.principle, How::Silences, self.file.as_deref().map(Path::new))
    }
}

/// The comments that a call is about to bring.
pub(super) fn planned(plan: &Plan, cwd: &str, guard: &Guard, state: &State) -> Vec<Comment> {
    let mut comments: Vec<_> = plan.edits.iter().flat_map(|edit| in_edit(edit, guard, state)).collect();
    for (kind, text) in plan.requests.iter().filter(|(_, text)| text.contains(MARK)) {
        let folders = [Path::new(cwd), &guard.home].into_iter().chain(plan.entered.iter().map(PathBuf::as_path));
        for rule in folders.flat_map(|folder| silenceable(folder, guard, state)) {
            if has_handler(&rule, *kind) {
                let comment = |line: &str| Comment {
                    principle: rule.id.clone(),
                    file: None,
                    line: line.to_owned(),
                    is_new: true,
                };
                comments.extend(naming(text, &rule.id).map(comment));
            }
        }
    }
    comments
}

/// The comments that these changes have brought.
pub(super) fn written(cwd: &str, changes: &[FileChange], guard: &Guard, state: &State) -> Vec<Comment> {
    let edit = |change: &FileChange| {
        let old = match &change.before {
            Before::Content(old) => old.as_str(),
            Before::Absent => "",
            _ => return None,
        };
        if matches!(&change.effect, Effect::Write(new) if !new.contains(MARK)) {
            return None;
        }
        let target = PathBuf::from(change.target(cwd));
        let new = apply(Some(old), &change.effect).unwrap_or_else(|_| overlay::read(&target).ok().flatten())?;
        Some(Edit { source: plan::absolute(cwd, &change.path), target, old: old.to_owned(), new })
    };
    changes.iter().filter_map(edit).flat_map(|edit| in_edit(&edit, guard, state)).collect()
}

fn in_edit(edit: &Edit, guard: &Guard, state: &State) -> Vec<Comment> {
    let Some(folder) = edit.target.parent().filter(|_| edit.new.contains(MARK)) else { return Vec::new() };
    let (source, target) = (edit.source.to_string_lossy(), edit.target.to_string_lossy());
    let place = dirs::projects().place(&guard.home.to_string_lossy(), Some(&target));
    let event = Event { by_hand: true, ..Event::write(place, &target, &Before::Unknown, edit.new.as_str()) };
    let mut comments = Vec::new();
    for rule in silenceable(folder, guard, state).iter().filter(|rule| judges(rule, &event)) {
        let own =
            state.comments.iter().filter(|each| each.principle == rule.id && each.file.as_deref() == Some(&source));
        let own: BTreeSet<_> = own.map(|comment| comment.line.as_str()).collect();
        let (old, new): (Vec<_>, Vec<_>) =
            (naming(&edit.old, &rule.id).collect(), naming(&edit.new, &rule.id).collect());
        let (fresh, gone) = (surplus(&new, &old), surplus(&old, &new));
        // A line that had the user's comment keeps it when the agent changes the rest of that line.
        let is_own = fresh.len() > gone.iter().filter(|line| !own.contains(*line)).count();
        let comment = |line: &str, is_new| Comment {
            principle: rule.id.clone(),
            file: Some(target.to_string()),
            line: line.to_owned(),
            is_new,
        };
        comments.extend(fresh.iter().filter(|_| is_own).map(|line| comment(line, fresh.len() > gone.len())));
        comments
            .extend(new.iter().filter(|line| source != target && own.contains(*line)).map(|line| comment(line, false)));
    }
    comments
}

/// The guarded rules of a folder on which a comment has any effect.
fn silenceable(folder: &Path, guard: &Guard, state: &State) -> Vec<Candidate> {
    guard.guarded(guard.governing(folder), state).into_iter().filter(|rule| rule.level < Level::Ask).collect()
}

fn has_handler(rule: &Candidate, kind: EventKind) -> bool {
    rule.loaded.as_ref().is_ok_and(|principle| principle.handlers.iter().any(|handler| handler.kind == kind))
}

/// Whether a rule looks at the file of a write, now or when it is deleted.
fn judges(candidate: &Candidate, write: &Event) -> bool {
    candidate.rule().is_some_and(|rule| {
        let wants_it = !matches!(rule.principle.passes_over(write), Some(PassedOver::Kind | PassedOver::Globs));
        rule.covers(write)
            && (wants_it || !has_handler(candidate, EventKind::Write) && has_handler(candidate, EventKind::Delete))
    })
}

/// The trimmed lines of a text that have a comment for this id.
fn naming<'a>(text: &'a str, id: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter(move |line| ignored_ids(line).any(|each| each == id)).map(str::trim)
}

/// The lines that `lines` has more often than `others` does.
fn surplus<'a>(lines: &[&'a str], others: &[&str]) -> Vec<&'a str> {
    let mut spare = HashMap::<&str, usize>::new();
    for line in others {
        *spare.entry(line).or_default() += 1;
    }
    let mut is_matched =
        |line: &str| spare.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    lines.iter().copied().filter(|line| !is_matched(line)).collect()
}
