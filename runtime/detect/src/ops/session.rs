//! A session's steps and its repository, for `js/backseat/session.js` to read.

use std::borrow::Cow;
use std::sync::Arc;

use backseat_model::history::{Body, Entry, GitFact, History, Kind, Query, Speaker};

use super::event::{json, pack_lines};

/// How many steps a finding is put down to, where its detector names none.
const MOST_REMEMBERED: usize = 2;

pub(super) struct Steps {
    history: Arc<dyn History>,
    /// A detector reads one step's fields in a row, and a worker process has to ask its parent.
    latest: Option<Arc<Entry>>,
    /// The highest indexes of the steps whose content the run has read, ascending.
    read: Vec<u32>,
}

impl Steps {
    pub fn new(history: Arc<dyn History>) -> Self {
        Self { history, latest: None, read: Vec::new() }
    }

    /// Four numbers for each step: its index, kind, turn and outcome.
    pub fn heads(&self, query: &Query) -> Vec<u32> {
        let heads = self.history.select(query);
        heads.iter().flat_map(|head| [head.index, head.kind as u32, head.turn, head.outcome as u32]).collect()
    }

    /// A step's content, which counts as read from now on.
    pub fn read(&mut self, index: u32) -> Option<Arc<Entry>> {
        if self.latest.as_ref().is_none_or(|entry| entry.index != index) {
            self.latest = Some(self.history.entry(index)?);
        }
        if let Err(place) = self.read.binary_search(&index) {
            self.read.insert(place, index);
            self.read.drain(..self.read.len().saturating_sub(MOST_REMEMBERED));
        }
        self.latest.clone()
    }

    /// Ends a run, and returns the latest steps that it read.
    pub fn take_read(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.read)
    }
}

/// A query from a bit for each kind in [`Kind::ALL`], and numbers that are negative where they are not given.
pub(super) fn query(kinds: u32, path: Option<String>, after: f64, before: f64, last: f64) -> Query {
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast rounds down and saturates")]
    let given = |number: f64| (number >= 0.0).then_some(number as u32);
    let kinds = Kind::ALL.into_iter().filter(|kind| kinds & (1 << *kind as u32) != 0).collect();
    Query { kinds: Some(kinds), path, after: given(after), before: given(before), last: given(last) }
}

/// One fact of the repository, as JSON.
pub(super) fn git(history: &dyn History, fact: GitFact) -> String {
    let git = history.git(fact);
    match fact {
        GitFact::Branch => json(&git.branch),
        GitFact::DefaultBranch => json(&git.default_branch),
        GitFact::Changed => json(&git.changed),
        GitFact::ChangedBefore => json(&git.changed_before),
    }
}

/// A step's field, in the forms of [`super::event`].
pub(super) fn field<'a>(entry: &'a Entry, name: &str) -> Option<Cow<'a, str>> {
    Some(match (name, &entry.body) {
        ("subagent", _) => entry.subagent.as_deref()?.into(),
        ("reason", _) => entry.reason.as_deref()?.into(),
        ("path", body) => body.path()?.into(),
        ("from", Body::Prompt { from: Speaker::User, .. }) => "user".into(),
        ("from", Body::Prompt { from: Speaker::Agent, .. }) => "agent".into(),
        ("text", Body::Prompt { text, .. } | Body::Say { text })
        | ("command", Body::Command { command: text, .. })
        | ("cwd", Body::Command { cwd: text, .. })
        | ("output", Body::Command { output: text, .. })
        | ("server", Body::Tool { server: text, .. })
        | ("tool", Body::Tool { tool: text, .. })
        | ("input", Body::Tool { input: text, .. }) => text.as_str().into(),
        ("exitCode", Body::Command { exit_code, .. }) => json(exit_code).into(),
        ("isNew", Body::Write { is_new, .. }) => json(is_new).into(),
        ("written", Body::Write { written: lines, .. })
        | ("removed", Body::Write { removed: lines, .. } | Body::Delete { removed: lines, .. }) => {
            pack_lines(lines).into()
        }
        _ => return None,
    })
}
