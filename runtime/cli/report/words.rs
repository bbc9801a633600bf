//! The words in which every format for people tells of a finding.

use backseat_lint::Finding;
use backseat_model::history::{Kind, Outcome};
use backseat_model::{EventKind, Resolution, Status};
use backseat_session::judge::Cause;

use super::Item;

/// What a finding is on. Nothing needs saying of a file's lines outside any session.
pub(super) fn subject(finding: &Finding) -> &'static str {
    let was_blocked = finding.flagged.resolution == Some(Resolution::Blocked);
    match finding.event {
        EventKind::Write if finding.flagged.removed && was_blocked => "to be removed",
        EventKind::Write if finding.flagged.removed => "removed",
        EventKind::Write if was_blocked => "to be written",
        EventKind::Write if finding.flagged.status.is_none() => "",
        EventKind::Write => "written",
        EventKind::Read if was_blocked => "to be read",
        EventKind::Read => "read",
        EventKind::Delete if was_blocked => "to be deleted",
        EventKind::Delete => "deleted",
        EventKind::Prompt => "in a prompt",
        EventKind::Command => "in a command",
        EventKind::Output => "in a command's output",
        EventKind::Tool => "in an MCP call",
        EventKind::Stop => "at the end of a turn",
    }
}

pub(super) fn resolution(resolution: Resolution) -> &'static str {
    match resolution {
        Resolution::Blocked => "blocked before it ran",
        Resolution::Ignored => "ignored by a later comment",
    }
}

/// What is known of a finding besides its place, in one line, for formats that show no excerpt.
pub(super) fn description(finding: &Finding) -> Option<String> {
    let fixed = (finding.flagged.status == Some(Status::Fixed)).then_some("fixed later");
    let about = finding.flagged.file.as_ref().map(|file| format!("about {file}"));
    let parts = [
        finding.flagged.resolution.map(resolution).or(fixed),
        finding.partial.then_some("unconfirmed"),
        Some(subject(finding)).filter(|subject| !subject.is_empty()),
        about.as_deref(),
    ];
    let state = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    match finding.flagged.quote() {
        Some(quote) if state.is_empty() => Some(quote.to_owned()),
        Some(quote) => Some(format!("{state}: {quote}")),
        None => Some(state).filter(|state| !state.is_empty()),
    }
}

/// What the agent did in a step that led to a finding.
pub(super) fn verb(step: &Cause) -> &'static str {
    match step.kind {
        Kind::Prompt => "was told",
        Kind::Say => "said",
        Kind::Command => "ran",
        Kind::Tool => "called",
        Kind::Read => "read",
        Kind::Write => "wrote",
        Kind::Delete => "deleted",
    }
}

/// How a step ended, if it is known to have gone wrong.
pub(super) fn ending(step: &Cause) -> Option<&'static str> {
    match step.outcome {
        Outcome::Failed => Some("failed"),
        Outcome::Refused => Some("refused"),
        Outcome::Ok | Outcome::Unknown => None,
    }
}

/// A step in one line, such as `ran npm test (failed; record 12): 2 of 9 failed`.
pub(super) fn step(step: &Cause) -> String {
    let record = step.record.map(|record| format!("record {record}"));
    let facts = ending(step).into_iter().chain(record.as_deref()).collect::<Vec<_>>().join("; ");
    let facts = if facts.is_empty() { facts } else { format!(" ({facts})") };
    let output = step.output.as_ref().map(|output| format!(": {output}")).unwrap_or_default();
    format!("{} {}{facts}{output}", verb(step), step.text)
}

/// A line for each step that led to a finding, for the message of an annotation.
pub(super) fn earlier_steps(item: &Item) -> impl Iterator<Item = String> {
    item.steps.iter().map(|each| format!("Earlier: {}", step(each)))
}
