//! Text from outside, made fit for a terminal.

use std::borrow::Cow;

/// Whether a terminal would act on the character, or let it reorder or break the text around it.
pub(super) fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with a visible symbol for each control character other than a newline or a tab.
pub fn plain(text: &str) -> Cow<'_, str> {
    replace(text, |c| is_unsafe(c) && c != '\n' && c != '\t')
}

/// The text with a visible symbol for every control character, so it cannot start a line of its own.
pub fn one_line(text: &str) -> Cow<'_, str> {
    replace(text, is_unsafe)
}

fn replace(text: &str, unwanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&unwanted) {
        return text.into();
    }
    // Unicode's control pictures, such as ␛, stand at U+2400 in the order of the ASCII controls.
    let picture = |c: char| char::from_u32(0x2400 + u32::from(c)).filter(|_| c < ' ').unwrap_or('\u{fffd}');
    text.chars().map(|c| if unwanted(c) { picture(c) } else { c }).collect()
}

/// A number with its noun, which takes an `s` in the plural.
pub fn count<N: std::fmt::Display + Copy + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    let ending = if number == N::from(1) { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible() {
        assert_eq!(plain("a\u{1b}[2J\r\n\tb\u{9b}\u{202e}"), "a␛[2J␍\n\tb��");
        assert_eq!(one_line("a\nb"), "a␊b");
    }
}
