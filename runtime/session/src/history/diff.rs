//! The history of a git diff: its changes, and nothing of how they came about.

use std::sync::Arc;

use backseat_model::{Action, Event, Files};

use super::{Act, GitFacts, Recorded, Source, Steps, Surroundings, View};
use crate::judge::Judge;
use crate::secret::Masker;

/// The changes of one diff. Add them all before the first view.
pub struct DiffHistory {
    steps: Steps,
    masker: Masker,
    recorded: Recorded,
    git: GitFacts,
}

impl DiffHistory {
    /// A history with no changes yet.
    pub fn new(git: GitFacts) -> Self {
        Self { steps: Steps::default(), masker: Masker::default(), recorded: Recorded::default(), git }
    }

    /// Adds a write or a delete. The judge finds what must be masked in it.
    pub fn add(&mut self, event: &Arc<Event>, files: &Arc<dyn Files>, judge: &mut Judge) {
        let act = Act {
            source: Source::Transcript,
            action: &Action::Change(Vec::new()),
            events: std::slice::from_ref(event),
            cwd: &event.place.cwd,
            subagent: None,
            call: None,
            record: None,
        };
        let mut around = Surroundings {
            place: &mut |_| event.place.clone(),
            secrets: &mut |event| judge.secret_values(event, files),
            masker: &mut self.masker,
        };
        self.steps.record(&act, &mut around, &mut self.recorded);
    }

    /// What the event of one change sees: the others.
    pub fn view(&self, event: &Event) -> View {
        self.steps.view(self.recorded.own_step(event), Arc::clone(&self.git))
    }
}
