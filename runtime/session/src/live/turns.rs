//! The beginning and the end of a turn, and the agent's words between.

use backseat_journal as journal;
use backseat_model::history::Speaker;
use backseat_model::{Action, Level};
use xxhash_rust::xxh3::xxh3_64;

use super::advice::{OPENING, Occasion};
use super::judging::{Due, Judged};
use super::memory::Remarks;
use super::session::Work;
use super::{LiveCall, Reply, Session, insist, quote};

impl Session {
    /// A turn begins with this message. The reply also has the advice on how the last one ended.
    pub fn prompt(&mut self, cwd: &str, text: &str, from: Speaker) -> Reply {
        let mut work = self.work(cwd);
        if text.trim_start().starts_with(OPENING) {
            return self.reply(work, None);
        }
        let judged = self.judge_words(cwd, Action::Prompt { text: text.to_owned(), from }, &mut work);
        let said = self.advise(judged, Vec::new(), Some(Due::NEXT_PROMPT), &mut work);
        self.reply(work, said)
    }

    /// The agent tells the user something, and goes on.
    pub fn say(&mut self, cwd: &str, text: &str) -> Reply {
        let mut work = self.work(cwd);
        self.judge_words(cwd, Action::Say { text: text.to_owned() }, &mut work);
        self.reply(work, None)
    }

    /// The turn is about to end with this message. A reply with text holds it open, which never happens `again` in the
    /// same turn. Advice that does not hold it waits for the next prompt, and the user gets a notice.
    pub fn stop(&mut self, cwd: &str, text: &str, again: bool) -> Reply {
        let (mut work, thread) = (self.work(cwd), self.thread_key);
        self.track(false, &mut work, |tracker| tracker.end_turn(thread));
        let mut later = self.judge_words(cwd, Action::Stop { text: text.to_owned() }, &mut work);
        self.catch_up(cwd, None, &mut later, &mut work);
        self.count_waiting(&mut work);
        let is_news = !later.found.is_empty() || !later.notices.is_empty();

        let mut notes = Vec::new();
        let said = self.remember(is_news, true, &mut work.report, |session, memory| {
            if let Some(occurrence) = session.options.occurrence.filter(|_| is_news) {
                let mut sections = later.remarks().sections;
                memory.drop_echoes(occurrence, &mut sections);
                later.split_off(|_, _| sections.is_empty());
            }
            let holding = later.split_off(|_, flag| flag.level >= Level::Insist && !again);
            if !later.found.is_empty() || !later.notices.is_empty() {
                // A subagent gets no further prompt, and its parent passes its words on.
                let main = memory.threads.entry(xxh3_64(b"")).or_default();
                let (mut remarks, _) = main.release(Due::NEXT_PROMPT.key);
                remarks.extend(later.remarks());
                main.hold_back(Due::NEXT_PROMPT.key, remarks, Vec::new());
                notes.extend(later.notes(journal::Action::Advised));
            }

            let own = memory.threads.entry(thread).or_default();
            own.concerns.retain(|concern| !memory.insisted.contains(&concern.id) || concern.can_be_fixed());
            let may_hold = |id| !again && !memory.insisted.contains(&id);
            let review = insist::review(&mut own.concerns, may_hold, &mut session.judge);
            memory.insisted.extend(review.held);
            notes.extend(review.notes.into_iter().chain(holding.notes(journal::Action::Held)));
            let mut remarks = holding.remarks();
            remarks.extend(Remarks { sections: review.sections, notices: Vec::new() });
            session.render(Occasion::Hold, &remarks, &mut own.told)
        });
        work.notes.extend(notes);
        Reply { notice: notice(&later), ..self.reply(work, said) }
    }

    fn judge_words(&mut self, cwd: &str, action: Action, work: &mut Work) -> Judged {
        let call = LiveCall { id: None, cwd, actions: &[action] };
        let mut events = self.events(&call, &mut work.report);
        events.text(&call.actions[0]);
        let events = events.finish();
        let past = self.keep(&call, &events, work);
        self.judge_all(events, &past, work)
    }
}

/// One line that tells the user of findings on the end of a turn.
fn notice(judged: &Judged) -> Option<String> {
    let mut told = Vec::new();
    let mut parts = Vec::new();
    for flag in judged.flags() {
        if !told.contains(&&flag.principle.id) {
            told.push(&flag.principle.id);
            let words = flag.finding.matched.as_deref().map(|words| format!(": \"{words}\"")).unwrap_or_default();
            parts.push(quote::plain(&format!("{} ({}){words}", flag.principle.title, flag.principle.id)));
        }
    }
    (!parts.is_empty()).then(|| format!("Backseat: {}. The agent is told with your next prompt.", parts.join("; ")))
}
