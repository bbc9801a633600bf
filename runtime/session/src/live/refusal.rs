//! Stopping a call before it runs, at the levels `ask` and `deny`.

use std::sync::Arc;

use backseat_journal as journal;
use backseat_model::history::Outcome;
use backseat_model::{Action, Files, Level};
use backseat_shell::Script;

use super::advice::Occasion;
use super::history::Past;
use super::insist::Concern;
use super::judging::Judged;
use super::session::Work;
use super::{LiveCall, Reply, Session, quote};
use crate::judge::Rules;

impl Session {
    /// The findings at `ask` and `deny` on the changes and reads that a call is about to make.
    pub(super) fn judge_plan(&mut self, call: &LiveCall<'_>, past: &mut Option<Past>, work: &mut Work) -> Judged {
        let stops_reads = self.judge.rules().stop_reads();
        let mut events = self.events(call, &mut work.report).only_for(Rules::denying);
        for action in call.actions {
            match action {
                Action::Read { path, .. } => events.read(path, None),
                Action::Command { command } if stops_reads => {
                    Script::parse(command, call.cwd).reads.iter().for_each(|read| events.read(&read.path, None));
                }
                _ => {}
            }
        }
        let reads = events.take();
        let planned: Arc<dyn Files> = Arc::new(events.plan(call.changes()));
        let changes = events.by_hand().finish();
        if reads.is_empty() && changes.is_empty() {
            return Judged::default();
        }
        let past = past.get_or_insert_with(|| self.keep(&LiveCall { actions: &[], ..*call }, &[], work));
        // Principles of the older SDKs were written for reads that have happened.
        let mut judged = self.judge_with(
            |rule| rule.level >= Level::Ask && rule.principle.knows_session(),
            reads,
            &planned,
            past,
            work,
        );
        let past = self.foresee(past, call, &changes, work);
        let of_changes = self.judge_with(|rule| rule.level >= Level::Ask, changes, &planned, &past, work);
        judged.found.extend(of_changes.found);
        judged.notices.extend(of_changes.notices);
        judged
    }

    /// Refuses a call for these findings.
    pub(super) fn refuse(&mut self, call: &LiveCall<'_>, mut judged: Judged, mut work: Work) -> Reply {
        let is_denied = judged.flags().any(|flag| flag.level == Level::Deny);
        judged.split_off(|_, flag| is_denied && flag.level < Level::Deny);
        let occasion = if is_denied { Occasion::Denial } else { Occasion::Permission };
        let remarks = judged.remarks();
        let said = self.remember(true, true, &mut work.report, |session, memory| {
            session.render(occasion, &remarks, &mut memory.threads.entry(session.thread_key).or_default().told)
        });
        work.notes.extend(judged.notes(journal::Action::Denied));

        let reason = said.as_ref().map(|said| said.text.clone()).unwrap_or_default();
        let ended = |asked: &Action| Action::Ended {
            asked: Box::new(asked.clone()),
            outcome: Outcome::Refused,
            reason: reason.clone(),
        };
        let actions: Vec<_> = call.actions.iter().map(ended).collect();
        self.keep(&LiveCall { actions: &actions, ..*call }, &[], &mut work);
        Reply { denied: true, ..self.reply(work, said) }
    }
}

/// What to ask the user about a call with these findings, and what to remember until it has run.
pub(super) fn question(judged: &Judged) -> (String, Vec<Concern>) {
    let mut parts = Vec::new();
    for flag in judged.flags() {
        let part = quote::plain(&format!("{} ({})", flag.principle.summary, flag.principle.id));
        parts.extend(Some(part).filter(|part| !parts.contains(part)));
    }
    let concerns = judged.found.iter().flat_map(|found| Concern::all(&found.event, &found.flags)).collect();
    (format!("Backseat: {}", parts.join(" ")), concerns)
}
