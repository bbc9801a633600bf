//! The formats that we read, and how each is told from its content.

use serde_json::Result;

use super::Log;
use crate::json::Fields;
use crate::{claude, codex, gemini, opencode, own, pi};

/// One way of recording a session.
pub(crate) struct Format {
    /// The host's name in reports.
    pub host: &'static str,
    /// Whether a JSON object is one of this format's records and no other's.
    pub recognises: fn(&Fields) -> bool,
    /// Starts on a transcript.
    pub decoder: fn() -> Box<dyn Decoder>,
}

/// Turns the records of one transcript into steps.
pub(crate) trait Decoder: Send {
    /// Reads one record. It fails, having logged nothing, if the text is not one whole JSON object.
    fn record(&mut self, json: &str, log: &mut Log) -> Result<()>;

    /// Logs what was held back for records that never came.
    fn finish(&mut self, _: &mut Log) {}

    /// Whether the records were printed, so that plain lines among them are the host's warnings and not damage.
    fn is_terminal_output(&self) -> bool {
        false
    }
}

const FORMATS: &[Format] = &[
    claude::transcript::FORMAT,
    codex::rollout::FORMAT,
    codex::stream::FORMAT,
    gemini::transcript::FORMAT,
    opencode::export::FORMAT,
    own::transcript::FORMAT,
    pi::transcript::FORMAT,
];

/// The format that a record belongs to.
pub(super) fn of(record: &Fields) -> Option<&'static Format> {
    FORMATS.iter().find(|format| (format.recognises)(record))
}
