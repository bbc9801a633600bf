//! `backseat try`: what the agent would be told about one command, file or prompt, or why nothing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context as _;
use backseat_config::{Assembly, Candidate, dirs};
use backseat_detect::{Disk, Job, PassedOver};
use backseat_model::{Before, Detail, Event, Files, MAX_FILE_BYTES, path};
use backseat_session::judge::{Judge, Verdict};
use backseat_session::live;
use serde::Serialize;
use serde_json::json;

use crate::context::Context;
use crate::output::style::BOLD;
use crate::output::{one_line, plain};
use crate::report::Item;

/// Show what the agent would be told about a command, a file or a prompt. Nothing is run or stored
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub struct Args {
    /// A file, as if the agent had just written all of it
    #[arg(group = "subject")]
    file: Option<PathBuf>,
    /// A shell command
    #[arg(long, value_name = "TEXT", group = "subject", allow_hyphen_values = true)]
    command: Option<String>,
    /// A message of the user's
    #[arg(long, value_name = "TEXT", group = "subject", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Try only this principle, and say why if it is silent (repeatable, or separated by commas)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
}

/// Why a principle says nothing.
#[derive(Serialize)]
struct Silence<'a> {
    principle: &'a str,
    reason: &'static str,
    detail: String,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let event = Arc::new(args.event(&dirs::current()?)?);
    let folder = event.file().and_then(|file| path::parent(&file.path)).unwrap_or(&event.place.cwd);
    let assembly = Assembly::load(context, Path::new(folder));
    let mut problems = assembly.problems();
    let asked: Result<Vec<_>, _> = args.only.iter().map(|id| assembly.find(id)).collect();
    let asked = asked.inspect_err(|_| problems.log()).map_err(|unknown| anyhow::anyhow!("--only: {unknown}"))?;

    // The whole board runs in any case, since secret principles decide what is masked.
    let rules = assembly.rules();
    let mut judge = Judge::new(Arc::clone(&rules), context.engine()?);
    let mut verdict = judge.run(&[Job::alone(Arc::clone(&event), Arc::new(Disk))]).pop().unwrap_or_default();
    let is_asked = |id: &String| args.only.is_empty() || args.only.contains(id);
    verdict.flags.retain(|flag| is_asked(&flag.principle.id));
    for (principle, failure) in verdict.failures.iter().filter(|(principle, _)| is_asked(&principle.id)) {
        problems.errors.push(format!("the detector of `{}` {failure}", principle.id));
    }
    for (principle, note) in verdict.notes.iter().filter(|(principle, _)| is_asked(&principle.id)) {
        problems.warnings.push(format!("`{}`: {note}", principle.id));
    }
    problems.log();

    let told = live::wording(&rules, &event, &verdict.flags);
    let silent: Vec<_> = asked.into_iter().filter_map(|candidate| silence(candidate, &event, &verdict)).collect();
    context.output.result(
        || {
            let findings: Vec<_> = verdict.flags.iter().map(|flag| Item::new(flag, &event, "").finding).collect();
            let errors: Vec<_> = problems.errors.iter().map(|message| json!({ "message": message })).collect();
            json!({ "told": told, "findings": findings, "silent": silent, "errors": errors })
        },
        |out| write(out, told.as_deref(), &verdict, &silent),
    )?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn event(&self, cwd: &Path) -> anyhow::Result<Event> {
        let (cwd, projects) = (cwd.to_string_lossy(), dirs::projects());
        if let Some(command) = &self.command {
            return Ok(Event::new(projects.place(&cwd, None), command, Detail::Command));
        }
        let Some(given) = &self.file else {
            return Ok(Event::new(projects.place(&cwd, None), self.prompt.clone().unwrap_or_default(), Detail::Prompt));
        };
        given.metadata().with_context(|| format!("cannot read {}", given.display()))?;
        let file = path::absolute(&cwd, &given.to_string_lossy());
        let text = Disk.read(&file).with_context(|| {
            format!(
                "{} is no readable text file of at most {} KiB, so no detector sees it",
                given.display(),
                MAX_FILE_BYTES >> 10
            )
        })?;
        Ok(Event { by_hand: true, ..Event::write(projects.place(&cwd, Some(&file)), &file, &Before::Absent, text) })
    }
}

/// Why a principle has no finding, unless it has one.
fn silence<'a>(candidate: &'a Candidate, event: &Event, verdict: &Verdict) -> Option<Silence<'a>> {
    let id = candidate.id.as_str();
    if verdict.flags.iter().any(|flag| flag.principle.id == id) {
        return None;
    }
    let said = |reason, detail: String| Some(Silence { principle: id, reason, detail });
    let settings = &candidate.settings;
    if !candidate.is_on() {
        let set = settings.level.as_ref().map(|level| format!("set by {}", level.file.display()));
        let why = candidate.retired().map(|reason| format!("retired: {reason}")).or(set);
        return said("off", why.unwrap_or_else(|| "its default".to_owned()));
    }
    let Some(rule) = candidate.rule() else { return said("failed", "it did not load".to_owned()) };
    if !rule.covers(event) {
        return said("excluded", format!("by its include or exclude; `backseat explain {id}` shows them"));
    }
    let handlers = rule.principle.handlers.iter().filter(|handler| handler.kind == event.kind());
    match rule.principle.passes_over(event) {
        Some(PassedOver::Globs) => said(
            "globs",
            format!("it wants {}", handlers.map(|each| each.globs.join(" ")).collect::<Vec<_>>().join("; ")),
        ),
        Some(PassedOver::Trigger) => {
            let when: Vec<_> = handlers.flat_map(|each| &each.when).collect();
            said("trigger", format!("it did not run, since none of these texts occurs: {when:?}"))
        }
        Some(_) => said("nothing found", format!("it does not look at a {}", event.kind().name())),
        None if verdict.failures.iter().any(|(principle, _)| principle.id == id) => {
            said("failed", "its detector gave no answer".to_owned())
        }
        None if verdict.ignored.iter().any(|principle| principle.id == id) => {
            said("ignored", "a backseat-ignore comment silences it".to_owned())
        }
        None => said("nothing found", "its detector ran".to_owned()),
    }
}

fn write(out: &mut dyn Write, told: Option<&str>, verdict: &Verdict, silent: &[Silence<'_>]) -> io::Result<()> {
    writeln!(out, "{}", plain(told.unwrap_or("The agent would be told nothing.")))?;
    let mut spoke: Vec<_> = verdict.flags.iter().map(|flag| (&flag.principle.id, flag.level)).collect();
    spoke.dedup();
    for (id, level) in spoke {
        writeln!(out, "{BOLD}{id}{BOLD:#}: fires, at level {}", level.name())?;
    }
    for Silence { principle, reason, detail } in silent {
        writeln!(out, "{BOLD}{}{BOLD:#}: {reason} ({})", one_line(principle), one_line(detail))?;
    }
    Ok(())
}
