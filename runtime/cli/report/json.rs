//! `--format json` and `--format jsonl`.

use std::io::{self, Write};

use serde::Serialize;

use super::summary::{SessionRow, Summary};
use super::{Error, Report};
use crate::output::json_line;

#[derive(Serialize)]
struct Document<'a, Findings> {
    findings: Findings,
    #[serde(skip_serializing_if = "Option::is_none")]
    sessions: Option<&'a [SessionRow<'a>]>,
    summary: &'a Summary<'a>,
    errors: &'a [Error],
}

pub(super) fn write(out: &mut dyn Write, report: &Report, summary: &Summary<'_>) -> io::Result<()> {
    let findings = report.items.list(|item| item.finding);
    json_line(out, &Document { findings, sessions: summary.session_rows.as_deref(), summary, errors: &report.errors })
}

pub(super) fn write_lines(out: &mut dyn Write, report: &Report, summary: &Summary<'_>) -> io::Result<()> {
    match &summary.session_rows {
        Some(rows) => rows.iter().try_for_each(|row| json_line(out, row)),
        None => report.items.each(|item| json_line(out, &item.finding)),
    }
}
