//! Gemini CLI.

pub(crate) mod hook;
mod paths;
mod project;
mod setup;
pub(crate) mod tools;
mod transcript;

use crate::descriptor::{Descriptor, Sessions, Tools};
use crate::{Host, call};

const NAME: &str = "gemini";

pub(crate) static DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    title: "Gemini CLI",
    home: |env| env.path("GEMINI_CLI_HOME").map(|home| home.join(".gemini")).or_else(|| env.in_home(".gemini")),
    tools: Tools {
        before: tools::before,
        after: tools::after,
        outcome: tools::outcome,
        locate: paths::locate,
        users_words: |text| call::unless_opening(tools::without_attachments(text), tools::NOT_PROMPTS),
    },
    protocol: hook::PROTOCOL,
    sessions: Sessions {
        formats: &[transcript::FORMAT],
        store: None,
        places: |env| env.below(Host::Gemini, &["tmp"]),
        may_hold: Some(project::may_hold),
    },
    setup: setup::SETUP,
};
