//! What each host sends to its hook, and what it takes in reply.

mod call;

pub use call::{Accepts, Call, Moment, Reply, Say};
