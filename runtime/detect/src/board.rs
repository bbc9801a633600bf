//! A set of principles, and which of them want an event.

use std::collections::HashMap;
use std::sync::Arc;

use backseat_model::{Event, EventKind};

use crate::{Principle, globs};

/// The principles that run, in order.
#[derive(Debug, Default)]
pub struct Board {
    principles: Vec<Arc<Principle>>,
    /// By kind of event.
    interests: [Vec<Interest>; EventKind::ALL.len()],
}

/// The principles that want the same files, so that each list of globs is tried once.
#[derive(Debug)]
struct Interest {
    globs: Vec<String>,
    principles: Vec<usize>,
}

impl Interest {
    fn covers(&self, event: &Event) -> bool {
        event.file().is_none_or(|file| globs::selects(&self.globs, &file.relative_path))
    }
}

impl Board {
    /// A board of these principles.
    pub fn new(principles: Vec<Arc<Principle>>) -> Self {
        let mut board = Self::default();
        let mut places = HashMap::new();
        for (index, principle) in principles.iter().enumerate() {
            for handler in &principle.handlers {
                let interests = &mut board.interests[handler.kind as usize];
                let place = *places.entry((handler.kind, &handler.globs)).or_insert_with(|| {
                    interests.push(Interest { globs: handler.globs.clone(), principles: Vec::new() });
                    interests.len() - 1
                });
                interests[place].principles.push(index);
            }
        }
        board.principles = principles;
        board
    }

    /// Its principles.
    pub fn principles(&self) -> &[Arc<Principle>] {
        &self.principles
    }

    /// Whether any handler wants events of this kind.
    pub fn wants_kind(&self, kind: EventKind) -> bool {
        !self.interests[kind as usize].is_empty()
    }

    /// Whether any handler wants this event.
    pub fn wants(&self, event: &Event) -> bool {
        self.interests[event.kind() as usize].iter().any(|interest| interest.covers(event))
    }

    /// The ascending places of the principles that want this event.
    pub(crate) fn wanting(&self, event: &Event) -> Vec<usize> {
        let covering = self.interests[event.kind() as usize].iter().filter(|interest| interest.covers(event));
        let mut wanting: Vec<_> = covering.flat_map(|interest| interest.principles.iter().copied()).collect();
        if matches!(event.kind(), EventKind::Write | EventKind::Delete) && !event.by_hand {
            wanting.retain(|&index| !self.principles[index].hand_edits_only);
        }
        wanting.sort_unstable();
        wanting.dedup();
        wanting
    }
}
