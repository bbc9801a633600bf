//! Runs the target that `FUZZ_TARGET` names under libFuzzer.

#![no_main]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET names a target"));

// Only a panic that escapes is a failure: those of the shell parser are caught.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |bytes: &[u8]| targets::run(&TARGET, bytes));
