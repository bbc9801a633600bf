//! Checks what a detector yielded against its event. A bad field is left out with a note; the finding still fires.

use std::ops::RangeInclusive;

use backseat_model::history::{History, Query};
use backseat_model::{Depth, Event, EventKind, Files, Finding, path};
use serde_json::{Map, Value};

use crate::Principle;
use crate::engine::Scene;

const MOST_FINDINGS: usize = 20;
/// In UTF-16 units, for `match` and `file`.
const LONGEST_TEXT: usize = 300;
/// For `because`. The latest count.
const MOST_STEPS: usize = 5;

/// Checks the findings of one run.
pub(crate) struct Checker<'a> {
    event: &'a Event,
    lines: Vec<&'a str>,
    files: &'a dyn Files,
    history: &'a dyn History,
    knows_session: bool,
    /// The latest steps that the run read, which stand in for `because`.
    read_steps: &'a [u32],
}

type Checked<T> = Result<T, &'static str>;

/// A field's checked value, or nothing if it is absent or was noted as wrong.
fn field<T>(
    fields: &Map<String, Value>,
    name: &str,
    note: &mut impl FnMut(String),
    check: impl FnOnce(&Value) -> Checked<T>,
) -> Option<T> {
    check(fields.get(name)?).map_err(|why| note(format!("`{name}` {why}, and was left out"))).ok()
}

fn number(value: &Value) -> Checked<u32> {
    value.as_u64().and_then(|number| u32::try_from(number).ok()).ok_or("is no line number")
}

fn short_text(value: &Value) -> Checked<&str> {
    let text = value.as_str().ok_or("is no string")?.trim_matches(crate::ops::is_js_space);
    if text.is_empty() || text.encode_utf16().count() > LONGEST_TEXT || text.contains('\n') {
        return Err("must be one line of 1 to 300 characters");
    }
    Ok(text)
}

impl<'a> Checker<'a> {
    pub fn new(event: &'a Event, scene: &'a Scene, principle: &Principle, read_steps: &'a [u32]) -> Self {
        let (files, history, knows_session) = (&*scene.files, &*scene.history, principle.knows_session());
        Self { event, lines: event.lines().collect(), files, history, knows_session, read_steps }
    }

    pub fn findings(&self, items: &[Value], notes: &mut Vec<String>) -> Vec<Finding> {
        if items.len() > MOST_FINDINGS {
            notes.push(format!("more than {MOST_FINDINGS} findings: the rest were dropped"));
        }
        let kept = items.iter().take(MOST_FINDINGS).zip(1..).filter_map(|(item, number)| {
            let mut note = |text: String| notes.push(format!("finding {number}: {text}"));
            let Some(fields) = item.as_object() else {
                note("it is no object, and was skipped".to_owned());
                return None;
            };
            Some(self.finding(fields, &mut note))
        });
        kept.collect()
    }

