//! Internal to Backseat: from an agent's actions to events, and from findings to advice.

pub mod change;
pub mod fate;
pub mod judge;
pub mod live;
pub mod project;
pub mod replay;
