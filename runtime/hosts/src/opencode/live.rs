//! Reading on in the database while a session runs.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use backseat_model::Thread;

use super::store::{self, Place, Rows};
use crate::Env;
use crate::transcript::{Log, Progress, Source};

/// The agent waits while a running session is read.
const LOCK_WAIT: Duration = Duration::from_millis(20);
/// How many messages one read takes.
const MAX_MESSAGES: u16 = 1000;

/// Where a running thread is on record.
pub(super) fn locate(thread: &Thread) -> Option<Source> {
    let id = thread.subagent.as_ref().unwrap_or(&thread.session);
    let named = thread.transcript.as_ref().map(|path| vec![PathBuf::from(path)]);
    let mut places = named.unwrap_or_else(|| store::usual(&Env::of_process()));
    places.retain(|path| path.is_file());
    let path = places.iter().find(|path| places.len() == 1 || Rows::connect(path, id, LOCK_WAIT).is_ok())?;
    Some(Source::Database { host: crate::Host::OpenCode, path: path.clone(), id: id.clone() })
}

/// Reads the messages after the last that was settled, and says whether it has caught up.
///
/// A message's rows change until the next reply begins, so it is read again until then.
pub(super) fn follow(source: &Source, progress: &mut Progress, log: &mut Log, deadline: Instant) -> Option<bool> {
    let Source::Database { path, id, .. } = source else { return None };
    let mut after: Place = serde_json::from_value(progress.decoder.clone()).unwrap_or(store::START);
    let mut rows = Rows::connect(path, id, LOCK_WAIT).ok()?;
    let messages = rows.list(&after, MAX_MESSAGES.into()).ok()?;
    let mut caught_up = messages.len() < usize::from(MAX_MESSAGES);
    let last_reply = messages.iter().rposition(|(_, id)| rows.is_reply(id)).unwrap_or(0);
    let settled = if caught_up { last_reply } else { last_reply.max(1) };
    let mut records = log.record;
    for (place, message) in messages.into_iter().enumerate() {
        rows.read(&message.1, log).ok()?;
        if place < settled {
            (after, records) = (message, log.record);
            if Instant::now() >= deadline {
                caught_up = false;
                break;
            }
        }
    }
    (progress.decoder, log.record) = (serde_json::to_value(after).ok()?, records);
    Some(caught_up)
}
