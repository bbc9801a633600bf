//! How a tool describes itself.

use serde_json::{Value, json};

use crate::args::Kind;

/// What a model is told of a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tool {
    /// The name that it is called by.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Value,
    /// Its line in the system prompt. Empty for none.
    pub snippet: String,
    /// Advice on its use, for the system prompt.
    pub guidelines: Vec<String>,
    /// Whether it can change anything.
    pub needs_permission: bool,
}

impl Tool {
    /// Describes a tool of your own, to list beside the nine.
    pub fn new(name: impl Into<String>, description: impl Into<String>, schema: Value) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            schema,
            snippet: String::new(),
            guidelines: Vec::new(),
            needs_permission: false,
        }
    }

    pub(crate) fn built_in(name: &str, snippet: &str, description: impl Into<String>) -> Self {
        let schema = json!({"type": "object", "properties": {}, "required": []});
        Self { snippet: snippet.to_owned(), ..Self::new(name, description, schema) }
    }

    pub(crate) fn optional(mut self, name: &str, kind: Kind, description: &str) -> Self {
        self.schema["properties"][name] = kind.schema();
        self.schema["properties"][name]["description"] = description.into();
        self
    }

    pub(crate) fn required(mut self, name: &str, kind: Kind, description: &str) -> Self {
        if let Some(required) = self.schema["required"].as_array_mut() {
            required.push(name.into());
        }
        self.optional(name, kind, description)
    }

    pub(crate) fn guideline(mut self, guideline: &str) -> Self {
        self.guidelines.push(guideline.to_owned());
        self
    }

    pub(crate) fn gated(self) -> Self {
        Self { needs_permission: true, ..self }
    }
}
