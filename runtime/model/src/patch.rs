//! Reading the two ways in which agents and hosts write down a change: `apply_patch` bodies and unified diffs.

use crate::{Before, Effect, FileChange, Hunk, Row};

/// Why `apply_patch` would refuse a text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatchError {
    /// It does not lie between the two marks.
    #[error("a patch lies between `*** Begin Patch` and `*** End Patch`")]
    Unmarked,
    /// A line has no meaning where it stands. The number counts from `*** Begin Patch`.
    #[error("line {0} of the patch is neither a file header nor part of a hunk")]
    StrayLine(usize),
}

/// The changes that an `apply_patch` body asks for, in its order. Text around the marks, such as a heredoc, is ignored.
///
/// An added file may replace another, so nothing is said of what was there before.
pub fn parse_apply_patch(text: &str) -> Result<Vec<FileChange>, PatchError> {
    let lines: Vec<&str> = text.lines().collect();
    let begin = lines.iter().position(|line| line.trim() == "*** Begin Patch").ok_or(PatchError::Unmarked)?;
    let end = lines.iter().rposition(|line| line.trim() == "*** End Patch").ok_or(PatchError::Unmarked)?;
    let mut changes: Vec<FileChange> = Vec::new();
    for (at, line) in lines.get(begin + 1..end).ok_or(PatchError::Unmarked)?.iter().enumerate() {
        // Within a hunk, an indented header is a kept line of a file that quotes a patch.
        let in_hunk = matches!(changes.last(), Some(FileChange { effect: Effect::Patch(_), .. }));
        if let Some(change) = file_header(if in_hunk { line.trim_end() } else { line.trim() }) {
            changes.push(change);
        } else if !changes.last_mut().is_some_and(|change| extend(change, line)) && !line.trim().is_empty() {
            return Err(PatchError::StrayLine(at + 2));
        }
    }
    Ok(changes)
}

fn file_header(line: &str) -> Option<FileChange> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(" File: ")?;
    let (before, effect) = match verb {
        "Add" => (Before::Unknown, Effect::Write(String::new())),
        "Delete" => (Before::Present, Effect::Delete),
        "Update" => (Before::Present, Effect::Patch(Vec::new())),
        _ => return None,
    };
    Some(FileChange { path: path.trim().to_owned(), moved_to: None, before, effect })
}

/// Adds a line to the file's section, if it belongs there.
fn extend(change: &mut FileChange, line: &str) -> bool {
    match &mut change.effect {
        Effect::Write(content) => line.strip_prefix('+').map(|text| content.extend([text, "\n"])).is_some(),
        Effect::Patch(hunks) => match line.strip_prefix("*** Move to: ") {
            Some(target) => hunks.is_empty() && change.moved_to.replace(target.trim().to_owned()).is_none(),
            None => extend_hunks(hunks, line),
        },
        _ => false,
    }
}

fn extend_hunks(hunks: &mut Vec<Hunk>, line: &str) -> bool {
    let anchor = line.strip_prefix("@@");
    let is_open = hunks.last().is_some_and(|hunk| !hunk.at_end && (anchor.is_none() || hunk.rows.is_empty()));
    if !is_open {
        if line.is_empty() {
            return true;
        }
        hunks.push(Hunk::default());
    }
    let Some(hunk) = hunks.last_mut() else { return false };
    if let Some(anchor) = anchor {
        let anchor = anchor.strip_prefix(' ').unwrap_or(anchor);
        hunk.anchors.extend((!anchor.trim().is_empty()).then(|| anchor.to_owned()));
    } else if line.trim_end() == "*** End of File" {
        hunk.at_end = true;
    } else {
        let Some(row) = parse_row(line) else { return false };
        hunk.rows.push(row);
    }
    true
}

/// A signed line of a diff. An empty line is a kept one whose space was trimmed away.
pub fn parse_row(line: &str) -> Option<Row> {
    let mut characters = line.chars();
    let row = match characters.next() {
        None | Some(' ') => Row::Kept,
        Some('-') => Row::Removed,
        Some('+') => Row::Added,
        Some(_) => return None,
    };
    Some(row(characters.as_str().to_owned()))
}

/// The hunks of a unified diff of one file. Headers are passed over, and carriage returns stay in the rows.
pub fn parse_unified(diff: &str) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    // The header's counts tell a removed `-- comment` from the next file's `--- name`.
    let (mut old_left, mut new_left) = (0_u32, 0_u32);
    for line in diff.split_terminator('\n') {
        if let Some(((start, old), (_, new))) = hunk_header(line) {
            (old_left, new_left) = (old, new);
            // An empty range is numbered by the line before it.
            hunks.push(Hunk { old_start: Some(start.saturating_add(u32::from(old == 0))), ..Hunk::default() });
        } else if let Some(hunk) = hunks.last_mut() {
            if line.starts_with('\\') {
                hunk.at_end = true;
            } else if let Some(row) = parse_row(line).filter(|_| old_left > 0 || new_left > 0) {
                old_left = old_left.saturating_sub(u32::from(!matches!(row, Row::Added(_))));
                new_left = new_left.saturating_sub(u32::from(!matches!(row, Row::Removed(_))));
                hunk.rows.push(row);
            }
        }
    }
    hunks
}

