//! An event's fields by their names, for `js/event.js` to read. What is no text crosses as JSON or as packed lines.

use std::borrow::Cow;

use backseat_model::{Detail, Event, Line, diff, path};
use serde::Serialize;

use crate::engine::ScriptCall;
use crate::triggers;

pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// As JSON the first number and the length of each run of lines, and then each line after a newline. An engine splits
/// that faster than it parses JSON.
fn pack<'a>(lines: impl Iterator<Item = (u32, &'a str)>) -> String {
    let (mut runs, mut texts) = (Vec::<[u32; 2]>::new(), String::new());
    for (line, text) in lines {
        match runs.last_mut() {
            Some([first, length]) if first.checked_add(*length) == Some(line) => *length += 1,
            _ => runs.push([line, 1]),
        }
        texts.push('\n');
        texts.push_str(text);
    }
    json(&runs.as_flattened()) + &texts
}

/// The lines that [`pack`] was given.
pub(crate) fn unpack(packed: &str) -> impl Iterator<Item = (u32, &str)> {
    let mut texts = diff::pieces(packed);
    let runs: Vec<u32> = texts.next().and_then(|runs| serde_json::from_str(runs).ok()).unwrap_or_default();
    let numbers: Vec<_> = runs.chunks_exact(2).flat_map(|run| (0..run[1]).map(|at| run[0] + at)).collect();
    numbers.into_iter().zip(texts)
}

pub(super) fn pack_lines(lines: &[Line]) -> String {
    pack(lines.iter().map(|each| (each.line, each.text.as_str())))
}

/// The old file of a write.
pub(super) fn before(event: &Event) -> Option<&str> {
    if let Detail::Write { before, .. } = &event.detail { before.as_deref() } else { None }
}

pub(super) fn field<'a>(call: &'a ScriptCall, name: &str) -> Option<Cow<'a, str>> {
    match (name, call) {
        ("text", _) => Some(call.text().into()),
        ("project", _) => call.project().map(Cow::from),
        (_, ScriptCall::Event(event)) if event.file().is_some() => file_field(event, name),
        (_, ScriptCall::Event(event)) => other_field(event, name),
        _ => None,
    }
}

fn file_field<'a>(event: &'a Event, name: &str) -> Option<Cow<'a, str>> {
    let file = event.file()?;
    let file_name = path::name(&file.path);
    Some(match name {
        "path" => file.path.as_str().into(),
        "relativePath" => file.relative_path.as_str().into(),
        "name" => file_name.into(),
        "ext" => file_name.rfind('.').filter(|dot| *dot > 0).map_or("", |dot| &file_name[dot..]).to_lowercase().into(),
        "isNew" => json(&file.is_new).into(),
        "language" => backseat_syntax::Language::of(&file.path)?.name().into(),
        "written" => pack(triggers::written_lines(event)).into(),
        "removed" => pack_lines(event.removed()).into(),
        "hasBefore" => json(&before(event).is_some()).into(),
        "before" => before(event)?.into(),
        _ => return None,
    })
}

fn other_field<'a>(event: &'a Event, name: &str) -> Option<Cow<'a, str>> {
    Some(match (name, &event.detail) {
        ("cwd", _) => event.place.cwd.as_str().into(),
        ("command", _) => event.command()?.into(),
        ("exitCode", Detail::Output { exit_code, .. }) => json(exit_code).into(),
        ("outcome", Detail::Output { outcome, .. }) => json(outcome).into(),
        ("server", Detail::Tool { server, .. }) => server.as_str().into(),
        ("tool", Detail::Tool { tool, .. }) => tool.as_str().into(),
        _ => return None,
    })
}
