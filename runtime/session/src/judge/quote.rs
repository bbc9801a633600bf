//! What is shown of the text that a finding points at.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Flag;
use super::secret::Secrets;
use super::view::{Spot, View};
use crate::secret::MASK;

/// The most characters that are shown of one line.
const LINE_CHARS: usize = 300;
/// The neighbours shown on each side.
const CONTEXT_LINES: u32 = 2;
/// The most lines that are shown of a range.
const FLAGGED_LINES: u32 = 6;

/// Consecutive lines around a finding, each cut to a readable length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The number of the first line.
    pub start: u32,
    /// The lines, without their endings.
    pub lines: Vec<String>,
    /// The numbers of those that the finding is about.
    pub flagged: RangeInclusive<u32>,
}

/// The lines to show for a spot: its own, and the known ones beside it.
pub(super) fn window(view: &View<'_>, Spot { side, first, last }: Spot) -> RangeInclusive<u32> {
    let is_there = |line: &u32| view.line(side, *line).is_some() && view.is_known(side, *line);
    let last = last.min(first + FLAGGED_LINES - 1);
    let start = (first.saturating_sub(CONTEXT_LINES)..first).rev().take_while(is_there).last().unwrap_or(first);
    start..=(last + 1..=last + CONTEXT_LINES).take_while(is_there).last().unwrap_or(last)
}

/// Gives a flag its text and excerpt, and masks what is secret in it.
pub(super) fn quote(flag: &mut Flag, view: &View<'_>, spot: Option<Spot>, secrets: &Secrets) {
    if let Some(spot) = spot {
        let line = |line| Some(view.line(spot.side, line).unwrap_or_default()).filter(|text| !secrets.covers(text));
        let (window, matched) = (window(view, spot), flag.finding.matched.as_deref());
        let shown = |number| line(number).map_or_else(|| MASK.to_owned(), |text| clip(text, matched));
        let text = line(spot.first)
            .map_or_else(|| MASK.to_owned(), |text| clip(text.trim_start_matches('\u{feff}').trim(), None));
        flag.text = Some(text).filter(|text| !text.is_empty());
        flag.excerpt = Some(Excerpt {
            start: *window.start(),
            flagged: spot.first..=spot.last.min(*window.end()),
            lines: window.map(shown).collect(),
        });
    }
    let is_masked = |part: &str| {
        let lines =
            spot.into_iter().flat_map(|spot| (spot.first..=spot.last).filter_map(move |at| view.line(spot.side, at)));
        secrets.covers(part) || lines.filter(|line| line.contains(part)).any(|line| secrets.covers(line))
    };
    for part in [&mut flag.finding.matched, &mut flag.finding.file].into_iter().flatten() {
        if is_masked(part) {
            MASK.clone_into(part);
        }
    }
}

/// The start of a line or, if the match lies beyond that, the part around the match.
pub(super) fn clip(line: &str, matched: Option<&str>) -> String {
    let end_from = |start: usize| line[start..].char_indices().nth(LINE_CHARS).map_or(line.len(), |(at, _)| start + at);
    let hit = matched.and_then(|matched| line.find(matched).filter(|at| at + matched.len() > end_from(0)));
    let start = hit.map_or(0, |at| line.floor_char_boundary(at.saturating_sub(LINE_CHARS / 8)));
    let end = end_from(start);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0), &line[start..end], dots(end < line.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_its_match_in_sight() {
        let line = format!("{}needle{}", "é".repeat(1000), "ü".repeat(1000));
        assert_eq!(clip(&line, None), format!("{}…", "é".repeat(300)));
        let around = clip(&line, Some("needle"));
        assert!(around.starts_with("…é") && around.contains("needle") && around.ends_with("ü…"), "{around}");
        assert_eq!(clip("short", Some("absent")), "short");
    }
}
