//! Runs one tool call in the current folder, and asks before any that changes something.
//!
//! ```sh
//! cargo run --example ask_first -- grep '{"pattern": "TODO"}'
//! cargo run --example ask_first -- shell_exec '{"argv": ["git", "status"]}'
//! ```

use std::error::Error;
use std::io::{self, Write};

use backseat_tools::{Cancel, Intent, Options, PromptStyle, Toolbox, system_prompt};

fn main() -> Result<(), Box<dyn Error>> {
    let mut options = Options::default();
    options.enabled = true;
    options.env.extend(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"));
    let toolbox = Toolbox::new(options)?;

    let (mut words, mut out) = (std::env::args().skip(1), io::stdout());
    let (Some(name), Some(arguments)) = (words.next(), words.next()) else {
        return Ok(writeln!(out, "{}", system_prompt(PromptStyle::Terse, toolbox.tools()))?);
    };
    let call = toolbox.prepare(&name, &serde_json::from_str(&arguments)?)?;
    if let Some(subject) = call.permission() {
        if let Intent::Write(change) = call.intent() {
            writeln!(out, "The file would hold {} lines.", change.after.lines().count())?;
        }
        writeln!(out, "Allow {name} {subject:?}? [y/N]")?;
        if io::stdin().lines().next().transpose()?.as_deref() != Some("y") {
            return Ok(());
        }
    }
    Ok(writeln!(out, "{}", call.run(&Cancel::new()).text)?)
}
