//! What an agent says around the calls of one reply, and whether its turn ends with them.

use backseat_model::Action;

use super::tools::Tool;
use crate::transcript::Log;

/// A reply whose calls are to be logged next.
pub(crate) struct Reply {
    /// Its calls, without the one that hands in the work.
    pub tools: Vec<Tool>,
    /// The final message, if the turn ends here.
    last_words: Option<String>,
}

impl Reply {
    /// Logs the reply's text, unless that is the final message. `is_last` tells that no reply follows in this turn.
    pub fn begin(key: &str, text: String, mut tools: Vec<Tool>, is_last: bool, log: &mut Log) -> Self {
        let finish = tools.iter().position(Tool::is_finish).map(|at| tools.remove(at));
        let ends_turn = is_last && (tools.is_empty() || finish.is_some() || tools.iter().any(Tool::submits));
        let report = finish.and_then(|finish| finish.report()).filter(|_| ends_turn);
        if ends_turn && report.is_none() {
            return Self { tools, last_words: Some(text) };
        }
        log.say(log.stamp(&format!("{key}:said"), None), text);
        Self { tools, last_words: report }
    }

    /// Logs the end of the turn, if this is it.
    pub fn end(self, key: &str, log: &mut Log) {
        if let Some(text) = self.last_words {
            log.push(&format!("{key}:stop"), Action::Stop { text });
        }
    }
}
