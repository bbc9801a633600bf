//! The native side of the SDK, written once and bound thinly to each engine. `js/types.d.ts` has the other side.
//!
//! An engine runs on a thread of its own, one script at a time, so what a run may see is that thread's state.

mod event;
mod fs;
mod mention;
mod request;
pub(crate) mod scan;
mod session;
mod shell;
mod syntax;
mod text;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::event::unpack;
use self::fs::FileSystem;
pub(crate) use self::mention::is_js_space;
use self::session::Steps;
use self::shell::CommandRun;
pub(crate) use self::syntax::Trees;
use self::text::Text;
use crate::engine::{Credit, Meter, Scene};
use crate::principle::Settings;
use crate::{globs, triggers};

/// What a run did, other than answer.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    /// What it gave to `console`.
    pub console: Vec<String>,
    /// The latest steps whose content it read, ascending.
    pub read_steps: Vec<u32>,
    pub looked_at_files: bool,
}

/// What the runs on one scene share, and what the current one has used.
struct State {
    scene: Scene,
    meter: Meter,
    fs: FileSystem,
    steps: Steps,
    fields: BTreeMap<String, Rc<str>>,
    /// The first is the event's text; the rest last for one run.
    texts: [Option<Text>; 4],
    /// By a handler's joined globs, whether they select the event's file.
    selections: BTreeMap<String, bool>,
    /// Where triggers are looked for, in ASCII lower case.
    searched: OnceCell<String>,
    console: Vec<String>,
}

#[derive(Default)]
struct Current {
    /// One for each scene of the batch.
    states: Vec<State>,
    scene: usize,
    settings: Arc<Settings>,
    /// Whether the run has called any op.
    has_asked: bool,
}

thread_local! {
    static CURRENT: RefCell<Current> = RefCell::default();
}

/// Every op goes through this or [`with`], so that [`has_asked`] knows.
fn with_current<T>(act: impl FnOnce(&mut Current) -> T) -> T {
    CURRENT.with_borrow_mut(|current| {
        current.has_asked = true;
        act(current)
    })
}

fn with<T>(act: impl FnOnce(&mut State) -> Option<T>) -> Option<T> {
    with_current(|current| act(current.states.get_mut(current.scene)?))
}

impl State {
    fn text(&mut self, slot: u32) -> Option<&Text> {
        let held = self.texts.get_mut(slot as usize)?;
        if slot == 0 && held.is_none() {
            *held = Some(Text::new(self.scene.call.text().to_owned()));
        }
        held.as_ref()
    }
}

/// Sets the scenes of this thread's next runs, and lets go of the last ones.
pub(crate) fn set_scenes(scenes: &[Scene], credit: &Arc<Credit>) {
    let states = scenes.iter().map(|scene| State {
        scene: scene.clone(),
        meter: Meter::new(credit, &scene.spent),
        fs: FileSystem::new(Arc::clone(&scene.files), scene.call.project()),
        steps: Steps::new(Arc::clone(&scene.history)),
        fields: BTreeMap::new(),
        texts: Default::default(),
        selections: BTreeMap::new(),
        searched: OnceCell::new(),
        console: Vec::new(),
    });
    CURRENT.with_borrow_mut(|current| current.states = states.collect());
}

pub(crate) fn begin_run(scene: usize, settings: &Arc<Settings>) {
    CURRENT.with_borrow_mut(|current| {
        (current.scene, current.settings, current.has_asked) = (scene, Arc::clone(settings), false);
    });
}

/// Whether the run has so far learned or changed anything outside its engine.
pub(crate) fn has_asked() -> bool {
    CURRENT.with_borrow(|current| current.has_asked)
}

pub(crate) fn end_run() -> Trace {
    let trace = with(|state| {
        state.texts[1..].fill_with(|| None);
        Some(Trace {
            console: std::mem::take(&mut state.console),
            read_steps: state.steps.take_read(),
            looked_at_files: state.fs.refill(),
        })
    });
    trace.unwrap_or_default()
}

/// For an engine whose own generator of random numbers would be put back with its heap.
pub(crate) fn random() -> f64 {
    with_current(|_| fastrand::f64())
}

/// The run is about to get hold of `Date`, through which it can learn something without any other op.
pub(crate) fn note_clock() {
    with_current(|_| ());
}

/// A field of the event: see [`event`].
pub(crate) fn field(name: &str) -> Option<Rc<str>> {
    match name {
        "level" => with_current(|current| Some(current.settings.level.name().into())),
        "options" => with_current(|current| Some(current.settings.options.as_deref().unwrap_or("{}").into())),
        _ => with(|state| {
            if let Some(known) = state.fields.get(name) {
                return Some(Rc::clone(known));
            }
            let value: Rc<str> = event::field(&state.scene.call, name)?.into();
            state.fields.insert(name.to_owned(), Rc::clone(&value));
            Some(value)
        }),
    }
}

/// A field of a step: see [`session::field`].
pub(crate) fn step_field(index: u32, name: &str) -> Option<String> {
    with(|state| Some(session::field(&*state.steps.read(index)?, name)?.into_owned()))
}

/// Four numbers for each step that a query finds: see [`session::query`] and [`Steps::heads`].
pub(crate) fn steps(kinds: u32, path: Option<String>, after: f64, before: f64, last: f64) -> Vec<u32> {
    with(|state| Some(state.steps.heads(&session::query(kinds, path, after, before, last)))).unwrap_or_default()
}

/// The checks that a step ran, as JSON.
pub(crate) fn step_checks(index: u32) -> Arc<str> {
    let checks = |state: &mut State| {
        shell::checks(state.steps.read(index).as_deref().and_then(CommandRun::of_step), &state.meter)
    };
    with(|state| Some(checks(state))).unwrap_or_else(|| "[]".into())
}

/// The programs of a command line, as JSON.
pub(crate) fn commands(text: &str) -> Arc<str> {
    with(|state| Some(shell::commands(text, &state.meter))).unwrap_or_else(|| "[]".into())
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

/// Whether a handler with these globs and triggers, each list joined by NUL, gets the event.
pub(crate) fn wants(joined_globs: &str, joined_when: &str) -> bool {
    let wanted = with(|state| {
        let event = state.scene.call.event()?;
        let is_selected = state.selections.get(joined_globs).copied().unwrap_or_else(|| {
            let is_selected = globs::cover(&joined_globs.split_terminator('\0').collect::<Vec<_>>(), event);
            state.selections.insert(joined_globs.to_owned(), is_selected);
            is_selected
        });
        if !is_selected || joined_when.is_empty() {
            return Some(is_selected);
        }
        let searched = state.searched.get_or_init(|| triggers::searched_text(event).to_ascii_lowercase());
        Some(triggers::let_through(&joined_when.split('\0').collect::<Vec<_>>(), searched))
    });
    wanted.unwrap_or(true)
}

/// From a request to its response, both as JSON: on V8, an object would lead a detector to the realm that made it.
pub(crate) fn ask(request: &str) -> String {
    let answer = with(|state| {
        let request = serde_json::from_str(request).map_err(|error| format!("invalid argument: {error}"));
        Some(request.and_then(|request| state.answer(request)))
    });
    match answer.unwrap_or_else(|| Err("EINVAL".to_owned())) {
        Ok(value) => format!(r#"{{"ok":{value}}}"#),
        Err(error) => format!(r#"{{"error":{}}}"#, event::json(&error)),
    }
}
