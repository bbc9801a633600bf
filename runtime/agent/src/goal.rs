//! What goal mode adds to a run.

use backseat_tools::Tool;
use serde_json::json;

pub(crate) const TOOL: &str = "goal_done";

pub(crate) const BRIEFING: &str = "The user's latest request is a goal, and nobody is there to answer questions. \
    Work until the goal is met, check that it is, and then call goal_done. Do not call it before that.";

pub(crate) const REMINDER: &str = "You have not called goal_done yet. If the goal is met, call it now. \
    If not, go on working towards it.";

pub(crate) const ACKNOWLEDGEMENT: &str = "The goal is marked as done. End your turn with a short report.";

pub(crate) fn tool() -> Tool {
    let summary = json!({ "type": "string", "description": "What was done" });
    let schema = json!({ "type": "object", "properties": { "summary": summary } });
    let mut tool = Tool::new(TOOL, "Declare that the goal is met.", schema);
    tool.snippet = "declare that the goal is met".into();
    tool
}
