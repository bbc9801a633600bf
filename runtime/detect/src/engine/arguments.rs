//! A call as the arguments of `run` in `js/runtime.js`.

use std::borrow::Cow;

use backseat_model::{Detail, path};

use super::Call;

/// An engine makes each once per scene, and all realms get the same.
pub(super) enum Argument<'a> {
    Null,
    Flag(bool),
    Text(Cow<'a, str>),
    Texts(Vec<&'a str>),
    Numbers(Vec<u32>),
    /// The list that reaches detectors, which may change it. Each run gets a new one, of the same strings,
    /// or nothing if its script never looks.
    Lines(Vec<&'a str>),
}

fn text(text: &str) -> Argument<'_> {
    Argument::Text(text.into())
}

/// `with_lines` is whether any script could tell that they were left out.
pub(super) fn of(call: &Call, with_lines: bool) -> Vec<Argument<'_>> {
    let kind = match call {
        Call::Event(event) => event.kind().name(),
        Call::Describe => "describe",
        Call::Test(_) => "test",
    };
    let mut arguments = vec![text(kind), text(call.text()), call.project().map_or(Argument::Null, text)];
    let Call::Event(event) = call else { return arguments };
    let lines: Vec<_> = event.lines().collect();
    let written =
        event.written().iter().map(|line| lines.get(*line as usize - 1).copied().unwrap_or_default()).collect();
    arguments.push(Argument::Lines(if with_lines { lines } else { Vec::new() }));
    if let Some(file) = event.file() {
        let name = path::name(&file.path);
        let ext = name.rfind('.').filter(|dot| *dot > 0).map_or("", |dot| &name[dot..]);
        arguments.extend([
            text(&file.path),
            text(&file.relative_path),
            text(name),
            Argument::Text(ext.to_lowercase().into()),
            Argument::Flag(file.is_new),
            Argument::Numbers(event.written().to_vec()),
            Argument::Texts(written),
            Argument::Numbers(event.removed().iter().map(|removed| removed.line).collect()),
            Argument::Texts(event.removed().iter().map(|removed| removed.text.as_str()).collect()),
        ]);
    } else {
        arguments.push(text(&event.place.cwd));
        arguments.extend(event.command().map(text));
        if let Detail::Tool { server, tool } = &event.detail {
            arguments.extend([text(server), text(tool)]);
        }
    }
    arguments
}
