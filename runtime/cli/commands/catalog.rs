//! `catalog`: the command line described for a program, straight from the clap definitions.

use std::any::TypeId;
use std::io::Write;
use std::process::ExitCode;

use clap::builder::PossibleValue;
use clap::{Arg, ArgAction, Command, CommandFactory};
use serde_json::{Map, Value, json};

use crate::args::Cli;
use crate::output;

/// Print every command, with its arguments and flags, as JSON
#[derive(Debug, clap::Args)]
pub struct Args;

pub fn run() -> anyhow::Result<ExitCode> {
    // Building hands the global flags down to each command, and fills in the implied defaults.
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let catalog = json!({"type": "backseat.command_catalog", "schema_version": "1", "commands": commands(&cli)});
    let mut out = output::stdout();
    output::json_line(&mut out, &catalog)?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn commands(parent: &Command) -> Vec<Value> {
    parent.get_subcommands().filter(|each| !each.is_hide_set()).map(command).collect()
}

fn command(command: &Command) -> Value {
    let offered = |arg: &&Arg| !arg.is_hide_set() && arg.get_id() != "help";
    let arguments: Vec<Value> = command.get_positionals().filter(offered).map(argument).collect();
    let mut flags: Vec<&Arg> = command.get_arguments().filter(offered).filter(|arg| !arg.is_positional()).collect();
    flags.sort_by_key(|arg| arg.get_long());
    let subcommands = commands(command);
    object([
        ("full_path", Some(command.get_bin_name().unwrap_or(command.get_name()).into())),
        ("description", Some(command.get_about().map(ToString::to_string).unwrap_or_default().into())),
        ("arguments", (!arguments.is_empty()).then(|| arguments.into())),
        ("flags", (!flags.is_empty()).then(|| flags.into_iter().map(flag).collect())),
        ("subcommands", (!subcommands.is_empty()).then(|| subcommands.into())),
    ])
}

fn argument(arg: &Arg) -> Value {
    let name = arg.get_value_names().and_then(<[_]>::first).map_or(arg.get_id().as_str(), clap::builder::Str::as_str);
    object([
        ("name", Some(name.into())),
        ("description", description(arg).map(Value::from)),
        ("optional", (!arg.is_required_set()).then_some(true.into())),
        ("repeat", repeats(arg).then_some(true.into())),
    ])
}

fn flag(arg: &Arg) -> Value {
    let defaults: Vec<_> = arg.get_default_values().iter().map(|value| value.to_string_lossy()).collect();
    object([
        ("name", Some(arg.get_long().unwrap_or(arg.get_id().as_str()).into())),
        ("shorthand", arg.get_short().map(|letter| letter.to_string().into())),
        ("type", Some(kind(arg).into())),
        ("default", Some(defaults.join(",").into())),
        ("description", Some(description(arg).unwrap_or_default().into())),
    ])
}

/// The help, and the values to choose from, which an agent has no other way to learn from the catalog.
fn description(arg: &Arg) -> Option<String> {
    let (help, values) = (arg.get_help()?, arg.get_possible_values());
    let names: Vec<&str> = values.iter().filter(|each| !each.is_hide_set()).map(PossibleValue::get_name).collect();
    Some(if names.is_empty() { help.to_string() } else { format!("{help} (one of: {})", names.join(", ")) })
}

fn repeats(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::Append)
}

fn kind(arg: &Arg) -> &'static str {
    let integers = [TypeId::of::<u32>(), TypeId::of::<u64>(), TypeId::of::<usize>()];
    if !arg.get_action().takes_values() {
        "bool"
    } else if repeats(arg) {
        "strings"
    } else if integers.iter().any(|id| arg.get_value_parser().type_id() == *id) {
        "int"
    } else {
        "string"
    }
}

/// An object without the keys that have no value.
fn object<const N: usize>(entries: [(&str, Option<Value>); N]) -> Value {
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect::<Map<_, _>>().into()
}
