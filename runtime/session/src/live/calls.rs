//! A session's tool calls, before and after they run.

use std::sync::Arc;

use backseat_detect::{Board, Disk};
use backseat_model::{Action, Before, Event, EventKind, FileChange, Files, ShellResult, path};
use xxhash_rust::xxh3::xxh3_64;

use super::advice::Occasion;
use super::events::{Events, target};
use super::memory::Remarks;
use super::scan::CallKey;
use super::session::{Judged, Work};
use super::{Call, Reply, Session, Skip, Telling};
use crate::judge::Judge;
use crate::project::Projects;
use backseat_shell::Script;

/// The most trees that are scanned for one command.
const MAX_ROOTS: usize = 4;

impl Session {
    /// A call is about to run. The reply may deny it.
    pub fn before(&mut self, call: &Call<'_>) -> Reply {
        let (mut work, key, rules) = (self.work(), self.key(call), Arc::clone(self.judge.rules()));
        let mut events = self.events(rules.board(), call, &mut work);
        call.actions.iter().for_each(|action| events.request(action));
        let mut judged = self.judge_all(events.list, &mut work);

        if wants_changes(rules.denying()) {
            let mut events = self.events(rules.denying(), call, &mut work);
            let planned: Arc<dyn Files> = Arc::new(events.plan(changes(call)));
            let Judged { remarks, refusals, .. } =
                self.judge_with(Judge::run_denying, by_hand(events.list), &planned, &mut work);
            judged.remarks.notices.extend(remarks.notices);
            judged.refusals.extend(refusals);
        }
        if !judged.refusals.is_empty() {
            let remarks = Remarks { sections: judged.refusals, notices: judged.remarks.notices };
            let said = self.remember(true, true, &mut work.report, |session, memory| {
                session.render(Occasion::Denial, &remarks, &mut memory.threads.entry(session.thread).or_default().told)
            });
            return Reply { denied: true, ..work.reply(said) };
        }

        if wants_changes(rules.board()) {
            self.keep_old_content(call, &mut work);
        }
        // The user may yet refuse the call, so nothing is insisted on until it has run.
        let Judged { mut remarks, concerns, .. } = judged;
        let heard = if self.options.hears_before_call { std::mem::take(&mut remarks) } else { Remarks::default() };
        if !remarks.is_empty() || !concerns.is_empty() {
            self.remember(true, false, &mut work.report, |session, memory| {
                memory.threads.entry(session.thread).or_default().hold_back(key.call, remarks, concerns);
            });
        }
        let said = self.advise(Judged { remarks: heard, ..Judged::default() }, None, &mut work);
        work.reply(said)
    }

    /// A call has run, or has failed and so has no actions.
    pub fn after(&mut self, call: &Call<'_>) -> Reply {
        let (mut work, key, rules) = (self.work(), self.key(call), Arc::clone(self.judge.rules()));
        let mut list = Vec::new();
        for action in call.actions {
            list.extend(match action {
                Action::Read { path, shown } => {
                    let mut events = self.events(rules.board(), call, &mut work);
                    events.read(path, shown.as_ref());
                    events.list
                }
                Action::Change(changes) => self.after_tool(rules.board(), call, changes, &mut work),
                Action::Ran { command, result } => self.after_command(rules.board(), call, command, result, &mut work),
                _ => continue,
            });
        }
        let judged = self.judge_all(list, &mut work);
        let said = self.advise(judged, Some(key.call), &mut work);
        work.reply(said)
    }

