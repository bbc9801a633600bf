//! Finding a name in prose, however it is cased or hyphenated.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

/// JavaScript's `\s`, as a class of the `regex` crate.
const SPACES: &str = r"[[\s--\x85]\x{feff}]+";

/// Whether JavaScript counts the character as whitespace.
pub(crate) fn is_js_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

fn is_joiner(c: char) -> bool {
    matches!(c, '_' | '-' | '.')
}

/// The text in one case, without joiners or spaces. A mention survives this, so it cheaply rules most names out.
pub(super) fn squeeze(text: &str) -> String {
    let kept = text.chars().filter(|&c| !is_joiner(c) && !is_js_space(c));
    if text.is_ascii() {
        return kept.map(|c| c.to_ascii_uppercase()).collect();
    }
    kept.flat_map(char::to_lowercase).flat_map(char::to_uppercase).collect()
}

/// Whether a name cannot start or end next to this character.
fn binds(c: char) -> bool {
    static LETTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{L}").expect("the pattern is valid"));
    let is_letter = || c.is_ascii() || LETTER.is_match(c.encode_utf8(&mut [0; 4]));
    matches!(c, '_' | '$' | '-') || c.is_numeric() || (c.is_alphabetic() && is_letter())
}

/// The leftmost mention of `name` in `text`, of which `squeezed` is the [`squeeze`].
pub(super) fn find<'a>(text: &'a str, squeezed: &str, name: &str) -> Option<&'a str> {
    if !squeezed.contains(&squeeze(name)) {
        return None;
    }
    let piece = |c: char| if c == ' ' { SPACES.to_owned() } else { regex::escape(c.encode_utf8(&mut [0; 4])) };
    let pieces: Vec<_> = name.to_lowercase().chars().filter(|&c| !is_joiner(c)).map(piece).collect();
    if pieces.is_empty() {
        return None;
    }
    let pattern = RegexBuilder::new(&pieces.join("[-_.]?")).case_insensitive(true).build().ok()?;
    let mut from = 0;
    loop {
        let hit = pattern.find_at(text, from)?;
        let (before, after) = (text[..hit.start()].chars().next_back(), text[hit.end()..].chars().next());
        if !before.is_some_and(|c| c == '.' || binds(c)) && !after.is_some_and(binds) {
            return Some(hit.as_str());
        }
        from = text.ceil_char_boundary(hit.start() + 1);
    }
}
