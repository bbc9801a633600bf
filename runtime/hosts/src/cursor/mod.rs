//! Cursor, from its documents and published samples. It cannot be run against a scripted model.

mod hook;
mod tools;
mod transcript;

use std::path::Path;

use crate::descriptor::{
    Commands, Connection, Descriptor, Event, Layout, Lookup, Sessions, Setup, Tools, WindowsShell,
};
use crate::{Host, call};

const NAME: &str = "cursor";

pub(crate) static DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    title: "Cursor",
    home: |env| env.in_home(".cursor"),
    tools: Tools {
        before: tools::before,
        after: tools::after,
        outcome: |asked, _| call::unrefused(asked),
        locate: |_, _| None,
        users_words: |text| Some(tools::typed(text)),
    },
    protocol: hook::PROTOCOL,
    sessions: Sessions {
        formats: &[transcript::FORMAT],
        store: None,
        places: |env| env.below(Host::Cursor, &["projects"]),
        may_hold: Some(may_hold),
    },
    setup: Setup {
        folder: ".cursor",
        file: "hooks.json",
        connection: Connection::Commands(Commands {
            events: &[
                Event::new("sessionStart"),
                Event::new("beforeSubmitPrompt"),
                Event::new("preToolUse"),
                Event::new("postToolUse"),
                Event::new("postToolUseFailure"),
                Event::new("preCompact"),
                Event::new("stop"),
                Event::new("sessionEnd"),
            ],
            layout: Layout::Flat { command: "command", timeout: "timeout" },
            has_comments: false,
            needs_approval: false,
            shell: || "/bin/sh".into(),
            windows_shell: WindowsShell::PowerShell,
        }),
        lookup: Lookup::StartFolder,
        switch: None,
        trust: |_, _| {},
    },
};

/// A project's folder is named by the words of its path, joined with dashes.
fn may_hold(folder: &Path, spellings: &[String]) -> bool {
    let words = |path: &str| {
        path.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
    };
    let name = words(&folder.file_name().unwrap_or_default().to_string_lossy());
    spellings.iter().any(|project| words(project).eq_ignore_ascii_case(&name))
}