    /// Sees to it that what the call changes can be compared with what was there.
    fn keep_old_content(&mut self, call: &Call<'_>, work: &mut Work) {
        let (key, rules) = (self.key(call), Arc::clone(self.judge.rules()));
        for action in call.actions {
            match action {
                Action::Command { command } => {
                    let script = Script::parse(command, call.cwd);
                    let roots = if can_write(&script) { self.roots(call.cwd, &script) } else { Vec::new() };
                    if !roots.is_empty() {
                        self.track(true, work, |tracker| tracker.before_command(key, roots));
                    }
                }
                Action::Change(changes) if self.options.telling == Telling::Bare => {
                    let mut events = self.events(rules.board(), call, work);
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

    fn after_tool(&mut self, board: &Board, call: &Call<'_>, changes: &[FileChange], work: &mut Work) -> Vec<Event> {
        if !wants_changes(board) {
            return Vec::new();
        }
        let (key, source) = (self.key(call), |change: &FileChange| path::absolute(call.cwd, &change.path));
        let kept = self.track(false, work, |tracker| {
            let mut files: Vec<_> = changes.iter().flat_map(|each| [source(each), target(call.cwd, each)]).collect();
            files.dedup();
            tracker.after_tool(&files);
            changes.iter().map(|change| tracker.old_content(key, &source(change))).collect::<Vec<_>>()
        });
        self.follow_renames(call, changes, work);
        let mut events = self.events(board, call, work);
        for (at, change) in changes.iter().enumerate() {
            let kept = kept.as_ref().map(|kept| &kept[at]).filter(|kept| **kept != Before::Unknown);
            let before = kept.filter(|_| matches!(change.before, Before::Unknown | Before::Present));
            if events.wants(change) {
                events.change(change, before.unwrap_or(&change.before), self.options.telling == Telling::Exact);
            }
        }
        by_hand(events.list)
    }

    fn after_command(
        &mut self,
        board: &Board,
        call: &Call<'_>,
        command: &str,
        result: &ShellResult,
        work: &mut Work,
    ) -> Vec<Event> {
        let key = self.key(call);
        let script =
            (wants_changes(board) || board.wants_kind(EventKind::Read)).then(|| Script::parse(command, call.cwd));
        let writing = script.as_ref().filter(|script| wants_changes(board) && can_write(script));
        let scanned = writing.and_then(|script| {
            self.track(false, work, |tracker| tracker.after_command(key, script.checks_out())).flatten()
        });
        // Where we did not see the command begin, the host's own account is better than none.
        let changes = scanned.as_deref().or(writing.map(|_| &*result.changes)).unwrap_or_default();
        self.follow_renames(call, changes, work);

        let clock = work.clock.share(50);
        let mut events = self.events(board, call, work);
        for change in changes {
            if clock.is_up() {
                events.skip(&change.path, Skip::OutOfTime);
            } else if events.wants(change) {
                events.change(change, &change.before, scanned.is_some());
            }
        }
        let mut read = Vec::new();
        for file in script.iter().flat_map(|script| &script.reads).map(|read| &read.path) {
            if !read.contains(&file) && changes.iter().all(|change| target(call.cwd, change) != *file) {
                events.read(file, None);
                read.push(file);
            }
        }
        if let Some(output) = result.output.as_deref().filter(|_| board.wants_kind(EventKind::Output)) {
            events.output(command, output);
        }
        let list = events.list;
        work.changes = scanned.unwrap_or_default();
        list
    }

    fn follow_renames(&mut self, call: &Call<'_>, changes: &[FileChange], work: &mut Work) {
        let renamed = changes.iter().filter(|change| change.moved_to.is_some());
        let moves: Vec<_> =
            renamed.map(|each| (path::absolute(call.cwd, &each.path), target(call.cwd, each))).collect();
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
        CallKey { thread: self.thread, call: xxh3_64(call.id.unwrap_or_default().as_bytes()) }
    }

    fn events<'a>(&self, board: &'a Board, call: &Call<'a>, work: &'a mut Work) -> Events<'a> {
        Events::new(board, call.cwd, self.options.home.as_deref(), &mut work.report)
    }
}

fn wants_changes(board: &Board) -> bool {
    board.wants_kind(EventKind::Write) || board.wants_kind(EventKind::Delete)
}

/// Whether a command can make a change that would be the agent's own.
fn can_write(script: &Script) -> bool {
    !script.read_only && !script.only_checks_out()
}

/// Marks the events of a file tool.
fn by_hand(events: Vec<Event>) -> Vec<Event> {
    events.into_iter().map(|event| Event { by_hand: true, ..event }).collect()
}

fn changes<'a>(call: &Call<'a>) -> impl Iterator<Item = &'a FileChange> {
    call.actions.iter().flat_map(|action| if let Action::Change(changes) = action { &changes[..] } else { &[] })
}
