//! Recovering a file's lines from what a read tool showed the model.

use backseat_model::Excerpt;

/// An excerpt from lines that are joined by newlines, as a host gets them by splitting a file at each newline.
pub(crate) fn excerpt(start: u32, mut text: String, reaches_end: bool) -> Excerpt {
    if !reaches_end {
        text.push('\n');
    }
    Excerpt { start: start.max(1), text, reaches_end }
}

/// The first number and the joined lines of a listing in which `split` separates each line's number from its text.
///
/// The listing ends at the first line that does not carry the next number.
pub(crate) fn unnumber<'a>(
    listing: &'a str,
    split: impl Fn(&'a str) -> Option<(&'a str, &'a str)>,
) -> Option<(u32, Vec<&'a str>)> {
    let mut rows = listing.split('\n').map_while(|row| {
        let (number, text) = split(row)?;
        Some((number.trim_start().parse::<u32>().ok()?, text))
    });
    let (start, first) = rows.next()?;
    let rest = rows.zip(u64::from(start) + 1..).take_while(|((number, _), next)| u64::from(*number) == *next);
    Some((start, std::iter::once(first).chain(rest.map(|((_, text), _)| text)).collect()))
}

/// The excerpt up to the first line that the host shortened. Such a line is not what the file holds.
pub(crate) fn before_shortened(mut excerpt: Excerpt, is_shortened: impl Fn(&str) -> bool) -> Option<Excerpt> {
    let whole = excerpt.text.split_inclusive('\n').take_while(|line| !is_shortened(line.trim_end_matches('\n')));
    let length = whole.map(str::len).sum();
    if length < excerpt.text.len() {
        excerpt.text.truncate(length);
        excerpt.reaches_end = false;
    }
    (excerpt.reaches_end || !excerpt.text.is_empty()).then_some(excerpt)
}

/// The whole number that follows `label` in a host's note.
pub(crate) fn number_after<T: std::str::FromStr>(note: &str, label: &str) -> Option<T> {
    let rest = note.split_once(label)?.1;
    let sign = usize::from(rest.starts_with('-'));
    let end = rest[sign..].find(|each: char| !each.is_ascii_digit()).map_or(rest.len(), |end| sign + end);
    rest[..end].parse().ok()
}
