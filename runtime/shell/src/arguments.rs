//! A program's options and operands.

use super::word::{ANYTHING, Word};

/// A program's arguments.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a>(pub &'a [Word]);

impl<'a> Arguments<'a> {
    pub fn options(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().take_while(|word| word.text != "--").filter(|word| word.is_option()).map(|word| &*word.text)
    }

    /// The words that are no options, nor the value of one of the `valued` options.
    pub fn operands(self, valued: &[&str]) -> Vec<&'a Word> {
        let mut operands = Vec::new();
        let mut words = self.0.iter();
        while let Some(word) = words.next() {
            if word.text == "--" {
                operands.extend(words.by_ref());
            } else if valued.contains(&&*word.text) {
                words.next();
            } else if !word.is_option() {
                operands.push(word);
            }
        }
        operands
    }

    /// Whether one of the `short` letters or `long` options is given, with a value or not.
    pub fn has(self, short: &str, long: &[&str]) -> bool {
        self.options().any(|option| match option.strip_prefix("--") {
            Some(name) => long.contains(&name.split('=').next().unwrap_or(name)),
            None => option[1..].chars().take_while(char::is_ascii_alphanumeric).any(|c| short.contains(c)),
        })
    }

    /// Whether every option is among the `short` letters and `long` options.
    pub fn only(self, short: &str, long: &[&str]) -> bool {
        self.options().all(|option| match option.strip_prefix("--") {
            Some(name) => long.contains(&name),
            None => option[1..].chars().all(|c| short.contains(c)),
        })
    }

    /// Whether no word could turn out to be an option that we do not see.
    pub fn hide_no_option(self) -> bool {
        self.0.iter().all(|word| word.fixed || !word.text.starts_with(ANYTHING))
    }

    /// Their values, if all are fixed.
    pub fn values(self) -> Option<Vec<&'a str>> {
        self.0.iter().map(Word::value).collect()
    }
}
