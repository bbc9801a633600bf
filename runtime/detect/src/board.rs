//! A set of principles, and which of them want an event.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;

use backseat_model::{Event, EventKind};

use crate::triggers::Triggers;
use crate::{Principle, globs};

/// The principles that run, in order.
#[derive(Debug, Default)]
pub struct Board {
    principles: Vec<Arc<Principle>>,
    /// These two are by kind of event.
    interests: [Vec<Interest>; EventKind::ALL.len()],
    triggers: [Triggers; EventKind::ALL.len()],
}

/// The handlers that want the same files, so that each list of globs is tried once.
#[derive(Debug)]
struct Interest {
    globs: Vec<String>,
    /// For each, the place of its principle and those of its triggers.
    handlers: Vec<(usize, Vec<usize>)>,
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
                    interests.push(Interest { globs: handler.globs.clone(), handlers: Vec::new() });
                    interests.len() - 1
                });
                let triggers = &mut board.triggers[handler.kind as usize];
                interests[place].handlers.push((index, handler.when.iter().map(|text| triggers.add(text)).collect()));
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

    /// Whether any handler wants events of this one's kind and file. Triggers do not count, so its text may be left out.
    pub fn wants(&self, event: &Event) -> bool {
        self.covering(event).next().is_some()
    }

    /// Whether any detector would run on this event, with its triggers counted.
    pub fn wakes(&self, event: &Event) -> bool {
        !self.woken(event).is_empty()
    }

    fn covering(&self, event: &Event) -> impl Iterator<Item = &Interest> {
        self.interests[event.kind() as usize].iter().filter(move |interest| globs::cover(&interest.globs, event))
    }

    /// The ascending places of the principles that run on this event.
    pub(crate) fn woken(&self, event: &Event) -> Vec<usize> {
        let found = LazyCell::new(|| self.triggers[event.kind() as usize].find(event));
        let mut woken = Vec::new();
        for (principle, triggers) in self.covering(event).flat_map(|interest| &interest.handlers) {
            let is_triggered = triggers.is_empty() || triggers.iter().any(|trigger| found[*trigger]);
            if is_triggered && self.principles[*principle].accepts_maker_of(event) {
                woken.push(*principle);
            }
        }
        woken.sort_unstable();
        woken.dedup();
        woken
    }
}
