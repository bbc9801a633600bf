//! Puts the detectors into the agent's loop.

use backseat_agent::{Advice, FileChange, Observer, Review};
use backseat_model::{Before, blocklist};
use backseat_session::live::Reply;
use backseat_tools::{Effect, Intent};
use serde_json::Value;

use crate::workbench::Watcher;

pub struct Detectors(pub Watcher);

impl Observer for Detectors {
    fn prompt(&mut self, text: &str) -> Result<Option<Advice>, Advice> {
        verdict(self.0.prompt(text))
    }

    fn say(&mut self, text: &str) {
        self.0.say(text);
    }

    fn before(&mut self, intent: &Intent) -> Result<Option<String>, Advice> {
        let mut reply = self.0.before(intent);
        let question = reply.question.take();
        verdict(reply).map(|_| question)
    }

    fn after(&mut self, effect: &Effect) -> Review {
        review(self.0.after(effect))
    }

    fn not_done(&mut self, tool: &str, arguments: &Value, reason: &str) -> Review {
        review(self.0.not_done(tool, arguments, reason))
    }

    fn stop(&mut self, message: &str, must_end: bool) -> Option<Advice> {
        let reply = self.0.stop(message, must_end);
        if let Some(notice) = &reply.notice {
            tracing::warn!("{notice}");
        }
        advice(reply)
    }

    fn reset(&mut self) {
        self.0.reset();
    }
}

fn review(mut reply: Reply) -> Review {
    let changes = std::mem::take(&mut reply.changes).into_iter().filter_map(saved).collect();
    Review { advice: advice(reply), changes }
}

fn advice(reply: Reply) -> Option<Advice> {
    Some(Advice { text: reply.text?, principles: reply.principles })
}

fn verdict(reply: Reply) -> Result<Option<Advice>, Advice> {
    if reply.denied { Err(advice(reply).unwrap_or_default()) } else { Ok(advice(reply)) }
}

/// A command's change as the session saves it. The content of a secret-shaped path is never saved.
fn saved(change: backseat_model::FileChange) -> Option<FileChange> {
    let is_secret =
        [Some(&change.path), change.moved_to.as_ref()].into_iter().flatten().any(|path| blocklist::is_secret(path));
    let after = match change.effect {
        _ if is_secret => return None,
        backseat_model::Effect::Write(content) => Some(content),
        backseat_model::Effect::Delete => None,
        _ => return None,
    };
    let created = change.before == Before::Absent;
    let before = if let Before::Content(content) = change.before { Some(content) } else { None };
    Some(FileChange { path: change.path, moved_to: change.moved_to, created, before, after })
}
