//! The principles that apply here: what loaded, what did not, and what has been slow or has failed.

use std::path::Path;
use std::time::Duration;

use backseat_config::{Assembly, Candidate, Problems};
use backseat_model::Level;
use backseat_session::judge::Judge;
use backseat_session::live::Activity;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::trial;
use super::when::When;
use crate::context::Context;

#[derive(Debug, Serialize)]
pub struct Board {
    /// The configuration files that were read.
    pub config: Vec<String>,
    pub principles: Vec<Principle>,
    pub troubles: Vec<Trouble>,
    /// Whether a principle is to stop reads before they happen.
    #[serde(skip)]
    pub stops_reads: bool,
}

#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct Principle {
    pub id: String,
    pub level: Level,
    pub source: String,
    pub folder: Option<String>,
    /// Why it did not load.
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// A run of a detector that was slow, or failed.
#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct Trouble {
    pub principle: String,
    pub ms: u128,
    pub failure: Option<String>,
    /// When the hook saw it.
    pub time: Option<When>,
    /// What it was tried on just now.
    pub sample: Option<String>,
}

impl Trouble {
    pub fn new(principle: &str, cpu: Duration, failure: Option<String>) -> Self {
        Self { principle: principle.to_owned(), ms: cpu.as_millis(), failure, time: None, sample: None }
    }
}

impl Board {
    /// The board of a folder, and the problems that belong to no one principle.
    pub fn examine(context: &Context, folder: &Path, activity: &Activity) -> anyhow::Result<(Self, Problems)> {
        let assembly = Assembly::load(context, folder);
        let mut problems = assembly.setup_problems().clone();
        let principles: Vec<_> = assembly.chosen().map(Principle::from).collect();
        if !assembly.chosen().any(Candidate::is_on) {
            problems.errors.push("No principle is on, so the hook has nothing to say.".into());
        }
        let mut troubles = trial::run(Judge::new(assembly.rules(), context.engine()?), folder);
        for (id, seen) in &activity.detectors {
            if assembly.chosen().any(|candidate| candidate.is_on() && candidate.id == *id) {
                let time = Some(When(seen.time));
                troubles.push(Trouble { time, ..Trouble::new(id, seen.cpu, seen.failure.clone()) });
            }
        }
        let config = assembly.config.files().iter().map(|file| file.display().to_string()).collect();
        Ok((Self { config, principles, troubles, stops_reads: assembly.rules().stop_reads() }, problems))
    }

    /// Whether every principle that is on has loaded, and runs today. What the hook once saw may be mended by now.
    pub fn is_sound(&self) -> bool {
        self.principles.iter().all(|each| each.error.is_none() || each.level == Level::Off)
            && self.troubles.iter().all(|each| each.failure.is_none() || each.time.is_some())
    }
}

impl From<&Candidate> for Principle {
    fn from(candidate: &Candidate) -> Self {
        Self {
            id: candidate.id.clone(),
            level: candidate.level,
            source: candidate.origin.to_string(),
            folder: candidate.folder.as_ref().map(|folder| folder.display().to_string()),
            error: candidate.loaded.as_ref().err().cloned(),
            warnings: candidate.warnings.clone(),
        }
    }
}
