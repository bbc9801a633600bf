//! Boards made from a few lines of code, and events to run them on.

use std::sync::Arc;

use backseat_detect::{Board, Engine, Entry, Job, RunOutcome, Runner, Source, load};
use backseat_model::{Before, Detail, Event, Files, NoFiles, Place};
use serde_json::Value;

pub const BACKSEAT_SDK: &str = "@backseat/sdk/v1";

/// The files of detectors that have `sdk`, `fs`, `path` and `show(value)` in scope, and start on their second line.
pub fn source(sdk: &str, detectors: &[&str]) -> [Source; 1] {
    let header = format!(
        "import * as sdk from '{sdk}'; import fs from 'node:fs'; import * as path from 'path'; \
         const show = (value: unknown) => console.log(JSON.stringify(value));\n"
    );
    let files = detectors.iter().enumerate().flat_map(|(at, code)| {
        [("principle.md", "# Title".to_owned()), ("detector.ts", format!("{header}{code}"))]
            .map(|(name, text)| (&*format!("rule-{at:02}/{name}").leak(), &*text.leak()))
    });
    [Source::Embedded(files.collect())]
}

pub fn runner(engine: Engine, entries: Vec<Entry>) -> Runner {
    Runner::new(Arc::new(Board::new(entries.into_iter().map(|entry| entry.loaded.unwrap()).collect())), engine)
}

/// A runner for detectors as in [`source`], on a version of `@wellactually/sdk`.
pub fn board(engine: Engine, version: u8, detectors: &[&str]) -> Runner {
    runner(engine, load(&source(&format!("@wellactually/sdk/v{version}"), detectors), None))
}

/// The same on `@backseat/sdk/v1`.
pub fn backseat_board(engine: Engine, detectors: &[&str]) -> Runner {
    runner(engine, load(&source(BACKSEAT_SDK, detectors), None))
}

pub fn place() -> Place {
    Place::new("/project/sub", Some("/project"))
}

pub fn prompt(text: &str) -> Event {
    Event::new(place(), text, Detail::Prompt)
}

pub fn write(path: &str, before: &str, after: &str) -> Event {
    Event::write(place(), path, &Before::Content(before.to_owned()), after)
}

pub fn job(event: Event) -> Job {
    job_in(event, NoFiles)
}

pub fn job_in(event: Event, files: impl Files + 'static) -> Job {
    Job::alone(Arc::new(event), Arc::new(files))
}

/// The outcomes of one job, without those that are there only because they were slow.
pub fn run(runner: &mut Runner, job: Job) -> Vec<RunOutcome> {
    let has_content =
        |each: &RunOutcome| each.result != Ok(Vec::new()) || !each.console.is_empty() || !each.notes.is_empty();
    runner.run(&[job]).remove(0).into_iter().filter(has_content).collect()
}

/// All that the detectors passed to `show`. None may fail.
#[track_caller]
pub fn shown(runner: &mut Runner, job: Job) -> Vec<Value> {
    let lines = run(runner, job).into_iter().flat_map(|outcome| {
        outcome.result.unwrap();
        outcome.console
    });
    lines.map(|line| serde_json::from_str(&line).unwrap()).collect()
}

/// The value of an expression in a handler of the job's kind, where `event` is the event.
#[track_caller]
pub fn value_in(engine: Engine, job: Job, expression: &str) -> Value {
    let kind = job.event.kind().name();
    let handler = format!("sdk.on{}{}", kind[..1].to_uppercase(), &kind[1..]);
    let code = format!("{handler}({{ detect(event) {{ show({expression}); }} }});");
    shown(&mut board(engine, 5, &[&code]), job).remove(0)
}

#[track_caller]
pub fn value(engine: Engine, expression: &str) -> Value {
    value_in(engine, job(prompt("hello")), expression)
}
