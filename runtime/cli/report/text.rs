//! `--format text`: each finding in its context, then a table and the totals.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level as Tone, Origin, Renderer, Snippet};
use backseat_detect::Principle;
use backseat_model::{Counts, Level, Resolution};
use backseat_session::judge::Excerpt;

use super::summary::{Fates, Resolutions, SessionRow, Summary};
use super::{Item, Provenance, Report, words};
use crate::output::style::{BOLD, DIM, ERROR, GOOD};
use crate::output::{Table, count, one_line, plain};

pub(super) fn write(out: &mut dyn Write, report: &Report, summary: &Summary<'_>) -> io::Result<()> {
    let had_input = summary.events != Counts::default() || summary.sessions.is_some_and(|sessions| sessions > 0);
    if !report.errors.is_empty() && (!had_input || report.principles.is_empty()) {
        return writeln!(out, "{ERROR}Nothing was checked: {}.{ERROR:#}", count(report.errors.len(), "error"));
    }
    if let Some(rows) = &summary.session_rows {
        session_table(rows).write(out)?;
        writeln!(out)?;
    } else {
        let renderer = Renderer::styled();
        report.items.each(|item| {
            let shown = renderer.render(&[diagnostic(&item, report.principle(&item))]);
            // The renderer leaves no margin where there are no line numbers. This gives it that of one digit.
            let has_numbers = item.numbered && item.excerpt.is_some();
            writeln!(out, "{}\n", if has_numbers { shown } else { shown.replace('\n', "\n ") })
        })?;
    }
    if summary.findings > 0 {
        principle_table(summary).write(out)?;
        writeln!(out)?;
    }
    totals(out, report, summary)
}

fn diagnostic<'a>(item: &'a Item, principle: &'a Principle) -> Group<'a> {
    let finding = &item.finding;
    let tone = match finding.level {
        _ if finding.flagged.resolution == Some(Resolution::Blocked) => Tone::NOTE.with_name("blocked"),
        _ if item.is_fixed() => Tone::NOTE.with_name("fixed"),
        level @ (Level::Ask | Level::Deny) => Tone::ERROR.with_name(level.name()),
        level => Tone::WARNING.with_name(level.name()),
    };
    let mut group = Group::with_title(tone.primary_title(one_line(&principle.title)).id(&principle.id));
    for step in &item.steps {
        group = group.element(Tone::NOTE.with_name("earlier").message(one_line(&words::step(step)).into_owned()));
    }
    let (path, subject) = (finding.flagged.path.as_deref().map(one_line), words::subject(finding));
    let mut notes = Vec::new();
    if let Some(excerpt) = &item.excerpt {
        // A snippet gives its path a line and a column, which are not known for a fragment.
        let (path, label) = match path {
            Some(path) if !item.numbered => (None, Some(format!("{subject} somewhere in {path}"))),
            path => (path, (!subject.is_empty()).then(|| subject.to_owned())),
        };
        let (source, span) = source(excerpt, finding.flagged.matched.as_deref());
        let snippet = Snippet::source(source).line_start(excerpt.start as usize).line_numbering(item.numbered);
        let underline = AnnotationKind::Primary.span(span).label(label);
        group = group.element(snippet.path(path).fold(false).annotation(underline));
    } else if let Some(path) = path {
        group = group.element(Origin::path(path));
        notes.extend((!subject.is_empty()).then(|| format!("the file was {subject}")));
    } else {
        notes.push(subject.to_owned());
    }
    notes.extend(
        finding
            .flagged
            .file
            .as_ref()
            .filter(|file| Some(*file) != finding.flagged.path.as_ref())
            .map(|file| format!("about {file}")),
    );
    notes.extend(finding.flagged.resolution.map(|resolution| words::resolution(resolution).to_owned()));
    if finding.partial {
        notes.push("unconfirmed, because the transcript holds only a part of the text".to_owned());
    }
    if principle.summary != principle.title {
        group = group.element(Tone::HELP.message(one_line(&principle.summary)));
    }
    group = group.elements(notes.iter().map(|note| Tone::NOTE.message(one_line(note).into_owned())));
    group.elements(session_note(&finding.provenance).map(|note| Tone::NOTE.with_name("from").message(note)))
}

/// The excerpt as one text, and the part of it to underline: the match, or else the flagged lines.
fn source(excerpt: &Excerpt, matched: Option<&str>) -> (String, Range<usize>) {
    let (mut source, mut span) = (String::new(), 0..0);
    for (line, number) in excerpt.lines.iter().zip(excerpt.start..) {
        let line = plain(line.trim_start_matches('\u{feff}').trim_end());
        if number == *excerpt.flagged.start() {
            span.start = source.len() + line.len() - line.trim_start().len();
        }
        source.push_str(&line);
        if excerpt.flagged.contains(&number) {
            span.end = source.len();
        }
        source.push('\n');
    }
    let hit = matched.map(plain).and_then(|matched| {
        let start = span.start + source.get(span.clone())?.find(&*matched)?;
        Some(start..start + matched.len())
    });
    (source, hit.unwrap_or(span))
}

