//! `--format html`: one page that needs nothing else.
//!
//! The page holds its data as JSON, and its script builds the document from text nodes. So nothing from a transcript
//! or a principle is ever parsed as markup, and the page's policy forbids every request besides.

mod advice;
mod data;
mod journal;

use std::io::{self, Write};

use serde::Serialize;

use self::data::{Card, Data, PageSession, Source};
pub use self::journal::write_journal_page;
use super::Report;
use super::summary::Summary;
use crate::output::write_json;

const STYLE: [&str; 4] = [
    include_str!("style/base.css"),
    include_str!("style/charts.css"),
    include_str!("style/tables.css"),
    include_str!("style/findings.css"),
];

/// The script's modules, each after those that it imports. The page gets them as one module without their `import`
/// lines, so an import must fit one line and rename nothing, and no two modules may have a top-level name in common.
const SCRIPT: [&str; 15] = [
    include_str!("script/data.js"),
    include_str!("script/words.js"),
    include_str!("script/dom.js"),
    include_str!("script/view.js"),
    include_str!("script/select.js"),
    include_str!("script/filters.js"),
    include_str!("script/totals.js"),
    include_str!("script/bars.js"),
    include_str!("script/periods.js"),
    include_str!("script/timeline.js"),
    include_str!("script/sessions.js"),
    include_str!("script/card.js"),
    include_str!("script/list.js"),
    include_str!("script/coverage.js"),
    include_str!("script/main.js"),
];

pub(super) fn write(out: &mut dyn Write, report: &Report, summary: &Summary<'_>) -> io::Result<()> {
    let has_fired = |id: &str| summary.principles.iter().any(|row| row.principle == id);
    let data = Data {
        version: env!("CARGO_PKG_VERSION"),
        source: if summary.sessions.is_some() { Source::Sessions } else { Source::Files },
        summary: Some(summary),
        errors: report.errors.iter().map(|error| error.message.as_str()).collect(),
        sessions: report.survey.rows.iter().flatten().map(PageSession::from).collect(),
        principles: data::principles(&report.rules, has_fired),
        items: report.items.list(Card::from),
    };
    write_page(out, &data)
}

fn write_page(out: &mut dyn Write, data: &Data<'_, impl Serialize>) -> io::Result<()> {
    write!(out, include_str!("page.html"), style = STYLE.concat())?;
    write!(out, r#"<script id="data" type="application/json">"#)?;
    write_json(&mut InScript(out), data)?;
    writeln!(out, "</script>\n<script type=\"module\">")?;
    for line in SCRIPT.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import ")) {
        writeln!(out, "{line}")?;
    }
    writeln!(out, "</script>")
}

/// JSON inside a `script` element. A `<` can only be in a string there, where it could start `</script` or `<!--`.
struct InScript<'a>(&'a mut dyn Write);

impl Write for InScript<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for (at, part) in bytes.split(|&byte| byte == b'<').enumerate() {
            if at > 0 {
                self.0.write_all(br"\u003c")?;
            }
            self.0.write_all(part)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
