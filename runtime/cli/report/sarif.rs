//! `--format sarif`: SARIF 2.1.0.

use std::io::{self, Write};

use backseat_detect::Principle;
use backseat_model::{Level, path};
use backseat_session::judge::Rules;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use super::repository::Root;
use super::summary::Summary;
use super::{Item, Report, full_advice, words};
use crate::output::json_line;

const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<Results> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<Results>; 1],
}

#[derive(Serialize)]
struct Run<Results> {
    tool: Value,
    invocations: [Value; 1],
    results: Results,
}

pub(super) fn write(out: &mut dyn Write, report: &Report, _: &Summary<'_>) -> io::Result<()> {
    let principles = report.rules.board().principles();
    let rules: Vec<_> = principles.iter().map(|each| rule(each, &report.rules)).collect();
    let errors: Vec<_> =
        report.errors.iter().map(|error| json!({ "level": "error", "message": message(&error.message) })).collect();
    let root = Root::find();
    let run = Run {
        tool: json!({ "driver": { "name": "backseat", "version": env!("CARGO_PKG_VERSION"), "rules": rules } }),
        invocations: [json!({ "executionSuccessful": errors.is_empty(), "toolExecutionNotifications": errors })],
        results: report.items.list(|item| result(&item, report.principle(&item), &root)),
    };
    json_line(out, &Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] })
}

fn rule(principle: &Principle, rules: &Rules) -> Value {
    let advice = full_advice(principle, rules);
    json!({
        "id": principle.id,
        "shortDescription": { "text": principle.title },
        "fullDescription": { "text": principle.summary },
        "help": { "text": advice, "markdown": advice },
        "defaultConfiguration": { "level": severity(rules.level(&principle.id)) },
    })
}

fn result(item: &Item, principle: &Principle, root: &Root) -> Value {
    let (finding, provenance) = (&item.finding, &item.finding.provenance);
    let title = &principle.title;
    let mut lines = vec![words::description(finding).map_or_else(|| title.clone(), |more| format!("{title} ({more})"))];
    lines.extend(words::earlier_steps(item));
    let in_file = root.path(item).map(|path| location(path, item.region()));
    let record = provenance.record.and_then(|record| u32::try_from(record).ok()).map(|line| (line, line));
    let in_transcript = provenance.transcript.as_ref().map(|transcript| location(transcript, record));
    let mut locations = in_file.into_iter().chain(in_transcript);
    json!({
        "ruleId": finding.principle,
        "level": if item.is_fixed() { "note" } else { severity(finding.level) },
        "message": message(&lines.join("\n")),
        "locations": Vec::from_iter(locations.next()),
        "relatedLocations": locations.collect::<Vec<_>>(),
        "partialFingerprints": { "backseat/v1": finding.id },
        "properties": finding,
    })
}

fn severity(level: Level) -> &'static str {
    if level >= Level::Ask { "error" } else { "warning" }
}

/// In a message, `[text](target)` is a link and `{0}` a placeholder, so quoted code must not look like either.
fn message(text: &str) -> Value {
    let is_placeholder = |rest: &str| {
        rest.split_once('}')
            .is_some_and(|(index, _)| !index.is_empty() && index.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let mut text = text.to_owned();
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    if text.split('{').skip(1).any(is_placeholder) {
        text = text.replace('{', "{{").replace('}', "}}");
    }
    json!({ "text": text })
}

fn location(file: &str, lines: Option<(u32, u32)>) -> Value {
    let file = file.replace('\\', "/");
    let uri = if path::is_absolute(&file) {
        format!("file:///{}", utf8_percent_encode(file.trim_start_matches('/'), NOT_IN_PATHS))
    } else {
        utf8_percent_encode(&file, NOT_IN_PATHS).to_string()
    };
    let mut physical = json!({ "artifactLocation": { "uri": uri } });
    if let Some((first, last)) = lines {
        physical["region"] = json!({ "startLine": first, "endLine": last });
    }
    json!({ "physicalLocation": physical })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_become_uris() {
        let uri = |path| location(path, None)["physicalLocation"]["artifactLocation"]["uri"].take();
        assert_eq!(uri("a b/ü#1:x.ts"), "a%20b/%C3%BC%231%3Ax.ts");
        assert_eq!(uri("/h/s.jsonl"), "file:///h/s.jsonl");
    }

    #[test]
    fn quoted_code_is_neither_link_nor_placeholder() {
        assert_eq!(message("f([a], {b})")["text"], "f([a], {b})");
        assert_eq!(message("[a](b) {0}")["text"], r"\[a\](b) {{0}}");
    }
}
