//! Pi.

mod hook;
mod tools;
mod transcript;

use serde_json::Value;

use crate::descriptor::{Connection, Descriptor, Lookup, Sessions, Setup, Tools};
use crate::install::Scope;
use crate::install::trust::{Circumstances, Trust, entries, read};
use crate::{Host, call};

const NAME: &str = "pi";

pub(crate) static DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    title: "Pi",
    home: |env| env.path("PI_CODING_AGENT_DIR").or_else(|| env.in_home(".pi/agent")),
    tools: Tools {
        before: tools::before,
        after: tools::after,
        outcome: tools::outcome,
        locate: call::expand_home,
        users_words: |text| Some(text),
    },
    protocol: hook::PROTOCOL,
    sessions: Sessions {
        formats: &[transcript::FORMAT],
        store: None,
        places: |env| {
            env.path("PI_CODING_AGENT_SESSION_DIR").map_or_else(|| env.below(Host::Pi, &["sessions"]), |it| vec![it])
        },
        may_hold: None,
    },
    setup: Setup {
        folder: ".pi",
        file: "extensions/backseat.js",
        connection: Connection::Plugin { source: include_str!("plugin.js"), earlier: &[0x53b5_2e63_210b_63e3] },
        lookup: Lookup::StartFolder,
        switch: None,
        trust,
    },
};

fn trust(trust: &mut Trust, &Circumstances { site, project, home, .. }: &Circumstances) {
    let saved = entries(&read(&home.join("trust.json")), project).find_map(Value::as_bool);
    let default = || match read(&home.join("settings.json"))["defaultProjectTrust"].as_str() {
        Some("always") => Some(true),
        Some("never") => Some(false),
        _ => None,
    };
    match saved.or_else(default) {
        _ if site.scope == Scope::User => {}
        Some(true) => {}
        Some(false) => trust.skips("Trust this project with /trust in Pi.".to_owned()),
        None => trust.asks("Trust this project when Pi asks; until then `pi -p` needs --approve."),
    }
}
