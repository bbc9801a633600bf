//! A session's tool calls, before and after they run.

use std::sync::Arc;
use std::thread;

use backseat_journal as journal;
use backseat_model::history::Outcome;
use backseat_model::{Action, Before, Event, EventKind, FileChange, Level, ShellResult, path};
use backseat_shell::Script;
use xxhash_rust::xxh3::xxh3_64;

use super::judging::{Due, Judged};
use super::memory::Remarks;
use super::scan::{Batch, CallKey, can_write};
use super::session::Work;
use super::{ChangeDetail, LiveCall, Reply, Report, Session, Skip, refusal};

/// No further batch of waiting changes is begun once this share of a call's time, in percent, has passed.
const CATCHING_UP_SHARE: u32 = 80;

impl Session {
    /// A call is about to run. The reply may deny it, or put it to the user.
    pub fn before(&mut self, call: &LiveCall<'_>) -> Reply {
        let (mut work, key) = (self.work(call.cwd), self.key(call));
        // A read or a change is a step only once it has ended.
        let is_request = |action: &&Action| !matches!(action, Action::Read { .. } | Action::Change(_));
        let requests: Vec<_> = call.actions.iter().filter(is_request).cloned().collect();
        let mut events = self.events(call, &mut work.report);
        for action in &requests {
            events.text(action);
        }
        let events = events.finish();
        if let Some(event) = events.first() {
            self.judge.warm_up(event);
        }
        // A refusal must not wait for a scan, which can take long. Otherwise the scan runs beside the detectors.
        let watch = self.watch(call, &work);
        let is_early = !self.may_stop(call, &events);
        let (mut past, mut judged) = beside(watch.as_ref().filter(|_| is_early), &mut work, |work| {
            let past =
                (!requests.is_empty()).then(|| self.keep(&LiveCall { actions: &requests, ..*call }, &events, work));
            let judged = past.as_ref().map(|past| self.judge_all(events, past, work)).unwrap_or_default();
            (past, judged)
        });

        let mut stopping = judged.split_off(|event, flag| flag.level >= Level::Ask && event.kind().is_deed());
        let planned = self.judge_plan(call, &mut past, &mut work);
        stopping.found.extend(planned.found);
        judged.notices.extend(planned.notices);
        if stopping.flags().any(|flag| flag.level == Level::Deny || !self.options.can_ask) {
            return self.refuse(call, Judged { notices: judged.notices, ..stopping }, work);
        }
        self.note_start_folder(call, key.call, &mut work.report);
        self.keep_old_content(call, &mut work);
        if let Some(watch) = watch.filter(|_| !is_early) {
            watch(&mut work.report);
        }

        // The user may yet refuse the call, so nothing is insisted on until it has run.
        let mut concerns = self.concerns(&judged);
        let question = (!stopping.found.is_empty()).then(|| {
            let (question, asked) = refusal::question(&stopping);
            work.notes.extend(stopping.notes(journal::Action::Asked));
            concerns.extend(asked);
            question
        });
        let is_heard = self.options.hears_before_call && question.is_none();
        let waiting = if is_heard { Remarks::default() } else { judged.remarks() };
        if !waiting.is_empty() || !concerns.is_empty() {
            self.remember(true, false, &mut work.report, |session, memory| {
                memory.threads.entry(session.thread_key).or_default().hold_back(key.call, waiting, concerns);
            });
        }
        if !is_heard {
            work.notes.extend(judged.notes(journal::Action::Advised));
        }
        let said = if is_heard { self.advise(judged, Vec::new(), None, &mut work) } else { None };
        Reply { question, ..self.reply(work, said) }
    }

    /// A call has ended. One that did nothing may have no actions.
    pub fn after(&mut self, call: &LiveCall<'_>) -> Reply {
        let (mut work, key) = (self.work(call.cwd), self.key(call));
        let folder = self.start_folder(call, key.call, &mut work.report);
        let call = &LiveCall { cwd: folder.as_deref().unwrap_or(call.cwd), ..*call };
        let (mut events, mut batches, mut was_refused) = (Vec::new(), Vec::new(), false);
        for action in call.actions {
            match action {
                Action::Read { path, shown } => {
                    let mut read = self.events(call, &mut work.report);
                    read.read(path, shown.as_ref());
                    events.extend(read.finish());
                }
                Action::Change(changes) => events.extend(self.after_tool(call, changes, &mut work)),
                Action::Ran { command, result } => {
                    let (made, batch) = self.after_command(call, action, command, result, &mut work);
                    events.extend(made);
                    batches.extend(batch);
                }
                Action::Ended { asked, outcome, .. } => {
                    was_refused |= *outcome == Outcome::Refused || matches!(**asked, Action::Change(_));
                }
                _ => {}
            }
        }
        let mut judged = Judged::default();
        if !call.actions.is_empty() {
            let past = self.keep(call, &events, &mut work);
            judged = self.judge_all(events, &past, &mut work);
        }
        for batch in batches {
            self.put_off(batch, &mut work);
        }
        self.catch_up(call.cwd, Some(key), &mut judged, &mut work);
        let concerns = self.concerns(&judged);
        let said = self.advise(judged, concerns, Some(Due { key: key.call, was_refused }), &mut work);
        self.reply(work, said)
    }

