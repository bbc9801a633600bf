//! The native side of the SDK, written once and bound thinly to each engine. `js/types.d.ts` has the other side.
//!
//! An engine runs on a thread of its own, one script at a time, so what a run may see is that thread's state.

mod fs;
mod mention;
pub(crate) mod scan;
mod text;

use std::cell::RefCell;
use std::collections::BTreeMap;

use backseat_model::{DirEntry, Stat};
use serde::{Deserialize, Serialize};

use self::fs::FileSystem;
pub(crate) use self::mention::is_js_space;
use self::text::Text;
use crate::engine::{Call, Scene};
use crate::globs;

const MOST_CONSOLE_LINES: usize = 200;
const LONGEST_CONSOLE_LINE: usize = 4000;

#[derive(Debug, Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
enum Request {
    MatchesGlob { path: String, pattern: String },
    MatchesGlobs { path: String, globs: Vec<String> },
    Read { path: String },
    Stat { path: String },
    List { path: String },
    Log { text: String },
    Detect { call: String },
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Value {
    Flag(bool),
    Text(Option<String>),
    Stat(Stat),
    Entries(Vec<DirEntry>),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Response {
    Ok(Value),
    Error(String),
}

/// What the runs on one scene share, and what the current one has used.
struct State {
    scene: Scene,
    fs: FileSystem,
    /// The first is the event's text; the rest last for one run.
    texts: [Option<Text>; 4],
    selections: BTreeMap<String, bool>,
    console: Vec<String>,
}

thread_local! {
    /// Each scene of the batch, and the place of the current run's.
    static SCENES: RefCell<(Vec<State>, usize)> = const { RefCell::new((Vec::new(), 0)) };
}

fn with<T>(act: impl FnOnce(&mut State) -> Option<T>) -> Option<T> {
    SCENES.with_borrow_mut(|(scenes, current)| act(scenes.get_mut(*current)?))
}

impl State {
    fn text(&mut self, slot: u32) -> Option<&Text> {
        let held = self.texts.get_mut(slot as usize)?;
        if slot == 0 && held.is_none() {
            *held = Some(Text::new(self.scene.call.text().to_owned()));
        }
        held.as_ref()
    }

    fn answer(&mut self, request: Request) -> Result<Value, String> {
        Ok(match request {
            Request::MatchesGlob { path, pattern } => Value::Flag(globs::matches(&pattern, &path)),
            Request::MatchesGlobs { path, globs } => Value::Flag(globs::selects(&globs, &path)),
            Request::Read { path } => Value::Text(Some(self.fs.read(&path)?)),
            Request::Stat { path } => Value::Stat(self.fs.stat(&path)?),
            Request::List { path } => Value::Entries(self.fs.list(&path)?),
            Request::Log { text } => {
                if self.console.len() < MOST_CONSOLE_LINES {
                    self.console.push(text.chars().take(LONGEST_CONSOLE_LINE).collect());
                }
                Value::Text(None)
            }
            Request::Detect { call } => {
                let detect = self.scene.detect.as_ref().ok_or("detect() works only in tests")?;
                Value::Text(Some(detect(&call)?))
            }
        })
    }
}

/// Sets the scenes of this thread's next runs, and lets go of the last ones.
pub(crate) fn set_scenes(scenes: &[Scene]) {
    let states = scenes.iter().map(|scene| State {
        fs: FileSystem::new(scene.files.clone(), scene.call.project()),
        scene: scene.clone(),
        texts: Default::default(),
        selections: BTreeMap::new(),
        console: Vec::new(),
    });
    SCENES.set((states.collect(), 0));
}

pub(crate) fn begin_run(scene: usize) {
    SCENES.with_borrow_mut(|(_, current)| *current = scene);
}

/// Ends a run, and returns what it gave to `console`.
pub(crate) fn end_run() -> Vec<String> {
    with(|state| {
        state.fs.refill();
        state.texts[1..].fill_with(|| None);
        Some(std::mem::take(&mut state.console))
    })
    .unwrap_or_default()
}

pub(crate) fn hold(slot: u32, text: String) {
    with(|state| state.texts.get_mut(slot as usize).filter(|_| slot > 0)?.replace(Text::new(text)));
}

pub(crate) fn find_word(slot: u32, word: &str, from: f64) -> i32 {
    with(|state| i32::try_from(state.text(slot)?.find_word(word, from)?).ok()).unwrap_or(-1)
}

pub(crate) fn line_at(slot: u32, offset: f64) -> u32 {
    with(|state| Some(state.text(slot)?.line_at(offset))).unwrap_or(1)
}

/// The name as the text spells it, or the empty string.
pub(crate) fn mention(slot: u32, name: &str) -> String {
    with(|state| state.text(slot)?.mention(name).map(str::to_owned)).unwrap_or_default()
}

/// The path that was found, or the empty string.
pub(crate) fn find_up(name: String, from: String) -> String {
    with(|state| state.fs.find_up(name, from)).unwrap_or_default()
}

/// Where the pattern's matches start and end, unless the engine had better find them itself.
pub(crate) fn spans(slot: u32, pattern: &str) -> Option<Vec<u32>> {
    with(|state| state.text(slot)?.spans(pattern))
}

/// Whether the globs, joined by NUL, select the event's file.
pub(crate) fn selects(joined: &str) -> bool {
    with(|state| {
        if let Some(known) = state.selections.get(joined) {
            return Some(*known);
        }
        let Call::Event(event) = &state.scene.call else { return None };
        let selected = globs::selects(&joined.split('\0').collect::<Vec<_>>(), &event.file()?.relative_path);
        state.selections.insert(joined.to_owned(), selected);
        Some(selected)
    })
    .unwrap_or(true)
}

/// From a [`Request`] to a [`Response`], both as JSON: an object would lead a detector to the realm that made it.
pub(crate) fn ask(request: &str) -> String {
    let answer = with(|state| Some(state.answer(serde_json::from_str(request).ok()?)));
    let response = answer.unwrap_or_else(|| Err("EINVAL".to_owned())).map_or_else(Response::Error, Response::Ok);
    serde_json::to_string(&response).unwrap_or_default()
}
