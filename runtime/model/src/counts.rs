//! How much of what an agent did was known. The names in JSON are a contract.

use std::ops::{AddAssign, Sub};

use serde::Serialize;

/// Events by how much of them was known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// Those whose text is known whole.
    pub whole: u64,
    /// Those whose text is known in part.
    pub partial: u64,
    /// Changes that could not be replayed.
    pub unseen: u64,
    /// Past a size limit, or not text.
    pub skipped: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.whole += other.whole;
        self.partial += other.partial;
        self.unseen += other.unseen;
        self.skipped += other.skipped;
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            whole: self.whole - earlier.whole,
            partial: self.partial - earlier.partial,
            unseen: self.unseen - earlier.unseen,
            skipped: self.skipped - earlier.skipped,
        }
    }
}
