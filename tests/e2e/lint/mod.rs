//! `backseat lint`, and the formats that it prints.

mod fleet;
mod formats;
mod history;
mod html;
mod judging;
mod sessions;
mod transcript;

use serde_json::Value;

pub use self::history::{CLAIMS, expects};
pub use self::transcript::Transcript;
use crate::support::Sandbox;

/// A detector that flags each written line that holds `BAD`.
pub const FLAGS_BAD: &str =
    "onWrite({ detect: (e) => e.written.filter((l) => l.text.includes('BAD')).map((l) => ({ ...l, match: 'BAD' })) });";

/// A project whose board is one principle, `no-bad`.
fn project() -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.principle("no-bad", FLAGS_BAD);
    sandbox
}

/// These keys of each finding, joined by spaces, with `-` for one that is left out.
pub fn columns<'a>(findings: impl IntoIterator<Item = &'a Value>, keys: &[&str]) -> Vec<String> {
    let cell = |value: &Value| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    findings
        .into_iter()
        .map(|finding| keys.iter().map(|key| cell(&finding[key])).collect::<Vec<_>>().join(" "))
        .collect()
}
