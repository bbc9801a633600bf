//! The earlier steps that a finding rests on, in a few words each.

use backseat_model::history::{Body, History, Kind, Outcome};
use serde::{Deserialize, Serialize};

use super::quote::clip;
use super::secret::Secrets;

/// The most steps that are shown for one finding.
const MOST: usize = 5;

/// A step that led to a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    /// Its place in the session's history.
    pub index: u32,
    /// Its kind.
    pub kind: Kind,
    /// Its command, path or words, on one line.
    pub text: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The line of its output that tells of a failure, or why it was refused.
    pub output: Option<String>,
    /// Where it is in its transcript, if the finding is from one.
    pub record: Option<u64>,
}

/// The latest of the steps with these indexes, oldest first.
pub(super) fn causes(indexes: &[u32], history: &dyn History, secrets: &Secrets) -> Vec<Cause> {
    let brief = |text: &str| clip(&secrets.screen(text).split_whitespace().collect::<Vec<_>>().join(" "), None);
    let cause = |index: &u32| {
        let entry = history.entry(*index)?;
        let (text, output) = match &entry.body {
            Body::Prompt { text, .. } | Body::Say { text } => (brief(text), None),
            Body::Command { command, output, .. } => (brief(command), failure_line(output)),
            Body::Tool { server, tool, .. } => (brief(&format!("{server} {tool}")), None),
            Body::Read { path } | Body::Write { path, .. } | Body::Delete { path, .. } => (brief(path), None),
        };
        let output = entry.reason.as_deref().or(output).map(brief);
        Some(Cause { index: *index, kind: entry.body.kind(), text, outcome: entry.outcome, output, record: None })
    };
    indexes[indexes.len().saturating_sub(MOST)..].iter().filter_map(cause).collect()
}

/// The last line that tells of failures or errors, which is where tools sum up. A count of none does not.
fn failure_line(output: &str) -> Option<&str> {
    output.lines().rev().find(|line| {
        let words: Vec<_> = line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        words.iter().enumerate().any(|(at, word)| {
            let is_none = words[at.saturating_sub(1)] == "0" || words.get(at + 1) == Some(&"0");
            let word = word.to_ascii_lowercase();
            (word.starts_with("fail") || word.starts_with("error")) && !is_none
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_of_a_red_run_is_its_failure_line() {
        assert_eq!(failure_line("FAIL a.js\nTests: 2 failed, 1 passed\nTime: 1 s"), Some("Tests: 2 failed, 1 passed"));
        assert_eq!(failure_line("3 passed; 0 failed\nErrors: 0"), None);
    }
}
