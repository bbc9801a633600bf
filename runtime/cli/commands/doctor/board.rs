//! The principles that apply here: what loaded, what did not, and what has been slow or has failed.

use std::path::Path;
use std::time::Duration;

use backseat_detect::Workload;
use backseat_model::Level;
use backseat_session::judge::Judge;
use backseat_session::live::Activity;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::trial;
use super::when::When;
use crate::board::{Assembly, Seat, Standing};
use crate::config::Problems;
use crate::context::Context;

#[derive(Debug, Serialize)]
pub struct Board {
    /// The configuration files that were read.
    pub config: Vec<String>,
    pub principles: Vec<Principle>,
    pub troubles: Vec<Trouble>,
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
        let seated = assembly.seats.iter().filter(|seat| seat.standing == Standing::Seated);
        let principles: Vec<_> = seated.map(Principle::from).collect();
        if !assembly.seats.iter().any(Seat::is_on) {
            problems.errors.push("No principle is on, so the hook has nothing to say.".into());
        }
        let mut troubles = trial::run(Judge::new(assembly.rules(), context.engine(Workload::Brief)?), folder);
        for (id, seen) in &activity.detectors {
            if assembly.seats.iter().any(|seat| seat.is_on() && seat.id == *id) {
                let time = Some(When(seen.time));
                troubles.push(Trouble { time, ..Trouble::new(id, seen.cpu, seen.failure.clone()) });
            }
        }
        let config = assembly.config.files().iter().map(|file| file.display().to_string()).collect();
        Ok((Self { config, principles, troubles }, problems))
    }

    /// Whether every principle that is on has loaded, and runs today. What the hook once saw may be mended by now.
    pub fn is_sound(&self) -> bool {
        self.principles.iter().all(|each| each.error.is_none() || each.level == Level::Off)
            && self.troubles.iter().all(|each| each.failure.is_none() || each.time.is_some())
    }
}

impl From<&Seat> for Principle {
    fn from(seat: &Seat) -> Self {
        Self {
            id: seat.id.clone(),
            level: seat.level,
            source: seat.origin.to_string(),
            folder: seat.folder.as_ref().map(|folder| folder.display().to_string()),
            error: seat.loaded.as_ref().err().cloned(),
            warnings: seat.warnings.clone(),
        }
    }
}
