//! What a front end is told. Serialised, these are the lines of `--format json`.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Answer, Usage};

/// Shows a run to its user.
pub trait Frontend {
    /// Called as each thing happens, so there is no queue to drain at the end.
    fn show(&mut self, event: &Event<'_>);

    /// Asks whether a call may run, perhaps with an observer's `question`, to which "always" is no answer. The future
    /// is dropped if the run is cancelled meanwhile.
    fn ask(&mut self, call: &backseat_tools::Call, question: Option<&str>) -> impl Future<Output = Answer>;
}

/// Something that happened in a run.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum Event<'a> {
    /// The user's message has joined the conversation.
    UserPromptCommitted { text: &'a str },
    /// A turn of the session with this id has begun. In goal mode there may be several.
    TurnStarted { session: &'a str },
    /// The model has stopped, or may not go on.
    TurnEnded { stop_reason: StopReason },
    /// The turn was cancelled, or failed with this error.
    TurnAborted { error: Option<&'a str> },
    /// A piece of the model's answer.
    AssistantText { text: &'a str },
    /// A piece of the model's thinking, which may be the first of a block.
    AssistantThought { text: &'a str, starts_block: bool },
    /// The model has called a tool. The title describes the call to a person.
    ToolCallStarted { id: &'a str, name: &'a str, title: &'a str, arguments: &'a Value },
    /// A call that needed permission got it or not, or a detector refused one.
    PolicyDecision { id: &'a str, name: &'a str, decision: Decision, by: Decider },
    /// The call has passed every check and is running.
    ToolCallProgress { id: &'a str, name: &'a str },
    /// The call has this result, whether it ran or not.
    ToolCallFinished { id: &'a str, name: &'a str, is_error: bool, text: &'a str, metadata: &'a Map<String, Value> },
    /// The model is given advice from these principles: with a call's result, a prompt, or at the end of a turn.
    Advice { id: Option<&'a str>, principles: &'a [String], text: &'a str },
    /// A request is being sent. Attempts count from 1.
    LlmCallStarted { model: &'a str, attempt: u32, purpose: Purpose },
    /// The request has ended.
    LlmCallFinished { model: &'a str, attempt: u32, usage: Option<Usage>, error: Option<&'a str> },
}

/// Why a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum StopReason {
    /// The model had no more to do.
    EndTurn,
    /// The model refused, or a detector blocked the prompt.
    Refusal,
    /// A response hit the limit on output tokens.
    MaxTokens,
    /// The turn's requests are spent.
    MaxTurnRequests,
    /// The user stopped it.
    Cancelled,
}

/// What a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The next step of the turn.
    Turn,
    /// A summary to stand for the older part of the conversation.
    Compaction,
}

/// Whether a call may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// It may.
    Allow,
    /// It may not.
    Deny,
}

/// Who made a [`Decision`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    /// The permission mode.
    Sandbox,
    /// The user, now or with an earlier "always".
    User,
    /// A principle at the level `deny`.
    Detector,
}
