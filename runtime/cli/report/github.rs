//! `--format github`: workflow commands that GitHub Actions shows as annotations.

use std::io::{self, Write};

use backseat_model::Level;

use super::repository::Root;
use super::summary::Summary;
use super::{Report, words};
use crate::output::plain;

pub(super) fn write(out: &mut dyn Write, report: &Report, _: &Summary<'_>) -> io::Result<()> {
    let root = Root::find();
    report.items.each(|item| {
        let (finding, principle) = (&item.finding, report.principle(&item));
        let kind = match finding.level {
            _ if item.is_fixed() => "notice",
            Level::Ask | Level::Deny => "error",
            _ => "warning",
        };
        write!(out, "::{kind} ")?;
        if let Some(path) = root.path(&item) {
            write!(out, "file={},", property(path))?;
        }
        if let Some((first, last)) = item.region() {
            write!(out, "line={first},endLine={last},")?;
        }
        let title = property(&format!("{} ({})", principle.title, principle.id));
        let mut message = vec![principle.summary.clone()];
        message.extend(words::earlier_steps(&item));
        message.extend(words::description(finding));
        message.extend(finding.provenance.place());
        writeln!(out, "title={title}::{}", data(&message.join("\n")))
    })?;
    report.errors.iter().try_for_each(|error| writeln!(out, "::error title=Backseat::{}", data(&error.message)))
}

/// Keeps text on one line, where it cannot start a command of its own.
fn data(text: &str) -> String {
    plain(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_a_property_or_a_command() {
        assert_eq!(data("50%0A\r\n::stop-commands::x\u{1b}"), "50%250A%0D%0A::stop-commands::x␛");
        assert_eq!(property("a,line=1::b"), "a%2Cline=1%3A%3Ab");
    }
}
