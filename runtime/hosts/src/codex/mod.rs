//! Codex.

mod hook;
mod items;
mod polled;
mod rollout;
mod script;
mod setup;
mod stream;
pub(crate) mod tools;
mod unlisted;

use crate::descriptor::{Descriptor, Sessions, Tools};
use crate::{Host, call};

const NAME: &str = "codex";

pub(crate) static DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    title: "Codex",
    home: |env| env.path("CODEX_HOME").or_else(|| env.in_home(".codex")),
    tools: Tools {
        before: tools::before,
        after: tools::after,
        outcome: tools::outcome,
        locate: |_, _| None,
        users_words: |text| call::unless_opening(text, tools::NOT_PROMPTS),
    },
    protocol: hook::PROTOCOL,
    sessions: Sessions {
        formats: &[rollout::FORMAT, stream::FORMAT],
        store: None,
        places: |env| env.below(Host::Codex, &["sessions", "archived_sessions"]),
        may_hold: None,
    },
    setup: setup::SETUP,
};
