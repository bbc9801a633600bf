//! Each target gives its input to a parser and to the code that uses the result, and panics if that goes wrong.

mod address;
mod archive;
mod commands;
mod config;
mod fences;
mod follow;
mod guard;
mod hook;
mod journal;
mod patch;
mod settings;
mod shell;
mod syntax;
mod transcript;

/// The target with this name, on these bytes.
pub fn run(target: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match target {
        "address" => address::run(&text),
        "archive" => archive::run(bytes),
        "commands" => commands::run(&text),
        "config" => config::run(&text),
        "fences" => fences::run(&text),
        "follow" => follow::run(bytes),
        "guard" => guard::run(&text),
        "hook" => hook::run(bytes),
        "journal" => journal::run(bytes),
        "patch" => patch::run(&text),
        "settings" => settings::run(&text),
        "shell" => shell::run(&text),
        "syntax" => syntax::run(&text),
        "transcript" => transcript::run(bytes),
        _ => panic!("no target is called {target}"),
    }
}
