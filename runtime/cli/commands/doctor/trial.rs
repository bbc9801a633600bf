//! Trying the board on a few samples, so that a slow or crashing detector shows before an agent meets it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use backseat_detect::{Disk, Job};
use backseat_model::{Before, Detail, Event, Files, Place, blocklist};
use backseat_session::judge::Judge;
use backseat_session::live::SLOW;

use super::board::Trouble;
use crate::dirs;

/// How far into a project to look for samples, and how many files to take.
const MAX_ENTRIES: usize = 2000;
const MAX_FILES: usize = 12;
/// An agent seldom writes a larger file in one go.
const MAX_BYTES: usize = 32 * 1024;

/// The first slow or failed run of each detector.
pub fn run(mut judge: Judge, folder: &Path) -> Vec<Trouble> {
    let root = dirs::project_root(folder);
    let place = Place::new(&folder.to_string_lossy(), root.to_str());
    let mut troubles = BTreeMap::new();
    for event in samples(&place, folder) {
        let sample = match event.file() {
            Some(file) => format!("a write of {}", file.relative_path),
            None => format!("a sample {}", event.kind().name()),
        };
        for verdict in judge.run(&[Job::alone(Arc::new(event), Arc::new(Disk))]) {
            for (principle, cpu) in &verdict.cpu {
                let failure = verdict.failures.iter().find(|(failed, _)| failed.id == principle.id);
                let failure = failure.map(|(_, failure)| failure.detail.clone());
                if failure.is_some() || *cpu >= SLOW {
                    let trouble =
                        Trouble { sample: Some(sample.clone()), ..Trouble::new(&principle.id, *cpu, failure) };
                    troubles.entry(principle.id.clone()).or_insert(trouble);
                }
            }
        }
    }
    troubles.into_values().collect()
}

/// A prompt, a command with its output, and a write of one of the project's files for each extension.
fn samples(place: &Place, folder: &Path) -> Vec<Event> {
    let command = "git status";
    let mut events = vec![
        Event::new(place.clone(), "Fix the failing test.", Detail::Prompt),
        Event::new(place.clone(), command, Detail::Command),
        Event::new(
            place.clone(),
            "On branch main\n",
            Detail::Output {
                command: command.into(),
                exit_code: None,
                outcome: backseat_model::history::Outcome::Unknown,
            },
        ),
    ];
    let mut extensions = HashSet::new();
    let entries = ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build().take(MAX_ENTRIES).flatten();
    let write = |entry: ignore::DirEntry| {
        let extension = entry.path().extension()?.to_owned();
        let path = entry.path().to_str().filter(|path| !blocklist::is_secret(path))?;
        (entry.file_type()?.is_file() && !extensions.contains(&extension)).then_some(())?;
        let text = Disk.read(path).filter(|text| text.len() <= MAX_BYTES)?;
        extensions.insert(extension);
        Some(Event::write(place.clone(), path, &Before::Absent, text))
    };
    events.extend(entries.filter_map(write).take(MAX_FILES));
    events
}