/// The start and length of both ranges in `@@ -1,2 +3 @@`.
fn hunk_header(line: &str) -> Option<((u32, u32), (u32, u32))> {
    let range = |text: &str| {
        let (start, length) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse().ok()?, length.parse().ok()?))
    };
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    Some((range(old)?, range(new)?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn rows(lines: &[&str]) -> Vec<Row> {
        lines.iter().map(|line| parse_row(line).unwrap()).collect()
    }

    #[test]
    fn a_patch_gives_one_change_per_file_in_order() {
        let patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: b é.txt\n+one\n+\n*** Delete File: a\n\
            *** Update File: c\n*** Move to: d\n@@ class A\n@@   def f\n x\n\n-y\n+z\n@@\n+end\n*** End of File\n\
            *** End Patch\nEOF";
        let hunks = vec![
            Hunk {
                anchors: vec!["class A".into(), "  def f".into()],
                rows: rows(&[" x", " ", "-y", "+z"]),
                ..Hunk::default()
            },
            Hunk { at_end: true, rows: rows(&["+end"]), ..Hunk::default() },
        ];
        let change = |path: &str, before, effect| FileChange { path: path.into(), moved_to: None, before, effect };
        let expected = [
            change("b é.txt", Before::Unknown, Effect::Write("one\n\n".into())),
            change("a", Before::Present, Effect::Delete),
            FileChange { moved_to: Some("d".into()), ..change("c", Before::Present, Effect::Patch(hunks)) },
        ];
        assert_eq!(parse_apply_patch(patch).unwrap(), expected);
        assert_eq!(parse_apply_patch(&patch.replace('\n', "\r\n")).unwrap(), expected);
    }

    #[test]
    fn a_quoted_patch_is_only_text() {
        let patch = "*** Begin Patch\n*** Update File: a\n *** Add File: b\n-x\n *** End Patch\n*** End Patch";
        let hunk = Hunk { rows: rows(&[" *** Add File: b", "-x", " *** End Patch"]), ..Hunk::default() };
        assert_eq!(parse_apply_patch(patch).unwrap()[0].effect, Effect::Patch(vec![hunk]));
    }

    #[test]
    fn what_the_tool_refuses_is_an_error() {
        assert_eq!(parse_apply_patch("*** Begin Patch\n*** Add File: a\n+x"), Err(PatchError::Unmarked));
        assert_eq!(parse_apply_patch("*** End Patch\n*** Begin Patch"), Err(PatchError::Unmarked));
        let unsigned = "*** Begin Patch\n*** Add File: a\nx\n*** End Patch";
        assert_eq!(parse_apply_patch(unsigned), Err(PatchError::StrayLine(3)));
    }

    #[test]
    fn a_unified_diff_keeps_its_numbers_and_odd_rows() {
        let diff =
            "--- a\n+++ a\n@@ -2,0 +3 @@ fn f\n+x\r\n@@ -9 +10 @@\n--- sql\n\\ No newline at end of file\n+y\n--- b\n";
        let expected = [
            Hunk { old_start: Some(3), rows: rows(&["+x\r"]), ..Hunk::default() },
            Hunk { old_start: Some(9), at_end: true, rows: rows(&["--- sql", "+y"]), ..Hunk::default() },
        ];
        assert_eq!(parse_unified(diff), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_hunks_of_a_diff_turn_old_into_new(old in "([-+@ ab]{0,3}\n){0,12}", new in "([-+@ ab]{0,3}\n){0,12}", context in 0..3_usize) {
            let diff = similar::TextDiff::from_lines(&old, &new).unified_diff().context_radius(context).to_string();
            let mut lines: Vec<String> = old.lines().map(str::to_owned).collect();
            for hunk in parse_unified(&diff).into_iter().rev() {
                let start = hunk.old_start.unwrap() as usize - 1;
                let length = hunk.rows.iter().filter(|row| !matches!(row, Row::Added(_))).count();
                lines.splice(start..start + length, hunk.rows.into_iter().filter_map(|row| match row {
                    Row::Kept(text) | Row::Added(text) => Some(text),
                    Row::Removed(_) => None,
                }));
            }
            prop_assert_eq!(lines, new.lines().collect::<Vec<_>>());
        }
    }
}
