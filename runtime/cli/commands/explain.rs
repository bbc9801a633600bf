//! `backseat explain`: all that there is to know of one principle here.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use backseat_config::{Assembly, Candidate, Setting, dirs};
use backseat_model::{EventKind, Level};
use serde::Serialize;
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use crate::context::Context;
use crate::output::style::{BOLD, DIM};
use crate::output::{one_line, plain};

/// Show a principle's whole advice, when it runs, and which file set its level, paths and options
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The principle's id
    id: String,
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Explanation<'a> {
    principle: &'a str,
    title: Option<&'a str>,
    source: String,
    folder: Option<String>,
    level: Level,
    retired: Option<&'a str>,
    /// Why it did not load.
    error: Option<&'a str>,
    events: Vec<Handler<'a>>,
    include: Option<&'a [String]>,
    exclude: Option<&'a [String]>,
    options: Map<String, Value>,
    /// Its own, and then what configuration adds.
    advice: Option<String>,
    /// The file that set `level`, `include`, `exclude`, `advice` and each `options.KEY`.
    set_by: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Handler<'a> {
    event: EventKind,
    globs: &'a [String],
    triggers: &'a [String],
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let assembly = Assembly::load(context, &dirs::current()?);
    assembly.setup_problems().log();
    let explanation = Explanation::of(assembly.find(&args.id).map_err(anyhow::Error::msg)?);
    context.output.result(|| &explanation, |out| explanation.write(out))?;
    Ok(ExitCode::SUCCESS)
}

impl<'a> Explanation<'a> {
    fn of(candidate: &'a Candidate) -> Self {
        fn file<T>(setting: Option<&Setting<T>>) -> Option<&Path> {
            setting.map(|setting| setting.file.as_path())
        }
        let (principle, settings) = (candidate.loaded.as_deref().ok(), &candidate.settings);
        let handlers = principle.iter().flat_map(|principle| &principle.handlers);
        let added = settings.advice.as_ref().map(|advice| format!("\n\n{}", advice.value.trim())).unwrap_or_default();
        let files = [
            ("level", file(settings.level.as_ref()).filter(|_| candidate.retired().is_none())),
            ("include", file(settings.include.as_ref())),
            ("exclude", file(settings.exclude.as_ref())),
            ("advice", file(settings.advice.as_ref())),
        ];
        let files = files.into_iter().filter_map(|(key, file)| Some((key.to_owned(), file?)));
        let options = settings.options.iter().map(|(key, option)| (format!("options.{key}"), option.file.as_path()));
        Self {
            principle: &candidate.id,
            title: principle.map(|principle| principle.title.as_str()),
            source: candidate.origin.to_string(),
            folder: candidate.folder.as_ref().map(|folder| folder.display().to_string()),
            level: candidate.level,
            retired: candidate.retired(),
            error: candidate.loaded.as_ref().err().map(String::as_str),
            events: handlers
                .map(|each| Handler { event: each.kind, globs: &each.globs, triggers: &each.when })
                .collect(),
            include: settings.include.as_ref().map(|globs| globs.value.as_slice()),
            exclude: settings.exclude.as_ref().map(|globs| globs.value.as_slice()),
            options: settings.option_values(),
            advice: principle.map(|principle| principle.advice.clone() + &added),
            set_by: files.chain(options).map(|(key, file)| (key, file.display().to_string())).collect(),
        }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut row = |label: &str, value: &str, note: Option<&str>| {
            let note = note.map(|note| format!("  {DIM}({}){DIM:#}", one_line(note))).unwrap_or_default();
            writeln!(out, "{BOLD}{label:<10}{BOLD:#}{}{note}", one_line(value))
        };
        let set_by = |key: &str| self.set_by.get(key).map(|file| format!("set by {file}"));
        row("Principle", self.principle, None)?;
        row("Source", &self.source, self.folder.as_deref())?;
        let why = self.retired.map(|reason| format!("retired: {reason}")).or_else(|| set_by("level"));
        row("Level", self.level.name(), Some(why.as_deref().unwrap_or("its default")))?;
        for Handler { event, globs, triggers } in &self.events {
            let globs = if globs.is_empty() { String::new() } else { format!(" of {}", globs.join(" ")) };
            let triggers = if triggers.is_empty() { String::new() } else { format!(" with any of {triggers:?}") };
            row("Event", &format!("{}{globs}{triggers}", event.name()), None)?;
        }
        if self.events.is_empty() && self.error.is_none() {
            row("Event", "none, since it has no detector", None)?;
        }
        for (label, key, globs) in [("Include", "include", self.include), ("Exclude", "exclude", self.exclude)] {
            globs.map_or(Ok(()), |globs| row(label, &globs.join(" "), set_by(key).as_deref()))?;
        }
        for (key, value) in &self.options {
            row("Option", &format!("{key} = {value}"), set_by(&format!("options.{key}")).as_deref())?;
        }
        if let Some(note) = set_by("advice") {
            row("Advice", "has an addition at its end", Some(&note))?;
        }
        match self.error {
            Some(error) => writeln!(out, "\nIt did not load: {}", plain(error)),
            None => writeln!(out, "\n{}", plain(self.advice.as_deref().unwrap_or_default())),
        }
    }
}
