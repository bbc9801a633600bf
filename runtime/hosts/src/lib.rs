//! Internal to Backseat: the hooks, transcripts and settings of each coding agent.

pub mod hook;
