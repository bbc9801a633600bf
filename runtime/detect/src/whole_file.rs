//! Where a whole file is written or deleted, detectors get a list with every entry of `lines`.
//!
//! A diff knows no line after the final newline, but `lines` has an empty entry there, and published detectors tell a
//! whole file by `written.length >= lines.length`.

use backseat_model::{Detail, Event, Line, diff};

/// The event with that last entry in its list, if the list has all the other entries and lacks it.
pub(crate) fn with_last_entry(event: &Event) -> Option<Event> {
    let listed = match &event.detail {
        Detail::Write { written, .. } => written.len(),
        Detail::Delete { removed, .. } => removed.len(),
        _ => return None,
    };
    let ends_empty = event.text.is_empty() || event.text.ends_with('\n');
    if !ends_empty || event.is_partial() || listed != memchr::memchr_iter(b'\n', event.text.as_bytes()).count() {
        return None;
    }
    let (mut event, line) = (event.clone(), diff::line_number(listed));
    match &mut event.detail {
        Detail::Write { written, .. } => written.push(line),
        Detail::Delete { removed, .. } => removed.push(Line { line, text: String::new() }),
        _ => {}
    }
    Some(event)
}
