//! Finding and reading transcripts, through the crate's interface.

mod claude;
mod codex;
mod damage;
mod discovery;
mod gemini;
mod opencode;
mod pi;
mod published;
mod support;
