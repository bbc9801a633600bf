//! Making a change to a host's file, and saying what came of it.

use std::io::{self, Write};

use backseat_hosts::install::{self, Change, Scope, Site};
use serde::Serialize;

use crate::output::style::{BOLD, ERROR, GOOD};
use crate::output::{Output, one_line, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Install,
    Uninstall,
}

/// The result of `install` or `uninstall`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    #[serde(skip)]
    headlines: Vec<String>,
    host: &'static str,
    scope: Scope,
    path: String,
    /// Whether the file was changed, or in a dry run would be.
    changed: bool,
    dry_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    /// The skill's file, if that was written or removed, or in a dry run would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    skill: Option<String>,
    pub notes: Vec<String>,
    /// What is left for the user to do.
    pub steps: Vec<String>,
}

impl Installation {
    /// Applies the change, unless this is a dry run.
    pub fn of(verb: Verb, site: &Site, change: &Change, dry_run: bool) -> anyhow::Result<Self> {
        if !dry_run {
            change.apply().map_err(left_alone)?;
        }
        let (path, changed) = (site.path.display().to_string(), !change.is_empty());
        let done = match verb {
            Verb::Install if !changed => "Already installed",
            Verb::Install if dry_run => "Would install",
            Verb::Install => "Installed",
            Verb::Uninstall if !changed => "Not installed",
            Verb::Uninstall if dry_run => "Would uninstall",
            Verb::Uninstall => "Uninstalled",
        };
        Ok(Self {
            headlines: vec![format!("{done} for {} in {path}", site.host.title())],
            host: site.host.name(),
            scope: site.scope,
            diff: dry_run.then(|| diff(change, &path)),
            path,
            changed,
            dry_run,
            skill: None,
            notes: Vec::new(),
            steps: Vec::new(),
        })
    }

    /// Writes the host's skill, or with no `text` removes it. The hook works without it, so a failure is only noted.
    pub fn add_skill(&mut self, site: &Site, text: Option<&str>) {
        let done =
            site.skill(text).and_then(|change| if self.dry_run { Ok(change) } else { change.apply().map(|()| change) });
        match done {
            Ok(change) if change.is_empty() => {}
            Ok(change) => {
                let verb = match (text, self.dry_run) {
                    (Some(_), true) => "Would write",
                    (Some(_), false) => "Wrote",
                    (None, true) => "Would remove",
                    (None, false) => "Removed",
                };
                if text.is_none() && !self.dry_run {
                    change.prune(site.base());
                }
                self.skill = Some(change.path.display().to_string());
                self.headlines.push(format!("{verb} the skill in {}", change.path.display()));
            }
            Err(error) => self.notes.push(left_alone(error).to_string()),
        }
    }

    pub fn print(&self, output: Output) -> io::Result<()> {
        output.result(|| self, |out| self.write(out))
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for line in self.diff.iter().flat_map(|diff| diff.lines()) {
            let style = match line.as_bytes() {
                [b'+', ..] => GOOD,
                [b'-', ..] => ERROR,
                _ => anstyle::Style::new(),
            };
            writeln!(out, "{style}{}{style:#}", plain(line))?;
        }
        self.headlines.iter().try_for_each(|line| writeln!(out, "{}", one_line(line)))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "{BOLD}note:{BOLD:#} {}", one_line(note)))?;
        self.steps.iter().try_for_each(|step| writeln!(out, "{BOLD}left to do:{BOLD:#} {}", one_line(step)))
    }
}

/// An error about a host's file, which never leaves that file half changed.
pub fn left_alone(install::Error { path, problem }: install::Error) -> anyhow::Error {
    anyhow::anyhow!("{} was left as it is: {problem}", path.display())
}

fn diff(change: &Change, path: &str) -> String {
    let side = |text: &Option<String>| if text.is_some() { path } else { "/dev/null" };
    let (old, new) = (change.old.as_deref().unwrap_or_default(), change.new.as_deref().unwrap_or_default());
    similar::TextDiff::from_lines(old, new).unified_diff().header(side(&change.old), side(&change.new)).to_string()
}
