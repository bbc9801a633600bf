//! Replays an edit or a patch on a file that may be known only in part.

use backseat_model::{Hunk, MAX_FILE_BYTES, Replacement, diff};

use super::hints;
use crate::change::{self, gist, new_side, old_side};
use crate::content::{Content, GAP};

/// What a change did.
pub(super) enum Edited {
    /// Its place is known. The file `before` includes what the change itself revealed.
    Placed { before: Content, after: Content },
    /// Somewhere in the file `old` became `new`, and `after` is what is still known.
    Fragment { old: String, new: String, after: Content },
    /// The file is too large for detectors, or not text.
    Skipped,
}

/// Replays `replacements`. The host's `hints` place them, and show whether the file was still as we knew it, unless
/// `known` is `recorded` with this very edit.
pub(super) fn edit(known: &Content, recorded: bool, replacements: &[Replacement], hints: &[Hunk]) -> Edited {
    if replacements.iter().any(|each| each.old.contains('\0') || each.new.contains('\0')) || !are_text(hints) {
        return Edited::Skipped;
    }
    let numbered = !hints.is_empty() && hints.iter().all(|hint| hint.old_start.is_some());
    if !numbered && replacements.is_empty() {
        return patch(known, hints);
    }
    let fits = numbered && known.allows(&old_runs(hints), |a, b| a.trim() == b.trim());
    let unknown = Content::UNKNOWN;
    let hinted = (fits || (numbered && !recorded))
        .then(|| edit_with_hints(if fits { known } else { &unknown }, replacements, hints));
    hinted.flatten().unwrap_or_else(|| edit_alone(known, replacements))
}

fn edit_with_hints(known: &Content, replacements: &[Replacement], hints: &[Hunk]) -> Option<Edited> {
    let replaced = |before: &Content| replace(before, replacements).filter(|after| shows(before, after, hints));
    if let Some(after) = known.is_whole().then(|| replaced(known)).flatten() {
        return Some(Edited::Placed { before: known.clone(), after });
    }
    let hunks = hints::restore(hints, replacements, &known.lines());
    let before = known.filled(&old_runs(&hunks), hunks.iter().any(|hunk| hunk.at_end));
    // A host may match more loosely than we do, or take a line's newline along with its text. Its diff has the result.
    let after = replaced(&before).or_else(|| {
        let mut text = change::patch(before.raw(), &hunks).ok()?;
        if !before.is_open() && !before.raw().is_empty() && !before.raw().ends_with('\n') {
            text.truncate(text.strip_suffix('\n').map_or(text.len(), |text| text.trim_end_matches('\r').len()));
        }
        before.changed(text)
    })?;
    Some(Edited::Placed { before, after })
}

fn edit_alone(known: &Content, replacements: &[Replacement]) -> Edited {
    // Occurrences among the unknown lines would move the known ones.
    let moves = |each: &Replacement| each.all && each.old.matches('\n').count() != each.new.matches('\n').count();
    let placeable = known.is_whole() || !replacements.iter().any(moves);
    if let Some(after) = placeable.then(|| replace(known, replacements)).flatten() {
        return Edited::Placed { before: known.clone(), after };
    }
    if let [Replacement { old, new, .. }] = replacements
        && old.is_empty()
    {
        let filled = |after| Edited::Placed { before: Content::EMPTY, after };
        return Content::whole(new.clone()).map_or(Edited::Skipped, filled);
    }
    let (mut old, mut new) = (String::new(), String::new());
    for each in replacements {
        if let Ok(again) = change::replace(&new, each) {
            new = again;
        } else {
            old += &diff::join(diff::lines(&each.old));
            new += &diff::join(diff::lines(&each.new));
        }
    }
    let lies_below = !known.is_whole() && replacements.iter().all(|each| change::replace(known.raw(), each).is_err());
    let margin = replacements.iter().map(|each| diff::lines(&each.old).count()).max().unwrap_or(0);
    Edited::Fragment { old, new, after: if lies_below { known.head(margin) } else { Content::UNKNOWN } }
}

