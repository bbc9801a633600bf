//! The SDKs that a detector can be written against.

use serde::{Deserialize, Serialize};

/// An SDK, in one version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sdk {
    /// `@wellactually/sdk`, from version 3 to 5.
    WellActually(u8),
    /// `@backseat/sdk/v1`, which adds the session to version 5 of the other.
    Backseat,
}

impl Sdk {
    /// The version of `@wellactually/sdk` that its events follow.
    pub(crate) fn event_version(self) -> u8 {
        match self {
            Self::WellActually(version) => version,
            Self::Backseat => 5,
        }
    }
}

impl std::fmt::Display for Sdk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::WellActually(version) => write!(f, "v{version}"),
            Self::Backseat => f.write_str("@backseat/sdk/v1"),
        }
    }
}
