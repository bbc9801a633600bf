//! `commands` and `checks`, with their answers remembered: many rules ask about the same command, event after event.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use backseat_model::history::{Body, Entry, Outcome};
use backseat_model::{Detail, Event};
use parking_lot::Mutex;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::event::json;
use crate::engine::Meter;

/// The store starts over at this size.
const MOST_BYTES: usize = 8 * 1024 * 1024;
/// What an answer costs beyond its text.
const ENTRY_BYTES: usize = 128;

/// A question, by the hashes of its texts. An output is long, and a step's is asked about many times.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Commands(u128),
    Checks { command: u128, output: u128, exit_code: Option<i32>, outcome: u8 },
}

#[derive(Default)]
struct Answers {
    known: HashMap<Key, Arc<str>>,
    bytes: usize,
}

fn hash(text: &str) -> u128 {
    static SEED: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));
    xxh3_128_with_seed(text.as_bytes(), *SEED)
}

/// Whoever asks first is not charged, or a detector's time would depend on the others.
fn remembered(key: Key, meter: &Meter, answer: impl FnOnce() -> String) -> Arc<str> {
    static ANSWERS: LazyLock<Mutex<Answers>> = LazyLock::new(Mutex::default);
    if let Some(known) = ANSWERS.lock().known.get(&key) {
        return Arc::clone(known);
    }
    let answer: Arc<str> = meter.uncharged(answer).into();
    let mut answers = ANSWERS.lock();
    if answers.bytes > MOST_BYTES {
        *answers = Answers::default();
    }
    answers.bytes += answer.len() + ENTRY_BYTES;
    answers.known.insert(key, Arc::clone(&answer));
    answer
}

/// As JSON.
pub(super) fn commands(text: &str, meter: &Meter) -> Arc<str> {
    remembered(Key::Commands(hash(text)), meter, || json(&backseat_shell::commands(text)))
}

/// A command, and what came of it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CommandRun<Text> {
    command: Text,
    output: Text,
    exit_code: Option<i32>,
    outcome: Outcome,
}

impl<'a> CommandRun<&'a str> {
    pub fn of_step(entry: &'a Entry) -> Option<Self> {
        let Body::Command { command, output, exit_code, .. } = &entry.body else { return None };
        Some(Self { command, output, exit_code: *exit_code, outcome: entry.outcome })
    }

    pub fn of_event(event: &'a Event) -> Option<Self> {
        match &event.detail {
            Detail::Command => {
                Some(Self { command: &event.text, output: "", exit_code: None, outcome: Outcome::Unknown })
            }
            Detail::Output { command, exit_code, outcome } => {
                Some(Self { command, output: &event.text, exit_code: *exit_code, outcome: *outcome })
            }
            _ => None,
        }
    }
}

/// As JSON. What is no command ran none.
pub(super) fn checks<Text: AsRef<str>>(run: Option<CommandRun<Text>>, meter: &Meter) -> Arc<str> {
    let Some(CommandRun { command, output, exit_code, outcome }) = run else { return "[]".into() };
    let (command, output) = (command.as_ref(), output.as_ref());
    let key = Key::Checks { command: hash(command), output: hash(output), exit_code, outcome: outcome as u8 };
    remembered(key, meter, || json(&backseat_shell::checks(command, output, exit_code, outcome)))
}
