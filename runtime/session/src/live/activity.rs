//! What the hook has been doing, across sessions, for `doctor` to show.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Report;
use super::record::Record;

/// The most that is remembered of each kind. The record is rewritten on every call, so it has to stay small.
const MAX_RUNS: usize = 24;
const MAX_DETECTORS: usize = 24;
const MAX_TOLD: usize = 256;

/// The hook's recent runs, and the detectors that gave it trouble.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    /// The last run for each host and project, oldest first.
    pub runs: Vec<Run>,
    /// The detectors that were slow or failed, by id.
    pub detectors: BTreeMap<String, Trouble>,
    /// Hashes of the problems that the user has heard of, oldest first.
    told: Vec<u64>,
}

/// A run of the hook.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The host's name on our command line.
    pub host: String,
    /// The project's root, or else the session's folder.
    pub folder: String,
    /// When it ended.
    pub time: SystemTime,
    /// How many changes, reads and outputs have been skipped here, in all runs.
    pub skipped: u64,
}

/// The last slow or failed run of a detector.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trouble {
    /// When it was.
    pub time: SystemTime,
    /// How long it ran.
    pub cpu: Duration,
    /// The first line of why it failed, if it did.
    pub failure: Option<String>,
}

impl Activity {
    /// What is on record in the state folder.
    pub fn read(state: &Path) -> Self {
        Record::existing(&file(state), &mut Report::default()).map(|record| record.value).unwrap_or_default()
    }

    /// Changes the record under its lock. Returns nothing if the change could not be kept.
    pub fn update<T>(state: &Path, report: &mut Report, change: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let mut record = Record::open(&file(state), report)?;
        let result = change(&mut record.value);
        record.save(report).then_some(result)
    }

    /// Notes a run that has just ended.
    pub fn add_run(&mut self, host: &str, folder: &str, report: &Report) {
        let time = SystemTime::now();
        let earlier = self.runs.iter().position(|run| run.host == host && run.folder == folder);
        let skipped = earlier.map_or(0, |at| self.runs.remove(at).skipped) + report.skipped.len() as u64;
        self.runs.push(Run { host: host.to_owned(), folder: folder.to_owned(), time, skipped });
        self.runs.drain(..self.runs.len().saturating_sub(MAX_RUNS));

        for run in &report.runs {
            let failure = run.failure.as_ref().map(|why| why.chars().take_while(|c| *c != '\n').take(200).collect());
            self.detectors.insert(run.principle.clone(), Trouble { time, cpu: run.cpu, failure });
        }
        while self.detectors.len() > MAX_DETECTORS {
            let oldest = self.detectors.iter().min_by_key(|(_, trouble)| trouble.time).map(|(id, _)| id.clone());
            self.detectors.remove(&oldest.unwrap_or_default());
        }
    }

    /// Whether the user has yet to hear of a problem in this session. From now on, they have.
    pub fn is_news(&mut self, session: &str, problem: &str) -> bool {
        let hash = xxh3_64(format!("{session}\n{problem}").as_bytes());
        let is_news = !self.told.contains(&hash);
        self.told.extend(is_news.then_some(hash));
        self.told.drain(..self.told.len().saturating_sub(MAX_TOLD));
        is_news
    }
}

fn file(state: &Path) -> PathBuf {
    state.join("activity")
}
