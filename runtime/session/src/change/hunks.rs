//! Hunks, placed by their numbers or found by their context.

use backseat_model::{Hunk, Row, diff};

use super::{BOM, Mismatch};

/// A line without what is no part of its content: a `\r` and a byte order mark.
pub(crate) fn bare(line: &str) -> &str {
    let line = line.strip_prefix(BOM).unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}

/// A line without the space around it either. Indenting a line anew does not make it another.
pub(crate) fn gist(line: &str) -> &str {
    bare(line).trim()
}

/// The lines that a hunk expects.
pub(crate) fn old_side(rows: &[Row]) -> impl Iterator<Item = &str> {
    rows.iter().filter_map(|row| if let Row::Kept(line) | Row::Removed(line) = row { Some(&**line) } else { None })
}

/// The lines that a hunk leaves.
pub(crate) fn new_side(rows: &[Row]) -> impl Iterator<Item = &str> {
    rows.iter().filter_map(|row| if let Row::Kept(line) | Row::Added(line) = row { Some(&**line) } else { None })
}

/// `text` after `hunks`. Kept lines stay as the file has them, and like `apply_patch` it ends in a newline.
pub(crate) fn patch(text: &str, hunks: &[Hunk]) -> Result<String, Mismatch> {
    if hunks.is_empty() {
        return Ok(text.to_owned());
    }
    let body = text.strip_prefix(BOM).unwrap_or(text);
    let lines: Vec<&str> = diff::lines(body).collect();
    let crlf = lines.iter().filter(|line| line.ends_with('\r')).count() * 2 > lines.len();

    let mut placed = Vec::with_capacity(hunks.len());
    let mut from = 0;
    for hunk in hunks {
        let (at, rows) = place(&lines, hunk, from).ok_or(Mismatch::NotFound)?;
        let len = old_side(rows).count();
        // Lines added at the end do not use up the file: later hunks may still lie above them.
        if len > 0 {
            from = at + len;
        }
        placed.push((at, rows));
    }
    placed.sort_by_key(|(at, _)| *at);

    let mut result = String::with_capacity(text.len() + 256);
    result.push_str(&text[..text.len() - body.len()]);
    let mut push = |line: &str, ending: &str| result.extend([line, ending]);
    let mut next = 0;
    for (at, rows) in placed {
        lines.get(next..at).ok_or(Mismatch::NotFound)?.iter().for_each(|line| push(line, "\n"));
        next = at;
        for row in rows {
            match row {
                Row::Kept(_) => push(lines[next], "\n"),
                Row::Added(line) if crlf => push(bare(line), "\r\n"),
                Row::Added(line) => push(line.strip_prefix(BOM).filter(|_| body != text).unwrap_or(line), "\n"),
                Row::Removed(_) => {}
            }
            next += usize::from(!matches!(row, Row::Added(_)));
        }
    }
    lines[next..].iter().for_each(|line| push(line, "\n"));
    Ok(result)
}

/// The index of the hunk's first line, and the rows that apply there.
fn place<'a>(lines: &[&str], hunk: &'a Hunk, mut from: usize) -> Option<(usize, &'a [Row])> {
    let old: Vec<&str> = old_side(&hunk.rows).collect();
    if let Some(start) = hunk.old_start {
        let at = (start as usize).saturating_sub(1);
        let fits = lines.get(at..at + old.len())?.iter().zip(&old).all(|(a, b)| gist(a) == gist(b));
        return fits.then_some((at, &hunk.rows));
    }
    for anchor in &hunk.anchors {
        from = seek(lines, &[anchor], from, false)? + 1;
    }
    if old.is_empty() {
        return Some((lines.len(), &hunk.rows));
    }
    if let Some(at) = seek(lines, &old, from, hunk.at_end) {
        return Some((at, &hunk.rows));
    }
    // A last empty row may stand for the file's final newline.
    let (last, rows) = hunk.rows.split_last()?;
    matches!(last, Row::Kept(line) | Row::Removed(line) if line.is_empty())
        .then(|| Some((seek(lines, &old[..old.len() - 1], from, hunk.at_end)?, rows)))?
}

/// The first place of `wanted` at or after `from`. Like `apply_patch`, it takes a looser match only if there is no
/// stricter one.
fn seek(lines: &[&str], wanted: &[&str], from: usize, at_end: bool) -> Option<usize> {
    const LIKENESSES: [fn(&str, &str) -> bool; 4] = [
        |a, b| a == b,
        |a, b| a.trim_end() == b.trim_end(),
        |a, b| a.trim() == b.trim(),
        |a, b| a.trim().chars().map(ascii_punctuation).eq(b.trim().chars().map(ascii_punctuation)),
    ];
    let last = lines.len().checked_sub(wanted.len())?;
    let first = if at_end { last.max(from) } else { from };
    LIKENESSES.iter().find_map(|alike| {
        (first..=last).find(|&at| lines[at..].iter().zip(wanted).all(|(line, want)| alike(bare(line), bare(want))))
    })
}

fn ascii_punctuation(c: char) -> char {
    match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hunk(rows: &str) -> Hunk {
        Hunk { rows: rows.split('|').filter_map(backseat_model::patch::parse_row).collect(), ..Hunk::default() }
    }

    #[test]
    fn hunks_are_found_in_order_and_after_their_anchors() {
        assert_eq!(patch("x\nb\nx\n", &[hunk(" b"), hunk("-x|+y")]).unwrap(), "x\nb\ny\n");
        assert_eq!(patch("x\nb\nx\n", &[Hunk { anchors: vec!["b".into()], ..hunk("-x|+y") }]).unwrap(), "x\nb\ny\n");
        assert_eq!(patch("x\nb\nx\n", &[Hunk { at_end: true, ..hunk("-x|+y") }]).unwrap(), "x\nb\ny\n");
        assert_eq!(patch("x\n", &[hunk("-z")]), Err(Mismatch::NotFound));
    }

    #[test]
    fn an_exact_match_beats_an_earlier_loose_one() {
        assert_eq!(patch("  x\nx\n", &[hunk("-x|+y")]).unwrap(), "  x\ny\n");
        assert_eq!(patch("\ta – b\nx\n", &[hunk(" a - b|-x")]).unwrap(), "\ta – b\n");
    }

    #[test]
    fn the_file_keeps_its_line_endings_and_mark() {
        assert_eq!(patch("\u{feff}a\r\nb\r\n", &[hunk("-a|+x| b")]).unwrap(), "\u{feff}x\r\nb\r\n");
    }

    #[test]
    fn lines_without_context_go_to_the_end() {
        assert_eq!(patch("a\nb", &[hunk("+c"), hunk("-a")]).unwrap(), "b\nc\n");
        assert_eq!(patch("a\n", &[hunk("-a|+b| ")]).unwrap(), "b\n");
    }

    #[test]
    fn a_numbered_hunk_fits_only_at_its_number() {
        let at = |line, rows| [Hunk { old_start: Some(line), ..hunk(rows) }];
        assert_eq!(patch("x\nx\n", &at(2, "-x|+y")).unwrap(), "x\ny\n");
        assert_eq!(patch("a\nb\n", &at(2, "+y")).unwrap(), "a\ny\nb\n");
        assert_eq!(patch("x\nb\n", &at(2, "-x")), Err(Mismatch::NotFound));
        assert_eq!(patch("x\n", &at(u32::MAX, "+x")), Err(Mismatch::NotFound));
    }
}
