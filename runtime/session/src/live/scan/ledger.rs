//! The calls that have begun, and what else a session's scans remember.

use std::collections::BTreeMap;
use std::time::Duration;

use backseat_git::{Mark, Settings};
use serde::{Deserialize, Serialize};

use super::roots::Unborn;
use super::snapshot::Version;

/// Files by absolute path, as they were. One that did not exist has no version.
pub(super) type Account = BTreeMap<String, Option<Version>>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub calls: Vec<Pending>,
    /// The roots whose snapshots go with the present store, each with the number of scans in a row that were given up.
    pub trees: BTreeMap<String, u8>,
    /// Git's last answers, by each repository's top folder.
    pub repos: BTreeMap<String, Answers>,
    /// The id of the key that the store is sealed with. An empty store has none, and nor has one in plain text.
    pub key: Option<u64>,
    /// How large the store should be, and how much of that is of no more use.
    pub stored: u64,
    pub waste: u64,
    /// Something that was stored could not be read back.
    pub spoiled: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Answers {
    pub settings: Settings,
    pub mark: Option<Mark>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Pending {
    pub call: CallKey,
    pub began: Duration,
    /// The trees that a shell command may change. A file tool has none.
    pub roots: Vec<String>,
    /// The folders in which it may make a project.
    pub unborn: Vec<Unborn>,
    /// By each repository's top folder.
    pub marks: BTreeMap<String, Mark>,
    pub account: Account,
}

/// Names a call among those of a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::live) struct CallKey {
    pub thread: u64,
    pub call: u64,
}

impl Pending {
    pub fn new(call: CallKey, began: Duration) -> Self {
        Self { call, began, roots: Vec::new(), unborn: Vec::new(), marks: BTreeMap::new(), account: Account::new() }
    }

    pub fn is_command(&self) -> bool {
        !self.roots.is_empty() || !self.unborn.is_empty()
    }
}
