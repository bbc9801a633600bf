//! A step's circumstances, kept until it is known what the step was.

use std::sync::Arc;

use backseat_model::{Action, Origin, Step, Thread, path};
use serde::{Deserialize, Serialize};

/// Where, when and by whom. The fields are those of a [`Step`] and its [`Origin`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stamp {
    /// Absolute, or relative to a session folder that is not known yet.
    pub(super) folder: Arc<str>,
    /// A stamp that was saved has only the subagent.
    #[serde(skip)]
    pub(super) thread: Option<Arc<Thread>>,
    pub(super) subagent: Option<String>,
    pub(super) model: Option<Arc<str>>,
    pub(super) branch: Option<Arc<str>>,
    pub(super) time: Option<Arc<str>>,
    pub(super) record: u64,
    pub(super) key: Arc<str>,
    pub(super) call: Option<Arc<str>>,
    pub(super) relayed: bool,
}

impl Stamp {
    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn call(&self) -> Option<&str> {
        self.call.as_deref()
    }

    pub fn subagent(&self) -> Option<&str> {
        self.subagent.as_deref()
    }

    /// The same for the call with this id.
    pub fn of_call(self, id: &str) -> Self {
        Self { call: (!id.is_empty()).then(|| id.into()), ..self }
    }

    /// The same for a subagent's step, of whose model nothing is known.
    pub fn of_subagent(self, id: &str) -> Self {
        Self { subagent: Some(id.to_owned()), model: None, ..self }
    }

    /// The same for one of several steps.
    pub fn part(self, place: usize) -> Self {
        Self { key: format!("{}:{place}", self.key).into(), ..self }
    }

    /// The same for a call that may have chosen its own folder. One outside the session's has a branch of its own.
    pub fn in_folder(self, chosen: Option<&str>) -> Self {
        let Some(chosen) = chosen else { return self };
        let folder = path::absolute(&self.folder, chosen);
        let is_inside = *folder == *self.folder || path::inside(&self.folder, &folder).is_some();
        Self { folder: folder.into(), branch: self.branch.filter(|_| is_inside), ..self }
    }

    /// The step, in a transcript that is now at `current`.
    pub(super) fn into_step(self, action: Action, current: &Arc<Thread>) -> Step {
        let Self { folder, thread, subagent, model, branch, time, record, key, call, relayed } = self;
        let mut thread = thread.unwrap_or_else(|| current.clone());
        if thread.subagent != subagent {
            Arc::make_mut(&mut thread).subagent = subagent;
        }
        Step {
            action,
            cwd: folder,
            origin: Origin { relayed, thread, model, time, record: Some(record), key, call, branch },
        }
    }
}
