//! Internal to Backseat: from an agent's actions to events, and from findings to advice.
//!
//! [`live`] and [`replay`] find out what an action did to files, from the disk or from the record. [`builder`] makes
//! the events of that, [`history`] keeps it as a step for later events, and a [`judge`] runs the board. [`fate`] tells
//! whether a finding still stands.

pub mod builder;
pub mod change;
mod content;
pub mod fate;
pub mod history;
pub mod judge;
pub mod live;
pub mod overlay;
pub mod project;
pub mod replay;
pub mod secret;
