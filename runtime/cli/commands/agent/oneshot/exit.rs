//! What an outcome means to a script, and to the person who reads its log.

use backseat_agent::{RunEnd, StopReason};

use crate::commands::agent::signals::CANCELLED;

/// The arms stand in their order of priority.
pub fn code(outcome: &RunEnd) -> u8 {
    match outcome.end {
        Err(_) => 1,
        Ok(StopReason::Refusal) => 3,
        Ok(StopReason::MaxTokens) => 2,
        Ok(StopReason::MaxTurnRequests) => 7,
        Ok(StopReason::Cancelled) => CANCELLED,
        Ok(StopReason::EndTurn) if outcome.denied => 4,
        Ok(StopReason::EndTurn) if outcome.goal_unmet => 6,
        Ok(StopReason::EndTurn) => 0,
    }
}

/// Logs why the run fell short, if it did. Denials were logged as they happened.
pub fn explain(outcome: &RunEnd, max_requests: u32) {
    match &outcome.end {
        Err(error) => tracing::error!("{error}"),
        Ok(StopReason::Refusal) => tracing::warn!("the request was refused"),
        Ok(StopReason::MaxTokens) => tracing::warn!("the response hit the model's limit on output tokens"),
        Ok(StopReason::MaxTurnRequests) => {
            tracing::warn!(
                "stopped at the request cap of {max_requests}; raise --max-requests, or go on with --resume"
            );
        }
        Ok(StopReason::Cancelled) => tracing::warn!("cancelled"),
        Ok(StopReason::EndTurn) => {}
    }
    if outcome.goal_unmet {
        tracing::warn!("the goal is not met: the model did not call goal_done");
    }
}
