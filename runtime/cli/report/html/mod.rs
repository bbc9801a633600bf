//! `--format html`: one page that needs nothing else.
//!
//! The page holds its data as JSON, and its script builds the document from text nodes. So nothing from a transcript
//! or a principle is ever parsed as markup, and the page's policy forbids every request besides.

mod advice;

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::summary::{SessionRow, Summary};
use super::{Error, Item, Report};
use crate::output::write_json;

#[derive(Serialize)]
struct Data<'a, Items> {
    version: &'static str,
    summary: &'a Summary<'a>,
    errors: &'a [Error],
    sessions: Option<&'a [SessionRow<'a>]>,
    principles: Vec<Value>,
    items: Items,
}

pub(super) fn write(out: &mut dyn Write, report: &Report, summary: &Summary<'_>) -> io::Result<()> {
    let principles = summary.principles.iter().map(|row| &report.principles[&row.principle]).map(|principle| {
        let advice = advice::nodes(&principle.advice);
        json!({ "id": principle.id, "title": principle.title, "summary": principle.summary, "advice": advice })
    });
    let data = Data {
        version: env!("CARGO_PKG_VERSION"),
        summary,
        errors: &report.errors,
        sessions: summary.session_rows.as_deref(),
        principles: principles.collect(),
        items: report.items.list(|item: Item| json!({ "subject": item.subject(), "item": item })),
    };
    write!(out, include_str!("page.html"), style = include_str!("page.css"))?;
    write!(out, r#"<script id="data" type="application/json">"#)?;
    write_json(&mut InScript(out), &data)?;
    writeln!(out, "</script>\n<script type=\"module\">\n{}</script>", include_str!("page.js"))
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
