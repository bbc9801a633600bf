//! A rule: its advice and its detector.

use std::sync::Arc;

use backseat_model::{Event, EventKind, Level};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::build;
use crate::script::Script;
use crate::{Sdk, globs, triggers};

/// A principle that loaded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Principle {
    /// The name of its folder.
    pub id: String,
    /// The heading of `principle.md`, without markup.
    pub title: String,
    /// The paragraph after the heading, without markup; the title if there is none.
    pub summary: String,
    /// All of `principle.md`, trimmed.
    pub advice: String,
    /// Whether the lines it flags must be masked.
    pub secret: bool,
    /// Whether it gets only the writes and deletes that were made with a file tool.
    pub hand_edits_only: bool,
    /// The level that its `package.json` asks for, unless configuration says otherwise.
    pub default_level: Option<Level>,
    /// Why its author has withdrawn it.
    pub retired: Option<String>,
    /// The SDK of its detector, if it has one.
    pub sdk: Option<Sdk>,
    /// What its detector registered at build time. Empty if it has no detector.
    pub handlers: Vec<Handler>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) script: Option<Arc<Script>>,
    /// What the run that recorded its handlers gave cause to say.
    pub(crate) handler_warnings: Vec<String>,
}

/// What a detector is told of its own configuration.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub level: Level,
    /// A JSON object.
    pub options: Option<String>,
}

/// One call of `onWrite` or its kin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler {
    /// The kind of event it wants.
    pub kind: EventKind,
    /// The files it wants. Empty means all.
    pub globs: Vec<String>,
    /// Its triggers, of which one must occur in an event. Empty means that it needs none.
    pub when: Vec<String>,
}

/// Why a principle's detector does not run on an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassedOver {
    /// No handler is for its kind.
    Kind,
    /// The principle gets only changes that were made with a file tool.
    NotByHand,
    /// No handler's globs select its file.
    Globs,
    /// None of those that remain has a trigger that occurs in it.
    Trigger,
}

impl Principle {
    /// Whether it is on `@backseat/sdk`, whose detectors can read the session.
    pub fn knows_session(&self) -> bool {
        self.sdk == Some(Sdk::Backseat)
    }

    /// The same principle, whose detector sees these as `event.level` and `event.options`.
    #[must_use]
    pub fn configured(&self, level: Level, options: Option<&serde_json::Value>) -> Self {
        Self { settings: Arc::new(Settings { level, options: options.map(ToString::to_string) }), ..self.clone() }
    }

    /// Whether its detector sees this level and no options, as it does until it is configured.
    pub fn is_set_to(&self, level: Level) -> bool {
        self.settings.level == level && self.settings.options.is_none()
    }

    /// The same principle, in the words of another.
    #[must_use]
    pub fn reworded(&self, wording: &Self) -> Self {
        let Self { title, summary, advice, .. } = wording.clone();
        Self { title, summary, advice, ..self.clone() }
    }

    /// Why no handler gets this event, if none does.
    pub fn passes_over(&self, event: &Event) -> Option<PassedOver> {
        let mut handlers: Vec<_> = self.handlers.iter().filter(|handler| handler.kind == event.kind()).collect();
        if handlers.is_empty() {
            return Some(PassedOver::Kind);
        }
        if !self.accepts_maker_of(event) {
            return Some(PassedOver::NotByHand);
        }
        handlers.retain(|handler| globs::cover(&handler.globs, event));
        if handlers.is_empty() {
            return Some(PassedOver::Globs);
        }
        let searched = triggers::searched_text(event).to_ascii_lowercase();
        handlers.retain(|handler| triggers::let_through(&handler.when, &searched));
        handlers.is_empty().then_some(PassedOver::Trigger)
    }

    pub(crate) fn accepts_maker_of(&self, event: &Event) -> bool {
        !self.hand_edits_only || event.by_hand || !matches!(event.kind(), EventKind::Write | EventKind::Delete)
    }

    /// Changes with its advice, its code, and the settings in its `package.json`.
    pub fn digest(&self) -> u64 {
        let code = self.script.as_ref().map(|script| script.digest);
        let parts = (&self.advice, self.secret, self.hand_edits_only, self.default_level, &self.retired, code);
        xxh3_64(&postcard::to_stdvec(&parts).unwrap_or_default())
    }

    /// The principle as bytes that need none of its files. They hold no bytecode, so they need not be kept as safe as
    /// the cache.
    pub fn save(&self) -> Vec<u8> {
        let script = self.script.as_ref().map(|script| Arc::new(script.without_bytecode()));
        postcard::to_stdvec(&(build::runtime_digest(), Self { script, ..self.clone() })).unwrap_or_default()
    }

    /// What [`Self::save`] saved, unless the bytes are damaged or come from a Backseat with another runtime.
    pub fn restore(bytes: &[u8]) -> Option<Self> {
        let (runtime, rest) = postcard::take_from_bytes::<u64>(bytes).ok()?;
        if runtime != build::runtime_digest() {
            return None;
        }
        let mut principle: Self = postcard::from_bytes(rest).ok()?;
        if let Some(script) = &principle.script {
            principle.script = Some(Arc::new(build::compile_again(script)?));
        }
        Some(principle)
    }
}