    /// Whether a rule could stop this call, which makes these events.
    fn may_stop(&self, call: &LiveCall<'_>, events: &[Arc<Event>]) -> bool {
        let rules = self.judge.rules();
        call.actions.iter().any(|action| !matches!(action, Action::Command { .. }))
            || rules.stop_reads()
            || events.iter().any(|event| rules.denying().wakes(event))
    }

    /// The work of noting how the files stand before the call's commands, if one of them can write.
    fn watch<'a>(&self, call: &LiveCall<'a>, work: &Work) -> Option<impl Fn(&mut Report) + Sync + use<'a>> {
        let (key, cwd, clock, site) = (self.key(call), call.cwd, work.clock, self.site());
        let scripts = call.actions.iter().filter_map(|action| match action {
            Action::Command { command } if self.watches_changes() => Some(Script::parse(command, cwd)),
            _ => None,
        });
        let writing: Vec<_> = scripts.filter(can_write).collect();
        (!writing.is_empty()).then_some(move |report: &mut Report| {
            for script in &writing {
                site.watch_command(key, cwd, script, clock, report);
            }
        })
    }

    /// Keeps the files that a file tool is about to change, unless the host will tell what they held.
    fn keep_old_content(&mut self, call: &LiveCall<'_>, work: &mut Work) {
        if self.options.change_detail != ChangeDetail::Bare {
            return;
        }
        let mut events = self.events(call, &mut work.report);
        let wanted = call.changes().filter(|change| events.wants(change));
        let files: Vec<_> = wanted.map(|change| path::absolute(call.cwd, &change.path)).collect();
        if !files.is_empty() {
            self.track(true, work, |tracker| tracker.before_tool(self.key(call), &files));
        }
    }

    fn after_tool(&mut self, call: &LiveCall<'_>, changes: &[FileChange], work: &mut Work) -> Vec<Arc<Event>> {
        let (key, source) = (self.key(call), |change: &FileChange| path::absolute(call.cwd, &change.path));
        let kept = self.track(false, work, |tracker| {
            let mut files: Vec<_> = changes.iter().flat_map(|each| [source(each), each.target(call.cwd)]).collect();
            files.dedup();
            tracker.after_tool(&files);
            changes.iter().map(|change| tracker.old_content(key, &source(change))).collect::<Vec<_>>()
        });
        self.note_changes(call, changes, work);
        let mut events = self.events(call, &mut work.report);
        for (at, change) in changes.iter().enumerate() {
            let kept = kept.as_ref().map(|kept| &kept[at]).filter(|kept| **kept != Before::Unknown);
            let before = kept.filter(|_| matches!(change.before, Before::Unknown | Before::Present));
            if events.wants(change) {
                events.change(
                    change,
                    before.unwrap_or(&change.before),
                    self.options.change_detail == ChangeDetail::Exact,
                );
            }
        }
        events.by_hand().finish()
    }

    fn after_command(
        &mut self,
        call: &LiveCall<'_>,
        action: &Action,
        command: &str,
        result: &ShellResult,
        work: &mut Work,
    ) -> (Vec<Arc<Event>>, Option<Batch>) {
        let (key, watches_changes) = (self.key(call), self.watches_changes());
        let watches_reads = self.judge.rules().board().wants_kind(EventKind::Read);
        let script = (watches_changes || watches_reads).then(|| Script::parse(command, call.cwd));
        let writing = script.as_ref().filter(|script| watches_changes && can_write(script));
        let scanned = writing.and_then(|script| self.command_changes(key, script, work));
        // Where we did not see the command begin, the host's own account is better than none.
        let changes = scanned.as_ref().map(|batch| &*batch.changes).or(writing.map(|_| &*result.changes));
        let changes = changes.unwrap_or_default();
        let mut list = self.change_events(call, changes, scanned.is_some(), work);

        let mut events = self.events(call, &mut work.report);
        let mut read = Vec::new();
        for file in script.iter().flat_map(|script| &script.reads).map(|read| &read.path) {
            if !read.contains(&file) && changes.iter().all(|change| change.target(call.cwd) != *file) {
                events.read(file, None);
                read.push(file);
            }
        }
        events.text(action);
        list.extend(events.finish());
        work.changes.extend(scanned.iter().flat_map(|batch| batch.changes.iter().cloned()));
        (list, scanned)
    }

    /// Judges the changes of commands that are still waiting, for as long as there is time. `ended` is the call in hand.
    pub(super) fn catch_up(&mut self, cwd: &str, ended: Option<CallKey>, judged: &mut Judged, work: &mut Work) {
        let clock = work.clock.share(CATCHING_UP_SHARE);
        while !clock.is_up()
            && let Some(batch) = self.waiting_changes(work)
        {
            // In the history, the changes of an earlier call would seem to come after all that has happened since.
            let is_own = ended.is_some_and(|key| batch.is_from(key));
            let changing = [Action::Change(Vec::new())];
            let call = LiveCall { id: None, cwd, actions: if is_own { &changing } else { &[] } };
            let events = self.change_events(&call, &batch.changes, true, work);
            let past = self.keep(&call, &events, work);
            let Judged { found, notices } = self.judge_all(events, &past, work);
            judged.found.extend(found);
            judged.notices.extend(notices);
            work.changes.extend(batch.changes.iter().filter(|_| is_own).cloned());
            self.put_off(batch, work);
        }
    }

    /// The events of a command's changes. Unless those are `exact`, the disk tells the result.
    fn change_events(
        &mut self,
        call: &LiveCall<'_>,
        changes: &[FileChange],
        exact: bool,
        work: &mut Work,
    ) -> Vec<Arc<Event>> {
        self.note_changes(call, changes, work);
        let clock = work.clock.share(50);
        let mut events = self.events(call, &mut work.report);
        for (at, change) in changes.iter().enumerate() {
            if at > 0 && clock.is_up() {
                events.skip(&change.target(call.cwd), Skip::OutOfTime);
            } else if events.wants(change) {
                events.change(change, &change.before, exact);
            }
        }
        events.finish()
    }

    /// Tells the configuration and the open findings of changes, before those are judged.
    fn note_changes(&mut self, call: &LiveCall<'_>, changes: &[FileChange], work: &mut Work) {
        if let Some(rulebook) = self.judge.rulebook() {
            rulebook.changed(call.cwd, changes);
        }
        let renamed = changes.iter().filter(|change| change.moved_to.is_some());
        let moves: Vec<_> = renamed.map(|each| (path::absolute(call.cwd, &each.path), each.target(call.cwd))).collect();
        if !moves.is_empty() {
            self.remember(false, false, &mut work.report, |_, memory| {
                for concern in memory.threads.values_mut().flat_map(|thread| &mut thread.concerns) {
                    for (from, to) in &moves {
                        concern.follow(from, to);
                    }
                }
            });
        }
    }

    fn key(&self, call: &LiveCall<'_>) -> CallKey {
        CallKey { thread: self.thread_key, call: xxh3_64(call.id.unwrap_or_default().as_bytes()) }
    }

    /// Whether what a shell command changes is wanted, by a detector or for the history.
    fn watches_changes(&self) -> bool {
        let rules = self.judge.rules();
        rules.want_history()
            || [EventKind::Write, EventKind::Delete].into_iter().any(|kind| rules.board().wants_kind(kind))
    }
}

/// Does `main`, and meanwhile `other` on a thread of its own, if there is a thread to be had.
fn beside<T>(other: Option<&(impl Fn(&mut Report) + Sync)>, work: &mut Work, main: impl FnOnce(&mut Work) -> T) -> T {
    let Some(other) = other else { return main(work) };
    let mut report = Report::default();
    let (result, is_done) = thread::scope(|scope| {
        let is_started = thread::Builder::new().spawn_scoped(scope, || other(&mut report)).is_ok();
        (main(work), is_started)
    });
    if !is_done {
        other(&mut report);
    }
    report.problems.into_iter().for_each(|problem| work.report.problem(problem));
    work.report.skipped.extend(report.skipped);
    result
}
