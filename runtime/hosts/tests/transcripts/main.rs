//! Finding and reading transcripts, through the crate's interface.

mod claude;
mod codex;
mod damage;
mod discovery;
mod following;
mod gemini;
mod history;
mod opencode;
mod others;
mod pi;
mod published;
mod support;
