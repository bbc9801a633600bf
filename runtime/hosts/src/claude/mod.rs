//! Claude Code.

mod asides;
mod background;
mod hook;
mod notebook;
mod record;
mod rerun;
mod setup;
mod shell;
pub(crate) mod tools;
mod transcript;

use crate::descriptor::{Descriptor, Sessions, Tools};
use crate::{Host, call};

const NAME: &str = "claude";

pub(crate) static DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    title: "Claude Code",
    home: |env| env.path("CLAUDE_CONFIG_DIR").or_else(|| env.in_home(".claude")),
    tools: Tools {
        before: tools::before,
        after: tools::after,
        outcome: tools::outcome,
        locate: call::expand_home,
        users_words: |text| call::unless_opening(text, tools::NOT_PROMPTS),
    },
    protocol: hook::PROTOCOL,
    sessions: Sessions {
        formats: &[transcript::FORMAT],
        store: None,
        places: |env| env.below(Host::Claude, &["projects"]),
        may_hold: None,
    },
    setup: setup::SETUP,
};
