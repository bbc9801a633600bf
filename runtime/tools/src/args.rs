//! A call's JSON arguments, read with messages that a model can act on.

use serde_json::{Value, json};

use crate::CallError;
use crate::call::refuse;

/// The type of an argument.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Text,
    Count,
    Flag,
    Texts,
}

impl Kind {
    pub(crate) fn schema(self) -> Value {
        match self {
            Self::Text => json!({"type": "string"}),
            Self::Count => json!({"type": "integer"}),
            Self::Flag => json!({"type": "boolean"}),
            Self::Texts => json!({"type": "array", "items": {"type": "string"}}),
        }
    }
}

/// An object of arguments. `null` counts as absent, since some models spell every unused argument that way.
#[derive(Clone, Copy)]
pub(crate) struct Args<'a>(&'a Value);

impl<'a> Args<'a> {
    pub(crate) fn new(value: &'a Value) -> Result<Self, CallError> {
        if !value.is_object() && !value.is_null() {
            refuse!("the arguments must be a JSON object");
        }
        Ok(Self(value))
    }

    fn get<T>(self, name: &str, expected: &str, read: fn(&'a Value) -> Option<T>) -> Result<Option<T>, CallError> {
        let given = self.0.get(name).filter(|value| !value.is_null());
        given.map(|value| read(value).ok_or_else(|| CallError(format!("{name} must be {expected}")))).transpose()
    }

    /// A required string, which may be empty.
    pub(crate) fn text(self, name: &str) -> Result<&'a str, CallError> {
        self.get(name, "a string", Value::as_str)?.ok_or_else(|| missing(name))
    }

    /// A required string that is not empty.
    pub(crate) fn filled(self, name: &str) -> Result<&'a str, CallError> {
        self.optional(name)?.ok_or_else(|| missing(name))
    }

    /// A string, unless it is absent or empty.
    pub(crate) fn optional(self, name: &str) -> Result<Option<&'a str>, CallError> {
        Ok(self.get(name, "a string", Value::as_str)?.filter(|text| !text.is_empty()))
    }

    pub(crate) fn texts(self, name: &str) -> Result<Vec<String>, CallError> {
        let read = |value: &Value| value.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect();
        self.get(name, "an array of strings", read)?.ok_or_else(|| missing(name))
    }

    pub(crate) fn flag(self, name: &str) -> Result<bool, CallError> {
        Ok(self.get(name, "true or false", Value::as_bool)?.unwrap_or(false))
    }

    /// A number, unless it is absent or zero.
    pub(crate) fn count(self, name: &str) -> Result<Option<usize>, CallError> {
        let read = |value: &Value| value.as_u64()?.try_into().ok();
        Ok(self.get(name, "a whole number, not negative", read)?.filter(|&count| count > 0))
    }

    /// A size, which can only lower the cap.
    pub(crate) fn capped(self, name: &str, cap: usize) -> Result<usize, CallError> {
        Ok(self.count(name)?.map_or(cap, |count| count.min(cap)))
    }
}

fn missing(name: &str) -> CallError {
    CallError(format!("{name} is required"))
}
