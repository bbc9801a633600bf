//! The formats that we read, and how each is told from its content.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Result, Value};

use super::Log;
use crate::json::Fields;
use crate::{Host, atif, inspect, own};

/// One way of recording a session.
pub(crate) struct Format {
    /// The host's name in reports.
    pub host: &'static str,
    /// Whether a JSON object is one of this format's records and no other's.
    pub recognises: fn(&Fields) -> bool,
    /// Starts on a transcript.
    pub decoder: fn() -> Box<dyn Decoder>,
    /// Goes on from a decoder's saved state.
    pub resume: fn(Value) -> Option<Box<dyn Decoder>>,
}

impl Format {
    /// The format that `T` decodes.
    pub const fn of<T>(host: &'static str, recognises: fn(&Fields) -> bool) -> Self
    where
        T: Decoder + Default + DeserializeOwned + 'static,
    {
        let resume = |saved| Some(Box::new(serde_json::from_value::<T>(saved).ok()?) as Box<dyn Decoder>);
        Self { host, recognises, decoder: || Box::<T>::default(), resume }
    }
}

/// A decoder's state between two reads of a live transcript. It must stay small, and hold texts only as `Kept`.
pub(crate) trait Save {
    fn save(&self) -> Value;
}

impl<T: Serialize> Save for T {
    fn save(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

/// Turns the records of one transcript into steps.
pub(crate) trait Decoder: Save + Send {
    /// Reads one record. It fails, having logged nothing, if the text is not one whole JSON object.
    fn record(&mut self, json: &str, log: &mut Log) -> Result<()>;

    /// Logs what was held back for records that never came.
    fn finish(&mut self, _: &mut Log) {}

    /// Whether the records were printed, so that plain lines among them are the host's warnings and not damage.
    fn is_terminal_output(&self) -> bool {
        false
    }
}

/// The format that a record belongs to.
pub(super) fn of(record: &Fields) -> Option<&'static Format> {
    let hosts = Host::ALL.into_iter().flat_map(|host| host.descriptor().sessions.formats);
    hosts.chain(OTHERS).find(|format| (format.recognises)(record))
}

/// The formats of those that need no hook.
const OTHERS: &[Format] = &[own::transcript::FORMAT, atif::FORMAT, inspect::FORMAT];