    fn finding(&self, fields: &Map<String, Value>, note: &mut impl FnMut(String)) -> Finding {
        let removed = field(fields, "removed", note, |value| match value.as_bool() {
            Some(true) if !fields.contains_key("line") => Err("needs a `line`"),
            flag => flag.ok_or("is no boolean"),
        }) == Some(true);
        let (line, end_line) = if let Some(run) = self.first_removed_run(fields).filter(|_| removed) {
            (Some(*run.start()), Some(*run.end()))
        } else {
            let line = field(fields, "line", note, |value| self.line(value, removed));
            (line, field(fields, "endLine", note, |value| self.end_line(value, line, removed)))
        };
        let matched = field(fields, "match", note, |value| {
            self.matched(value, line.map(|line| line..=end_line.unwrap_or(line)), removed)
        });
        let file = field(fields, "file", note, |value| self.file(value));
        let depth = field(fields, "depth", note, |value| match value.as_str() {
            Some("pointer") => Ok(Depth::Pointer),
            Some("full") => Ok(Depth::Full),
            _ => Err(r#"must be "pointer" or "full""#),
        });
        let end_line = end_line.filter(|end| Some(*end) != line);
        let because = field(fields, "because", note, |value| self.because(value));
        let because = because.unwrap_or_else(|| self.read_steps.to_vec());
        Finding { line, end_line, removed: removed && line.is_some(), matched, file, depth, because }
    }

    /// A match in the old file is a finding as it is, though some of its lines may still be there.
    fn first_removed_run(&self, fields: &Map<String, Value>) -> Option<RangeInclusive<u32>> {
        if !self.knows_session {
            return None;
        }
        let range = number(fields.get("line")?).ok()?..=number(fields.get("endLine")?).ok()?;
        let removed = self.event.removed();
        let from = removed.partition_point(|each| each.line < *range.start());
        let first = removed.get(from).filter(|each| range.contains(&each.line))?.line;
        let run = removed[from..].iter().zip(first..=*range.end()).take_while(|(each, line)| each.line == *line);
        Some(first..=run.last()?.1)
    }

    fn because(&self, value: &Value) -> Checked<Vec<u32>> {
        const WRONG: &str = "must be a step of the session, or a list of them";
        let given = value.as_array().ok_or(WRONG)?.iter().map(|index| number(index).map_err(|_| WRONG));
        let mut indexes = given.collect::<Checked<Vec<_>>>()?;
        indexes.sort_unstable();
        indexes.dedup();
        indexes.drain(..indexes.len().saturating_sub(MOST_STEPS));
        let exists = |index: &u32| {
            let query = Query { after: index.checked_sub(1), before: index.checked_add(1), ..Query::default() };
            !self.history.select(&query).is_empty()
        };
        if indexes.iter().all(exists) { Ok(indexes) } else { Err(WRONG) }
    }

    fn text_of(&self, line: u32, removed: bool) -> Option<&str> {
        if removed { self.event.removed_line(line) } else { self.lines.get(line.checked_sub(1)? as usize).copied() }
    }

    fn line(&self, value: &Value, removed: bool) -> Checked<u32> {
        if matches!(self.event.kind(), EventKind::Prompt | EventKind::Command | EventKind::Tool | EventKind::Stop) {
            return Err("does not apply to this kind of event");
        }
        let line = number(value)?;
        let missing = if removed { "names no removed line" } else { "names no line of the text" };
        self.text_of(line, removed).map(|_| line).ok_or(missing)
    }

    fn end_line(&self, value: &Value, line: Option<u32>, removed: bool) -> Checked<u32> {
        let (line, end) = (line.ok_or("needs a valid `line`")?, number(value)?);
        if end < line {
            return Err("is below `line`");
        }
        let exists = (line..=end).all(|each| self.text_of(each, removed).is_some());
        exists.then_some(end).ok_or("takes in a line that does not exist")
    }

    fn matched(&self, value: &Value, lines: Option<RangeInclusive<u32>>, removed: bool) -> Checked<String> {
        let text = short_text(value)?;
        let Some(lines) = lines else {
            let occurs = self.event.text.contains(text) || self.event.removed().iter().any(|l| l.text.contains(text));
            return occurs.then(|| text.to_owned()).ok_or("does not occur in the event's text");
        };
        let occurs = lines.filter_map(|line| self.text_of(line, removed)).any(|line| line.contains(text));
        occurs.then(|| text.to_owned()).ok_or("does not occur in the named lines")
    }

    fn file(&self, value: &Value) -> Checked<String> {
        let given = short_text(value)?;
        let project = self.event.place.project.as_deref();
        let cwd = if self.event.file().is_some() { "/" } else { &self.event.place.cwd };
        let resolved = path::resolve(project.unwrap_or(cwd), given);
        let exists =
            self.event.file().is_some_and(|file| file.path == resolved) || self.files.stat(&resolved).is_some();
        let kept = match (exists, self.event.text.contains(given)) {
            (true, _) => &resolved,
            (false, true) => given,
            (false, false) => return Err("names no existing file, nor one that the event's text mentions"),
        };
        Ok(project.and_then(|project| path::inside(project, kept)).unwrap_or(kept).to_owned())
    }
}
