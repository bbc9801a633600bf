//! The history of a saved session.

use std::sync::Arc;

use backseat_model::history::Git;
use backseat_model::{Event, Step};

use super::{Act, Recorded, Source, Steps, Surroundings, View};
use crate::replay::Replay;
use crate::secret::Masker;

/// Keeps the steps of one session as it is replayed.
#[derive(Default)]
pub struct ReplayedHistory {
    steps: Steps,
    masker: Masker,
    /// What the last step made.
    recorded: Recorded,
    branch: Option<Arc<str>>,
}

impl ReplayedHistory {
    /// Takes in the next step, with the events that `replay` made of it. `secrets` gives the values that the secret
    /// principles flag in an event.
    pub fn record(
        &mut self,
        step: &Step,
        events: &[Arc<Event>],
        replay: &mut Replay,
        secrets: &mut dyn FnMut(&Arc<Event>) -> Vec<String>,
    ) {
        self.recorded = Recorded::default();
        self.branch.clone_from(&step.origin.branch);
        let place = &mut |file: &str| replay.place(&step.cwd, Some(file));
        let mut around = Surroundings { place, secrets, masker: &mut self.masker };
        self.steps.record(&Act::of(step, events), &mut around, &mut self.recorded);
    }

    /// What an event of the last step sees.
    pub fn view(&self, event: &Event) -> View {
        let branch = self.branch.clone();
        let git = move |_| Git { branch: branch.as_deref().map(str::to_owned), ..Git::default() };
        self.steps.view(self.recorded.own_step(event), Arc::new(git))
    }
}

impl<'a> Act<'a> {
    /// A step of a transcript.
    pub fn of(step: &'a Step, events: &'a [Arc<Event>]) -> Self {
        let Step { action, cwd, origin } = step;
        let (subagent, call) = (origin.thread.subagent.as_deref(), origin.call.as_deref());
        Self { source: Source::Transcript, action, events, cwd, subagent, call, record: origin.record }
    }
}
