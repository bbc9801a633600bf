//! What the server answers.

use serde_json::Value;

/// The answer to one request.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub thoughts: Vec<String>,
    pub text: String,
    /// Thoughts after the text, which only Anthropic has.
    pub afterthoughts: Vec<String>,
    /// Each tool's name, and its arguments as text.
    pub calls: Vec<(String, String)>,
    pub finish: Finish,
    pub ending: Ending,
    /// Status, type and message. With status 200, the error comes inside the stream.
    pub error: Option<(u16, String, String)>,
    pub retry_after: Option<u32>,
    /// What the usage says beyond a small fixed count.
    pub input_tokens: usize,
}

/// Why the model stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Finish {
    #[default]
    Complete,
    MaxTokens,
    Refusal,
}

/// How the stream goes on after the content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Whole,
    /// As some compatible servers do, which send no `[DONE]`.
    WithoutLastFrame,
    /// The connection closes.
    Cut,
    /// A frame comes that is not JSON.
    Garbled,
    /// Nothing comes until the client hangs up.
    Hang,
}

/// The model answers in words.
pub fn say(text: &str) -> Step {
    Step { text: text.into(), ..Step::default() }
}

/// The model calls a tool.
pub fn call(tool: &str, arguments: &Value) -> Step {
    Step::default().and_call(tool, arguments)
}

/// The provider reports an error.
pub fn fail(status: u16, kind: &str, message: &str) -> Step {
    Step { error: Some((status, kind.into(), message.into())), ..Step::default() }
}

impl Step {
    pub fn and_call(mut self, tool: &str, arguments: &Value) -> Self {
        self.calls.push((tool.into(), arguments.to_string()));
        self
    }

    pub fn thinking(mut self, thought: &str) -> Self {
        self.thoughts.push(thought.into());
        self
    }

    pub fn finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    pub fn retry_after(self, seconds: u32) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }
}
