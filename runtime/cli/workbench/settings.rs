//! The `[agent]` table, which only the user's own `config.toml` may hold.

use std::num::{NonZeroU64, NonZeroUsize};

use clap::ValueEnum;
use serde::Deserialize;

/// One table for `agent` and `mcp`, so that neither warns of the other's keys.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(not(any(feature = "oneshot", feature = "repl")), allow(dead_code))]
pub struct Settings {
    pub provider: Option<ProviderName>,
    pub model: Option<String>,
    pub base_url: Option<String>,
    /// In tokens.
    pub context_window: Option<NonZeroUsize>,
    pub reasoning_effort: Option<String>,
    pub sandbox: Option<SandboxName>,
    /// More programs that `shell_exec` may start.
    pub allow: Vec<String>,
    /// More variables that they inherit.
    pub env: Vec<String>,
    /// In seconds.
    pub shell_timeout: Option<NonZeroU64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ProviderName {
    #[default]
    Anthropic,
    Openai,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SandboxName {
    /// Deny writes, edits and commands
    ReadOnly,
    /// Ask before them; a one-shot run denies them
    #[default]
    AskWrites,
    /// Allow every tool
    Open,
    /// Deny every tool
    DenyAll,
}
