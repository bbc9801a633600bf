//! A rule: its advice and its detector.

use std::sync::Arc;

use backseat_model::EventKind;
use serde::{Deserialize, Serialize};

use crate::script::Script;

/// A principle that loaded.
#[derive(Debug, Serialize, Deserialize)]
pub struct Principle {
    /// The name of its folder.
    pub id: String,
    /// The heading of `principle.md`, without markup.
    pub title: String,
    /// The paragraph after the heading, without markup; the title if there is none.
    pub summary: String,
    /// All of `principle.md`, trimmed.
    pub advice: String,
    /// Whether the lines it flags must be masked.
    pub secret: bool,
    /// Whether it gets only the writes and deletes that were made with a file tool.
    pub hand_edits_only: bool,
    /// The SDK version of its detector, if it has one.
    pub version: Option<u8>,
    /// What its detector registered at build time. Empty if it has no detector.
    pub handlers: Vec<Handler>,
    pub(crate) script: Option<Arc<Script>>,
}

/// One call of `onWrite` or its kin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler {
    /// The kind of event it wants.
    pub kind: EventKind,
    /// The files it wants. Empty means all.
    pub globs: Vec<String>,
}