fn session_note(provenance: &Provenance) -> Option<String> {
    let Provenance { host, model, time, subagent, .. } = provenance;
    let facts = [
        host.clone(),
        model.clone(),
        subagent.as_ref().map(|id| format!("subagent {id}")),
        time.as_deref().map(minute),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    Some(format!("{} ({})", one_line(&provenance.place()?), one_line(&facts)))
}

/// A time to the minute, on the reader's clock.
fn minute(time: &str) -> String {
    let local =
        |time: jiff::Timestamp| time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %R").to_string();
    time.parse().map_or_else(|_| time.to_owned(), local)
}

fn principle_table(summary: &Summary<'_>) -> Table {
    let columns = match (summary.sessions, summary.fates.unconfirmed) {
        (None, _) => 3,
        (_, 0) => 6,
        _ => 7,
    };
    let mut table = Table::new(&["Principle", "Level", "Fired", "Sessions", "Fixed", "Open", "Unconfirmed"][..columns]);
    for row in &summary.principles {
        let Fates { open, fixed, unconfirmed } = row.fates;
        let numbers =
            [row.fired, row.sessions.unwrap_or(0) as u64, fixed, open, unconfirmed].map(|each| each.to_string());
        table.row([row.principle.clone(), row.level.name().to_owned()].into_iter().chain(numbers));
    }
    table
}

fn session_table(rows: &[SessionRow<'_>]) -> Table {
    let mut table = Table::new(&["Host", "Session", "Started", "Models", "Whole", "Partial", "Unseen", "Findings"]);
    for SessionRow { session, findings, .. } in rows {
        let Counts { whole, partial, unseen, .. } = session.changes;
        table.row([
            session.host.to_owned(),
            session.id.clone(),
            session.time.as_deref().map(minute).unwrap_or_default(),
            session.models.iter().map(String::as_str).collect::<Vec<_>>().join(", "),
            whole.to_string(),
            partial.to_string(),
            unseen.to_string(),
            if findings.is_empty() { "none".to_owned() } else { tally(findings) },
        ]);
    }
    table
}

fn totals(out: &mut dyn Write, report: &Report, summary: &Summary<'_>) -> io::Result<()> {
    let Counts { whole, partial, unseen, skipped } = summary.events;
    let scope = summary.sessions.map_or_else(|| count(whole + partial, "file"), |sessions| count(sessions, "session"));
    let Fates { open, fixed, unconfirmed } = summary.fates;
    if summary.findings == 0 {
        let style = if report.errors.is_empty() { GOOD } else { BOLD };
        writeln!(out, "{style}No findings in {scope}.{style:#}")?;
    } else {
        let fates = nonzero(&[(open, "open"), (fixed, "fixed"), (unconfirmed, "unconfirmed")]);
        let fates = summary.sessions.map(|_| format!(": {fates}")).unwrap_or_default();
        writeln!(out, "{BOLD}{} in {scope}{fates}.{BOLD:#}", count(summary.findings, "finding"))?;
    }
    if let Some(Resolutions { blocked, ignored }) = summary.resolutions {
        let counts = [(blocked, Resolution::Blocked), (ignored, Resolution::Ignored)];
        writeln!(out, "Of those, {}.", nonzero(&counts.map(|(number, each)| (number, words::resolution(each)))))?;
    }
    let mut details = Vec::new();
    if summary.sessions.is_some() {
        details.push(format!("Events: {whole} whole, {partial} partial, {unseen} unseen, {skipped} skipped."));
    } else if skipped > 0 {
        details.push(format!("Skipped as too large or not text: {}.", count(skipped, "file")));
    }
    if summary.ignored > 0 {
        details.push(format!("Ignored by comments: {}.", count(summary.ignored, "finding")));
    }
    details.extend(summary.known.map(|known| format!("Known from the baseline: {}.", count(known, "finding"))));
    for (kind, unknown) in [("record types", summary.unknown_records), ("tools", summary.unknown_tools)] {
        details.extend((!unknown.is_empty()).then(|| format!("Unknown {kind}: {}.", tally(unknown))));
    }
    details.iter().try_for_each(|line| writeln!(out, "{DIM}{}{DIM:#}", one_line(line)))?;
    for (principle, events) in report.errors.iter().filter_map(|error| error.principle.as_ref().zip(error.events)) {
        writeln!(out, "{ERROR}{principle} failed on {}.{ERROR:#}", count(events, "event"))?;
    }
    if !report.errors.is_empty() {
        writeln!(out, "{ERROR}The run is incomplete: {}.{ERROR:#}", count(report.errors.len(), "error"))?;
    }
    Ok(())
}

fn nonzero(counts: &[(u64, &str)]) -> String {
    let words: Vec<_> =
        counts.iter().filter(|(number, _)| *number > 0).map(|(number, word)| format!("{number} {word}")).collect();
    words.join(", ")
}

fn tally(counts: &BTreeMap<String, u64>) -> String {
    counts.iter().map(|(name, number)| format!("{name} ({number})")).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_excerpt_renders_without_controls(
            lines in prop::collection::vec("[a \t\r\u{1b}\u{9b}日🦀\u{301}\u{feff}]{0,200}", 1..5),
            first in 0..4_u32,
            more in 0..3_u32,
            matched in prop::option::of("[a日\u{1b}]{1,2}"),
        ) {
            let last = u32::try_from(lines.len()).unwrap();
            let excerpt = Excerpt { start: 1, lines, flagged: (1 + first).min(last)..=(1 + first + more).min(last) };
            let (source, span) = source(&excerpt, matched.as_deref());
            let snippet = Snippet::source(source).fold(false).annotation(AnnotationKind::Primary.span(span));
            let shown = Renderer::plain().render(&[Group::with_level(Tone::NOTE).element(snippet)]);
            prop_assert!(!shown.contains(|c: char| c.is_control() && c != '\n'));
        }
    }
}
