//! Search and replace that forgives the ways in which a model misquotes a file.
//!
//! Matching sees the file without its byte order mark and with LF line ends. Replacements are spliced into the
//! original, so every byte outside them survives, even where line ends are mixed.

mod ladder;

use std::fmt;
use std::ops::Range;

use ladder::{Hit, Rung};

const BOM: char = '\u{feff}';

/// A successful edit.
#[derive(Debug)]
pub(crate) struct Edited {
    pub content: String,
    pub count: usize,
    pub strategy: Strategy,
    /// Where the first replacement stands in `content`.
    pub first: Range<usize>,
}

/// Why no edit was made.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Miss {
    Empty,
    Same,
    Absent,
    Ambiguous { count: usize, strategy: Strategy },
    TooLarge,
}

/// How the old text was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strategy {
    rung: Rung,
    unescaped: bool,
}

impl Strategy {
    pub(crate) fn is_exact(self) -> bool {
        self.rung == Rung::Exact && !self.unescaped
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.rung.name(), if self.unescaped { " after unescaping" } else { "" })
    }
}

/// Replaces `old` with `new`, once or everywhere, giving at most `cap` bytes.
pub(crate) fn apply(original: &str, old: &str, new: &str, all: bool, cap: usize) -> Result<Edited, Miss> {
    let text = plain(original);
    for unescaped in [false, true] {
        let [old, new] = [old, new].map(|given| if unescaped { plain(&unescape(given)) } else { plain(given) });
        if old.is_empty() {
            return Err(Miss::Empty);
        } else if old == new && !unescaped {
            return Err(Miss::Same);
        }
        let Some((rung, hits)) = ladder::climb(&text, &old) else { continue };
        let (count, strategy) = (hits.len(), Strategy { rung, unescaped });
        if count > 1 && !all {
            return Err(Miss::Ambiguous { count, strategy });
        }
        let (content, first) = splice(original, &hits, |hit| hit.replacement(&text, &old, &new, cap), cap)?;
        return Ok(Edited { content, count, strategy, first });
    }
    Err(Miss::Absent)
}

fn plain(text: &str) -> String {
    text.strip_prefix(BOM).unwrap_or(text).replace("\r\n", "\n")
}

/// Undoes one level of JSON-style escaping, which some models apply twice.
fn unescape(text: &str) -> String {
    [(r"\n", "\n"), (r"\t", "\t"), (r"\r", "\r"), (r#"\""#, "\""), (r"\'", "'")]
        .iter()
        .fold(text.to_owned(), |text, (escape, meaning)| text.replace(escape, meaning))
}

fn splice(
    original: &str,
    hits: &[Hit],
    replacement: impl Fn(&Hit) -> Option<String>,
    cap: usize,
) -> Result<(String, Range<usize>), Miss> {
    let bom = if original.starts_with(BOM) { BOM.len_utf8() } else { 0 };
    // Where each CRLF's line feed stands in the plain text.
    let crlfs: Vec<usize> = original.match_indices("\r\n").enumerate().map(|(n, (at, _))| at - bom - n).collect();
    let locate = |offset: usize| bom + offset + crlfs.partition_point(|&at| at < offset);
    let mostly_crlf = crlfs.len() * 2 > original.matches('\n').count();
    let (mut content, mut first, mut copied) = (String::new(), None, 0);
    for hit in hits {
        content.push_str(&original[copied..locate(hit.range.start)]);
        let (start, new) = (content.len(), replacement(hit).ok_or(Miss::TooLarge)?);
        content.push_str(&if mostly_crlf { new.replace('\n', "\r\n") } else { new });
        first.get_or_insert(start..content.len());
        copied = locate(hit.range.end);
        if content.len() > cap {
            return Err(Miss::TooLarge);
        }
    }
    content.push_str(&original[copied..]);
    if content.len() > cap { Err(Miss::TooLarge) } else { Ok((content, first.unwrap_or_default())) }
}

#[cfg(test)]
mod tests;
