//! Keeps provider keys out of what is shown, sent or saved.

use std::fmt;

use serde_json::Value;

/// What stands in a key's place.
const MASK: &str = "[key removed]";

/// Removes known keys from text.
#[derive(Clone, Default)]
pub struct Redactor {
    keys: Vec<String>,
}

impl Redactor {
    /// Leaves out placeholders such as `none` or `ollama`, which local servers take and which occur in ordinary text.
    pub fn new<'a>(keys: impl IntoIterator<Item = &'a str>) -> Self {
        let is_word = |key: &str| key.len() < 20 && key.bytes().all(|byte| byte.is_ascii_alphabetic());
        let mut keys: Vec<_> =
            keys.into_iter().filter(|key| key.len() >= 8 && !is_word(key)).map(String::from).collect();
        // One key may hold another.
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        Self { keys }
    }

    pub(crate) fn text(&self, text: &mut String) {
        for key in &self.keys {
            if text.contains(key) {
                *text = text.replace(key, MASK);
            }
        }
    }

    pub(crate) fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.json(field)),
            _ => {}
        }
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Redactor").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_go_and_placeholders_stay() {
        let mut value = json!({ "a": ["use sk-12345678-long or sk-12345678", "none of the backseat"] });
        Redactor::new(["sk-12345678", "sk-12345678-long", "none", "backseat"]).json(&mut value);
        assert_eq!(value, json!({ "a": ["use [key removed] or [key removed]", "none of the backseat"] }));
    }
}
