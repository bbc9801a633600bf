//! The `key="value"` words of a fence or a marker.

use std::collections::BTreeMap;

/// Attributes by key. There are no escapes, and the last of a key wins.
#[derive(Debug, Default)]
pub(crate) struct Attributes {
    /// A bare key has no value.
    values: BTreeMap<String, Option<String>>,
    /// The key whose quote is never closed. That only matters once the fence turns out to be a block.
    unclosed: Option<String>,
}

impl Attributes {
    pub(crate) fn parse(text: &str) -> Self {
        let (mut attributes, mut rest) = (Self::default(), text.trim());
        while !rest.is_empty() {
            let (key, after) = split_before(rest, |c| c == '=' || c.is_whitespace());
            let (value, after) = if let Some(quoted) = after.strip_prefix("=\"") {
                let (value, after) = quoted.split_once('"').unwrap_or_else(|| {
                    attributes.unclosed = Some(key.to_owned());
                    (quoted, "")
                });
                (Some(value), after)
            } else if let Some(plain) = after.strip_prefix('=') {
                let (value, after) = split_before(plain, char::is_whitespace);
                (Some(value), after)
            } else {
                (None, after)
            };
            attributes.values.insert(key.to_owned(), value.map(str::to_owned));
            rest = after.trim_start();
        }
        attributes
    }

    pub(crate) fn check_quotes(&self) -> Result<(), String> {
        self.unclosed.as_ref().map_or(Ok(()), |key| Err(format!("the quote after `{key}=` is never closed")))
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(|value| value.as_deref().unwrap_or("true"))
    }

    pub(crate) fn flag(&self, key: &str) -> Result<bool, String> {
        let value = self.text(key).unwrap_or("false");
        value.parse().map_err(|_| format!("`{key}` must be true or false, not {value:?}"))
    }

    pub(crate) fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.text(key).unwrap_or_default().split(',').map(str::trim).filter(|item| !item.is_empty())
    }

    pub(crate) fn unknown(&self, known: &[&str]) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str).filter(|key| !known.contains(key))
    }
}

/// Splits before the first character that ends a word, or else at the end.
pub(crate) fn split_before(text: &str, ends: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(ends).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_quoted_plain_and_bare_values() {
        let attributes = Attributes::parse(r#" a=0 a="x \ y=&amp;" b=c=d e  f="" g=false h=no = "#);
        assert_eq!(["a", "b", "e", "f"].map(|key| attributes.text(key).unwrap()), [r"x \ y=&amp;", "c=d", "true", ""]);
        assert_eq!(
            ["e", "g", "absent", "h"].map(|key| attributes.flag(key).ok()),
            [Some(true), Some(false), Some(false), None]
        );
    }
}
