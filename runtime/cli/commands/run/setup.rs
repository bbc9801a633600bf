//! Settles all that could stop a run, before any block starts.

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{self, Path};

use anyhow::{Context as _, bail};
use backseat_blocks::{Block, Document, Error, Interpreter, Provider, Runner, Values, Variable};
use clap::ValueEnum;
use serde::Deserialize;

use super::Args;
use crate::args::Global;
use crate::config::Config;
use crate::context::Context;
use crate::output::one_line;

/// The `[interpreters]` table of the configuration.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Interpreters {
    agent: Agent,
}

#[derive(Default, Deserialize)]
struct Agent {
    provider: Option<String>,
}

pub fn runner(args: &Args, document: &Document, plan: &[&Block], context: &Context) -> anyhow::Result<Runner> {
    let folder =
        backseat_platform::real_path(path::absolute(&args.document)?.parent().context("the document has no folder")?)?;
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    if let Some(block) = plan.iter().find(|block| block.tty && !has_terminal) {
        bail!("{:?} is a tty block, so it needs a terminal on both stdin and stdout", block.name);
    }
    let prompts = plan.iter().any(|block| block.interpreter == Interpreter::Agent);
    let provider = if prompts { provider(&folder, &context.global)? } else { Provider::default() };
    let values = Values::resolve(document, plan, &args.set, |name| env::var(name).ok(), ask)?;
    Ok(Runner::new(folder, values, provider)?)
}

fn provider(folder: &Path, global: &Global) -> anyhow::Result<Provider> {
    let config = Config::load(folder);
    // With a file left out, the prompt might go to another agent than the user chose.
    if let Some(error) = config.problems.errors.first() {
        bail!("{error}");
    }
    config.problems.log();
    Ok(match config.section::<Interpreters>("interpreters")?.agent.provider.as_deref() {
        None | Some("claude") => Provider::Claude,
        Some("codex") => Provider::Codex,
        Some("backseat") => Provider::Backseat { program: env::current_exe()?, flags: handed_down(global)? },
        Some(other) => bail!(Error::UnknownProvider(other.to_owned())),
    })
}

/// The global flags that choose how our own agent is judged. It starts in another folder than we did.
fn handed_down(global: &Global) -> io::Result<Vec<OsString>> {
    let engine = global.engine.to_possible_value().map(|engine| format!("--engine={}", engine.get_name()));
    let mut flags: Vec<OsString> = engine.into_iter().map(Into::into).collect();
    for folder in &global.detectors {
        flags.extend(["--detectors".into(), path::absolute(folder)?.into()]);
    }
    Ok(flags)
}

fn ask(variable: &Variable) -> Result<String, Error> {
    if !io::stdin().is_terminal() {
        return Err(Error::Unset(variable.name.clone()));
    }
    let question =
        format!("{}: ", one_line(variable.prompt.as_deref().unwrap_or(&variable.name)).trim_end_matches([':', ' ']));
    if variable.secret {
        return Ok(rpassword::prompt_password(question)?);
    }
    write!(io::stderr(), "{question}")?;
    let answer = io::stdin().lines().next();
    Ok(answer.unwrap_or_else(|| Err(io::Error::other(format!("no value was given for {}", variable.name))))?)
}
