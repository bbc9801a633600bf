//! Recovers the true indentation of the diffs that hosts record for display.
//!
//! Some turn leading tabs into spaces, and some cut off the indentation that all rows share. The lines that we know
//! already, and the texts that the agent asked to replace, tell which of these happened.

use std::collections::HashMap;

use backseat_model::{Hunk, Replacement, Row};

use crate::change::bare;
use crate::content::GAP;

/// The hunks with their rows as in the file. A kept row whose indentation cannot be told becomes a gap.
pub(super) fn restore(hints: &[Hunk], replacements: &[Replacement], known: &[&str]) -> Vec<Hunk> {
    let indents = Indents::infer(hints, replacements, known);
    let hunk = |hint: &Hunk| {
        let row = |(row, line): (&Row, Option<&str>)| match (row, line) {
            (Row::Kept(_), Some(line)) => Row::Kept(line.to_owned()),
            (Row::Removed(_), Some(line)) => Row::Removed(line.to_owned()),
            (Row::Kept(text), None) => Row::Kept(indents.restore(text).unwrap_or_else(|| GAP.to_owned())),
            (Row::Removed(text), None) => Row::Removed(indents.restore(text).unwrap_or_else(|| text.clone())),
            (Row::Added(text), _) => Row::Added(indents.restore(text).unwrap_or_else(|| text.clone())),
        };
        Hunk { rows: beside(hint, known).map(row).collect(), anchors: Vec::new(), ..*hint }
    };
    hints.iter().map(hunk).collect()
}

/// Each row, with the line that it stands for if that is known.
fn beside<'a>(hint: &'a Hunk, known: &'a [&'a str]) -> impl Iterator<Item = (&'a Row, Option<&'a str>)> {
    let mut lines = known.iter().copied().skip(hint.old_start.unwrap_or(1).saturating_sub(1) as usize);
    hint.rows.iter().map(move |row| {
        (row, if matches!(row, Row::Added(_)) { None } else { lines.next().filter(|line| *line != GAP) })
    })
}

/// A line's indentation and the rest.
fn split(line: &str) -> (&str, &str) {
    line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len())
}

struct Indents<'a> {
    /// The true indentation for one that a row shows.
    pairs: HashMap<&'a str, &'a str>,
    /// Whether each tab became two spaces.
    tabs: bool,
    /// What was cut from every row, if rows were otherwise left alone.
    cut: Option<&'a str>,
}

impl<'a> Indents<'a> {
    fn infer(hints: &'a [Hunk], replacements: &'a [Replacement], known: &'a [&'a str]) -> Self {
        let old = asked_lines(replacements.iter().map(|each| &*each.old));
        let new = asked_lines(replacements.iter().map(|each| &*each.new));
        let mut pairs = Vec::new();
        for (row, line) in hints.iter().flat_map(|hint| beside(hint, known)) {
            let (shown, rest) = split(bare(row.text()));
            let asked = match row {
                Row::Kept(_) => None,
                Row::Removed(_) => old.get(rest).copied().flatten(),
                Row::Added(_) => new.get(rest).copied().flatten(),
            };
            // The first line of a replacement may begin anywhere in its indentation.
            let asked = asked.filter(|(indent, first)| !first || (!indent.is_empty() && indent.ends_with(shown)));
            let indent = line.map(|line| split(bare(line)).0).or(asked.map(|(indent, _)| indent));
            pairs.extend(indent.filter(|_| !rest.is_empty()).map(|indent| (shown, indent)));
        }
        let asked = replacements.iter().flat_map(|each| each.old.lines().chain(each.new.lines()));
        let has_tabs = known.iter().copied().chain(asked).any(|line| line.starts_with('\t'));
        let shows_tabs = hints.iter().flat_map(|hint| &hint.rows).any(|row| row.text().starts_with('\t'));
        let cut = pairs.iter().find_map(|(shown, indent)| indent.strip_suffix(shown).filter(|_| !indent.is_empty()));
        let tabs = has_tabs && !shows_tabs && cut.is_none_or(str::is_empty);
        Self { pairs: pairs.into_iter().rev().collect(), tabs, cut }
    }

    fn restore(&self, row: &str) -> Option<String> {
        let (shown, rest) = split(row);
        let indent = match self.pairs.get(shown) {
            _ if bare(row).is_empty() => String::new(),
            Some(indent) => (*indent).to_owned(),
            None if self.tabs => shown.replace("  ", "\t"),
            None => [self.cut?, shown].concat(),
        };
        Some(indent + rest)
    }
}

/// For the rest of each line, its indentation and whether it is a text's first line. None where lines disagree.
fn asked_lines<'a>(texts: impl Iterator<Item = &'a str>) -> HashMap<&'a str, Option<(&'a str, bool)>> {
    let mut lines = HashMap::new();
    for (at, line) in texts.flat_map(|text| text.lines().enumerate()) {
        let (indent, rest) = split(line);
        let entry = lines.entry(rest).or_insert(Some((indent, at == 0)));
        *entry = entry.filter(|(other, _)| *other == indent);
    }
    lines
}
