//! The `backseat` command.

fn main() {}