/// Replays hunks whose rows are exact.
pub(super) fn patch(known: &Content, hunks: &[Hunk]) -> Edited {
    if !are_text(hunks) {
        return Edited::Skipped;
    }
    let before = if hunks.iter().all(|hunk| hunk.old_start.is_some()) {
        let runs = old_runs(hunks);
        let base = if known.allows(&runs, |a, b| a == b) { known } else { &Content::UNKNOWN };
        Some(base.filled(&runs, hunks.iter().any(|hunk| hunk.at_end)))
    } else {
        let needs_end = hunks.iter().any(|hunk| hunk.at_end || old_side(&hunk.rows).next().is_none());
        (!needs_end || !known.is_open()).then(|| known.clone())
    };
    let placed = before.and_then(|before| {
        let after = before.changed(change::patch(before.raw(), hunks).ok()?)?;
        Some(Edited::Placed { before, after })
    });
    placed.unwrap_or_else(|| {
        let old = diff::join(hunks.iter().flat_map(|hunk| old_side(&hunk.rows)));
        let new = diff::join(hunks.iter().flat_map(|hunk| new_side(&hunk.rows)));
        Edited::Fragment { old, new, after: Content::UNKNOWN }
    })
}

/// The file before it was overwritten with `after`, from the host's diff of the two.
pub(super) fn undo(known: &Content, after: &Content, hints: &[Hunk]) -> Content {
    if known.is_whole() && known.allows(&old_runs(hints), |a, b| a.trim() == b.trim()) && shows(known, after, hints) {
        return known.clone();
    }
    let text = change::patch(after.raw(), &hints::restore(&change::reverse(hints), &[], &after.lines()));
    text.ok().and_then(Content::whole).unwrap_or(Content::UNKNOWN)
}

fn replace(known: &Content, replacements: &[Replacement]) -> Option<Content> {
    let (first, rest) = replacements.split_first()?;
    if first.old.is_empty() && !known.is_whole() {
        return None;
    }
    let text = change::replace(known.raw(), first).ok()?;
    known.changed(rest.iter().try_fold(text, |text, each| change::replace(&text, each)).ok()?)
}

/// Whether the change from `before` to `after` is the one that the hints show.
fn shows(before: &Content, after: &Content, hints: &[Hunk]) -> bool {
    let lines = after.lines();
    let all_there = hints.iter().zip(new_indices(hints)).all(|(hint, at)| {
        let mut rows = new_side(&hint.rows).zip(at..);
        rows.all(|(row, at)| lines.get(at).is_some_and(|line| *line == GAP || gist(line) == gist(row)))
    });
    let old_rows = hints.iter().flat_map(|hint| old_side(&hint.rows)).count();
    let new_rows = hints.iter().flat_map(|hint| new_side(&hint.rows)).count();
    all_there && before.lines().len() + new_rows == lines.len() + old_rows
}

/// The index that each hunk starts at in the new file.
fn new_indices(hunks: &[Hunk]) -> impl Iterator<Item = usize> {
    hunks.iter().scan((0, 0), |(old_rows, new_rows), hunk| {
        let at = (index(hunk) + *new_rows).saturating_sub(*old_rows);
        *old_rows += old_side(&hunk.rows).count();
        *new_rows += new_side(&hunk.rows).count();
        Some(at)
    })
}

fn index(hunk: &Hunk) -> usize {
    hunk.old_start.unwrap_or(1).saturating_sub(1) as usize
}

fn old_runs(hunks: &[Hunk]) -> Vec<(usize, Vec<&str>)> {
    hunks.iter().map(|hunk| (index(hunk), old_side(&hunk.rows).collect())).collect()
}

/// Whether the hunks can be of a file that detectors may see.
fn are_text(hunks: &[Hunk]) -> bool {
    let has_nul = |hunk: &Hunk| old_side(&hunk.rows).chain(new_side(&hunk.rows)).any(|row| row.contains('\0'));
    hunks.iter().all(|hunk| index(hunk) <= MAX_FILE_BYTES && !has_nul(hunk))
}
