//! `OpenCode`, in versions 1 and 2.

mod export;
mod hook;
mod live;
mod messages;
mod parts;
mod patch;
mod store;
mod tools;

use crate::descriptor::{Connection, Descriptor, Lookup, Sessions, Setup, Tools};
use crate::transcript::Store;

const NAME: &str = "opencode";

pub(crate) static DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    title: "OpenCode",
    home: |env| Some(env.path("XDG_CONFIG_HOME").or_else(|| env.in_home(".config"))?.join("opencode")),
    tools: Tools {
        before: tools::before,
        after: tools::after,
        outcome: tools::outcome,
        locate: |_, _| None,
        users_words: |text| Some(text.strip_prefix(messages::BRIEF_OPENING).unwrap_or(text)),
    },
    protocol: hook::PROTOCOL,
    sessions: Sessions {
        formats: &[export::FORMAT],
        store: Some(Store { list: store::sessions, open: store::open, locate: live::locate, follow: live::follow }),
        places: store::usual,
        may_hold: None,
    },
    setup: Setup {
        folder: ".opencode",
        file: "plugins/backseat.js",
        connection: Connection::Plugin { source: include_str!("plugin.js"), earlier: &[0xd2fc_8b3c_cc6c_603e] },
        lookup: Lookup::Root,
        switch: None,
        trust: |_, _| {},
    },
};
