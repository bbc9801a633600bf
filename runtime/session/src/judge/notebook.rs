//! Judging each changed code cell of a Jupyter notebook like a file in its language.
//!
//! The notebook's own event holds JSON, in which no rule for code finds anything. So the board also runs on each cell
//! as a write to `NAME.ipynb.py`, and what it finds there is moved to the notebook's lines.

use std::collections::HashSet;
use std::sync::Arc;

use backseat_detect::{Job, Principle, RunOutcome, Runner};
use backseat_model::{Before, Detail, Event, Finding};
use serde_json::Value;

/// Whether an event is the write of a notebook, whose cells a board may want even if it does not want the file.
pub fn is_notebook(event: &Event) -> bool {
    matches!(&event.detail, Detail::Write { file, .. } if file.path.to_ascii_lowercase().ends_with(".ipynb"))
}

/// Adds what the board finds in the changed cells to the `outcomes` of a notebook's own job.
pub(super) fn judge_cells(
    runner: &mut Runner,
    job: &Job,
    include: &dyn Fn(&Principle) -> bool,
    outcomes: &mut Vec<RunOutcome>,
) {
    if !is_notebook(&job.event) {
        return;
    }
    let jobs: Vec<_> = cells(&job.event).into_iter().map(|cell| Job { event: Arc::new(cell), ..job.clone() }).collect();
    for (cell, found) in jobs.iter().zip(runner.run_only(&jobs, include)) {
        for mut outcome in found {
            if let Ok(findings) = &mut outcome.result {
                *findings = findings.iter().filter_map(|finding| moved(finding, &cell.event, &job.event)).collect();
            }
            let earlier = outcomes.iter_mut().find(|earlier| earlier.principle.id == outcome.principle.id);
            match (earlier.map(|earlier| &mut earlier.result), &outcome.result) {
                (Some(Ok(earlier)), Ok(findings)) => {
                    let places: HashSet<_> = earlier.iter().map(|each| (each.line, each.removed)).collect();
                    earlier
                        .extend(findings.iter().filter(|each| !places.contains(&(each.line, each.removed))).cloned());
                }
                _ => outcomes.push(outcome),
            }
        }
    }
}

/// A write for each code cell whose source is new. A notebook that is not valid JSON has none.
fn cells(event: &Event) -> Vec<Event> {
    let Detail::Write { file, before, .. } = &event.detail else { return Vec::new() };
    let parse = |text: &str| serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let (new, old) = (parse(&event.text), before.as_deref().map(parse).unwrap_or_default());
    let (path, old) = (format!("{}.{}", file.path, extension(&new)), code_cells(&old));
    let unchanged: HashSet<_> = old.iter().map(|(_, source)| source).collect();
    let write = |(at, (id, source)): (usize, (&Value, String))| {
        let earlier = if id.is_null() { old.get(at) } else { old.iter().find(|(other, _)| *other == id) };
        let before = earlier.map_or(Before::Absent, |(_, source)| Before::Content(source.clone()));
        Event { by_hand: event.by_hand, ..Event::write(event.place.clone(), &path, &before, source) }
    };
    code_cells(&new).into_iter().enumerate().filter(|(_, (_, source))| !unchanged.contains(source)).map(write).collect()
}

/// Each code cell's id and source, which is stored as one text or as a list of lines.
fn code_cells(notebook: &Value) -> Vec<(&Value, String)> {
    let source = |source: &Value| match source {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        text => text.as_str().unwrap_or_default().to_owned(),
    };
    let cells = notebook["cells"].as_array().into_iter().flatten().filter(|cell| cell["cell_type"] == "code");
    cells.map(|cell| (&cell["id"], source(&cell["source"]))).collect()
}

fn extension(notebook: &Value) -> &str {
    let metadata = &notebook["metadata"];
    let recorded = metadata["language_info"]["file_extension"].as_str().and_then(|each| each.strip_prefix('.'));
    let language = metadata["kernelspec"]["language"].as_str().or(metadata["language_info"]["name"].as_str());
    recorded.filter(|each| each.chars().all(char::is_alphanumeric)).unwrap_or(match language {
        Some("javascript") => "js",
        Some("typescript") => "ts",
        Some("rust") => "rs",
        Some("julia") => "jl",
        Some("R") => "r",
        _ => "py",
    })
}

/// A finding on a cell as one on the changed line of the notebook that holds its first line.
fn moved(finding: &Finding, cell: &Event, notebook: &Event) -> Option<Finding> {
    let removed = finding.removed;
    let text = match finding.line {
        Some(line) if removed => cell.removed_line(line)?,
        Some(line) => cell.lines().nth(line as usize - 1).filter(|text| !text.trim().is_empty())?,
        None => return Some(finding.clone()),
    };
    let quoted = Value::from(text.trim()).to_string();
    let escaped = &quoted[1..quoted.len() - 1];
    let lines: Vec<_> = if removed {
        notebook.removed().iter().map(|each| (each.line, each.text.as_str())).collect()
    } else {
        (1..).zip(notebook.lines()).filter(|(line, _)| notebook.written().binary_search(line).is_ok()).collect()
    };
    // A tool may escape more characters than JSON needs, so that the line is not found by its text.
    let (line, _) = lines.iter().find(|(_, text)| text.contains(escaped)).or(lines.first())?;
    Some(Finding { line: Some(*line), end_line: None, ..finding.clone() })
}
