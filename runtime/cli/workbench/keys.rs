//! Provider keys, taken out of the environment so that no child process inherits them.

use std::env;

/// The variables that hold them.
pub const VARIABLES: [&str; 2] = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"];

/// The keys that were set, each with its variable. It has no `Debug`, so it cannot be logged by accident.
pub struct Keys(pub Vec<(&'static str, String)>);

impl Keys {
    /// Call this before any thread starts. Besides the tools' commands, our children are git and V8's workers.
    pub(super) fn take() -> Self {
        let mut keys = Vec::new();
        for name in VARIABLES {
            let key = env::var_os(name).map(|key| key.to_string_lossy().trim().to_owned());
            keys.extend(key.filter(|key| !key.is_empty()).map(|key| (name, key)));
            // SAFETY: a command calls this first, while the process has one thread, so nothing reads the environment.
            #[allow(unsafe_code)]
            unsafe {
                env::remove_var(name);
            }
        }
        // The environment that we started with is still in our memory.
        if !keys.is_empty() {
            backseat_platform::hide_memory();
        }
        Self(keys)
    }
}
