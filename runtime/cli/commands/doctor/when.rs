//! A past moment, for a person and for an agent.

use std::time::SystemTime;

use serde::{Serialize, Serializer};

use crate::output::count;

/// As JSON it is RFC 3339, to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct When(pub SystemTime);

impl When {
    pub fn ago(self) -> String {
        let seconds = self.0.elapsed().unwrap_or_default().as_secs();
        let unit = [(86_400, "day"), (3600, "hour"), (60, "minute")].into_iter().find(|(length, _)| seconds >= *length);
        unit.map_or_else(|| "just now".to_owned(), |(length, name)| format!("{} ago", count(seconds / length, name)))
    }
}

impl Serialize for When {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:.0}", jiff::Timestamp::try_from(self.0).unwrap_or_default()))
    }
}
