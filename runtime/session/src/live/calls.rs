//! A session's tool calls, before and after they run.

use std::sync::Arc;

use backseat_detect::Disk;
use backseat_journal as journal;
use backseat_model::history::Outcome;
use backseat_model::{Action, Before, Event, EventKind, FileChange, Files, Level, ShellResult, path};
use backseat_shell::Script;
use xxhash_rust::xxh3::xxh3_64;

use super::judging::{Due, Judged};
use super::memory::Remarks;
use super::scan::CallKey;
use super::session::Work;
use super::{Call, ChangeDetail, Reply, Session, Skip, refusal};
use crate::project::Projects;

/// The most trees that are scanned for one command.
const MAX_ROOTS: usize = 4;

impl Session {
    /// A call is about to run. The reply may deny it, or put it to the user.
    pub fn before(&mut self, call: &Call<'_>) -> Reply {
        let (mut work, key) = (self.work(call.cwd), self.key(call));
        // A read or a change is a step only once it has ended.
        let is_request = |action: &&Action| !matches!(action, Action::Read { .. } | Action::Change(_));
        let requests: Vec<_> = call.actions.iter().filter(is_request).cloned().collect();
        let mut events = self.events(call, &mut work.report);
        for action in &requests {
            events.text(action);
        }
        let events = events.finish();
        let mut past =
            (!requests.is_empty()).then(|| self.keep(&Call { actions: &requests, ..*call }, &events, &mut work));
        let mut judged = past.as_ref().map(|past| self.judge_all(events, past, &mut work)).unwrap_or_default();

        let mut stopping = judged.split_off(|event, flag| flag.level >= Level::Ask && event.kind().is_deed());
        let planned = self.judge_plan(call, &mut past, &mut work);
        stopping.found.extend(planned.found);
        judged.notices.extend(planned.notices);
        if stopping.flags().any(|flag| flag.level == Level::Deny || !self.options.can_ask) {
            return self.refuse(call, Judged { notices: judged.notices, ..stopping }, work);
        }
        self.keep_old_content(call, &mut work);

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
    pub fn after(&mut self, call: &Call<'_>) -> Reply {
        let (mut work, key) = (self.work(call.cwd), self.key(call));
        let (mut events, mut was_refused) = (Vec::new(), false);
        for action in call.actions {
            match action {
                Action::Read { path, shown } => {
                    let mut read = self.events(call, &mut work.report);
                    read.read(path, shown.as_ref());
                    events.extend(read.finish());
                }
                Action::Change(changes) => events.extend(self.after_tool(call, changes, &mut work)),
                Action::Ran { command, result } => {
                    events.extend(self.after_command(call, action, command, result, &mut work));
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
        let concerns = self.concerns(&judged);
        let said = self.advise(judged, concerns, Some(Due { key: key.call, was_refused }), &mut work);
        self.reply(work, said)
    }

    /// Sees to it that what the call changes can be compared with what was there.
    fn keep_old_content(&mut self, call: &Call<'_>, work: &mut Work) {
        let key = self.key(call);
        for action in call.actions {
            match action {
                Action::Command { command } if self.watches_changes() => {
                    let script = Script::parse(command, call.cwd);
                    let roots = if can_write(&script) { self.roots(call.cwd, &script) } else { Vec::new() };
                    if !roots.is_empty() {
                        self.track(true, work, |tracker| tracker.before_command(key, roots));
                    }
                }
                Action::Change(changes) if self.options.change_detail == ChangeDetail::Bare => {
                    let mut events = self.events(call, &mut work.report);
                    let wanted = changes.iter().filter(|change| events.wants(change));
                    let files: Vec<_> = wanted.map(|change| path::absolute(call.cwd, &change.path)).collect();
                    if !files.is_empty() {
                        self.track(true, work, |tracker| tracker.before_tool(key, &files));
                    }
                }
                _ => {}
            }
        }
    }

    fn after_tool(&mut self, call: &Call<'_>, changes: &[FileChange], work: &mut Work) -> Vec<Arc<Event>> {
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
        call: &Call<'_>,
        action: &Action,
        command: &str,
        result: &ShellResult,
        work: &mut Work,
    ) -> Vec<Arc<Event>> {
        let (key, watches_changes) = (self.key(call), self.watches_changes());
        let watches_reads = self.judge.rules().board().wants_kind(EventKind::Read);
        let script = (watches_changes || watches_reads).then(|| Script::parse(command, call.cwd));
        let writing = script.as_ref().filter(|script| watches_changes && can_write(script));
        let scanned = writing.and_then(|script| {
            self.track(false, work, |tracker| tracker.after_command(key, script.checks_out())).flatten()
        });
        // Where we did not see the command begin, the host's own account is better than none.
        let changes = scanned.as_deref().or(writing.map(|_| &*result.changes)).unwrap_or_default();
        self.note_changes(call, changes, work);

        let clock = work.clock.share(50);
        let mut events = self.events(call, &mut work.report);
        for change in changes {
            if clock.is_up() {
                events.skip(&change.path, Skip::OutOfTime);
            } else if events.wants(change) {
                events.change(change, &change.before, scanned.is_some());
            }
        }
        let mut read = Vec::new();
        for file in script.iter().flat_map(|script| &script.reads).map(|read| &read.path) {
            if !read.contains(&file) && changes.iter().all(|change| change.target(call.cwd) != *file) {
                events.read(file, None);
                read.push(file);
            }
        }
        events.text(action);
        let list = events.finish();
        work.changes = scanned.unwrap_or_default();
        list
    }

    /// Tells the configuration and the open findings of changes, before those are judged.
    fn note_changes(&mut self, call: &Call<'_>, changes: &[FileChange], work: &mut Work) {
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

    /// The trees in which a command's changes count: the session's own, and other projects that it names.
    fn roots(&self, cwd: &str, script: &Script) -> Vec<String> {
        let home = self.options.home.as_deref().map(|home| path::absolute("/", home));
        let temp = path::absolute("/", &std::env::temp_dir().to_string_lossy());
        let can_be_root = |folder: &str| path::parent(folder).is_some() && home.as_deref() != Some(folder);
        let mut projects = Projects::new(Arc::new(Disk), home.as_deref());
        let cwd = path::absolute("/", cwd);
        let own = projects.root(&cwd).or_else(|| Some(cwd).filter(|cwd| can_be_root(cwd) && *cwd != temp));
        let named = script.folders.iter().cloned().chain(script.named_files()).filter_map(|file| projects.root(&file));

        let mut roots = Vec::new();
        for project in own.into_iter().chain(named) {
            // A project may be a part of a repository, whose ignore rules and index then hold for it too.
            let top = path::ancestors(&project).find(|folder| Disk.stat(&path::resolve(folder, ".git")).is_some());
            let root = top.filter(|top| can_be_root(top)).unwrap_or(&project).to_owned();
            if !roots.contains(&root) && roots.len() < MAX_ROOTS && Disk.stat(&root).is_some() {
                roots.push(root);
            }
        }
        roots
    }

    fn key(&self, call: &Call<'_>) -> CallKey {
        CallKey { thread: self.thread_key, call: xxh3_64(call.id.unwrap_or_default().as_bytes()) }
    }

    /// Whether what a shell command changes is wanted, by a detector or for the history.
    fn watches_changes(&self) -> bool {
        let rules = self.judge.rules();
        rules.want_history()
            || [EventKind::Write, EventKind::Delete].into_iter().any(|kind| rules.board().wants_kind(kind))
    }
}

/// Whether a command can make a change that would be the agent's own.
fn can_write(script: &Script) -> bool {
    !script.read_only && !script.only_checks_out()
}
