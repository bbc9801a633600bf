//! Shows tool calls to the detectors, through the same session code as the hook.

use std::path::Path;

use backseat_hosts::own;
use backseat_model::history::Speaker;
use backseat_model::{Action, Before, EventKind, Excerpt, FileChange, Thread};
use backseat_session::live::{self, Options, Reply, Report};
use backseat_tools::{Change, Effect, Intent, Previous};
use serde_json::Value;

use super::guarded::{GuardedSession, Judging};
use crate::dirs;

/// The detectors' view of one conversation. Its calls must not overlap. Every method blocks.
pub struct Watcher {
    session: GuardedSession,
    workdir: String,
    /// The principles at `deny` that watch only prompts, so that the level can mean nothing but to block one.
    gates: Vec<String>,
    /// The call in progress. Ids differ between runs, so a resumed session cannot meet one that a crash left open.
    call: (u32, u64),
    /// Whether it has yet to end.
    is_open: bool,
}

#[cfg_attr(not(any(feature = "oneshot", feature = "repl")), allow(dead_code))]
impl Watcher {
    pub(super) fn new(judging: Judging, id: &str, workdir: &Path) -> Self {
        let thread = Thread { host: own::NAME, session: id.to_owned(), ..Thread::default() };
        // No folder can be made below a device. The session then says so, and remembers in memory.
        let state = dirs::state().unwrap_or_else(|| "/dev/null".into());
        let denying = judging.rules.denying().principles().iter();
        let gates = denying.filter(|each| each.handlers.iter().all(|handler| handler.kind == EventKind::Prompt));
        let gates = gates.map(|principle| principle.id.clone()).collect();
        let mut session = GuardedSession::new(&state, &thread, judging, Options::default());
        log(&session.start(&text(workdir)));
        Self { session, workdir: text(workdir), gates, call: (std::process::id(), 0), is_open: false }
    }

    /// From now on, the level `ask` gives a reply with a question for the user, in place of a denial.
    pub fn can_ask(&mut self) {
        self.session.allow_questions();
    }

    /// A call is about to run. Unless the reply denies it, [`after`](Self::after) or [`not_done`](Self::not_done) must
    /// follow, and has the advice. Until then, this may be called again for the same call.
    pub fn before(&mut self, intent: &Intent) -> Reply {
        let (dir, action) = match intent {
            Intent::Read { path, .. } => (None, Some(Action::Read { path: text(path), shown: None })),
            Intent::Write(change) => (None, Some(changed(change))),
            Intent::Run { argv, dir, .. } => (Some(dir.clone()), Some(Action::Command { command: own::command(argv) })),
            _ => (None, None),
        };
        self.call.1 += u64::from(!self.is_open);
        let reply = self.tell(GuardedSession::before, dir.as_deref(), action.as_ref());
        self.is_open = !reply.denied;
        reply
    }

    /// A call of `tool` failed and had no effect, or was refused. It may not have come as far as `before`.
    pub fn not_done(&mut self, tool: &str, arguments: &Value, reason: &str) -> Reply {
        self.call.1 += u64::from(!std::mem::take(&mut self.is_open));
        let (ended, folder) = own::undone(tool, &arguments.to_string(), reason).unzip();
        let dir = folder.flatten().map(|folder| Path::new(&self.workdir).join(folder));
        self.tell(GuardedSession::after, dir.as_deref(), ended.as_ref())
    }

    /// The call has run.
    pub fn after(&mut self, effect: &Effect) -> Reply {
        let (dir, action) = match effect {
            Effect::Read { path, first_line, text: lines, reaches_end, .. } => {
                let start = u32::try_from(*first_line).unwrap_or(u32::MAX);
                let shown = Some(Excerpt { start, text: lines.clone(), reaches_end: *reaches_end });
                (None, Some(Action::Read { path: text(path), shown }))
            }
            Effect::Wrote(change) => (None, Some(changed(change))),
            Effect::Ran { argv, dir, exit_code, stdout, stderr, truncated, .. } => {
                (Some(dir), Some(own::ran(argv, [stdout, stderr], *exit_code, *truncated, Vec::new())))
            }
            _ => (None, None),
        };
        self.is_open = false;
        self.tell(GuardedSession::after, dir.map(AsRef::as_ref), action.as_ref())
    }

    /// A turn begins with this message, unless the reply denies it.
    pub fn prompt(&mut self, message: &str) -> Reply {
        let mut reply = logged(self.session.prompt(&self.workdir, message, Speaker::User));
        if reply.principles.iter().any(|id| self.gates.contains(id)) {
            reply.principles.retain(|id| self.gates.contains(id));
            reply.denied = true;
            // The model will never see this advice.
            self.reset();
        }
        reply
    }

    /// The model tells the user something, and goes on to its calls.
    pub fn say(&mut self, words: &str) {
        logged(self.session.say(&self.workdir, words));
    }

    /// The turn is about to end with this message, perhaps `again`. A reply with text holds it open.
    pub fn stop(&mut self, message: &str, again: bool) -> Reply {
        logged(self.session.stop(&self.workdir, message, again))
    }

    /// The model has lost part of the conversation, so advice is due in full again.
    pub fn reset(&mut self) {
        log(&self.session.reset());
    }

    fn tell(
        &mut self,
        phase: fn(&mut GuardedSession, &live::LiveCall<'_>) -> Reply,
        dir: Option<&Path>,
        action: Option<&Action>,
    ) -> Reply {
        let (id, cwd) = (format!("{:?}", self.call), dir.map_or_else(|| self.workdir.clone(), text));
        let actions = action.map_or(&[][..], std::slice::from_ref);
        logged(phase(&mut self.session, &live::LiveCall { id: Some(&id), cwd: &cwd, actions }))
    }
}

fn changed(change: &Change) -> Action {
    let before = match &change.before {
        Previous::Absent => Before::Absent,
        Previous::Text(content) => Before::Content(content.clone()),
        _ => Before::Present,
    };
    let effect = backseat_model::Effect::Write(change.after.clone());
    Action::Change(vec![FileChange { path: text(&change.path), moved_to: None, before, effect }])
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn logged(reply: Reply) -> Reply {
    log(&reply.report);
    reply
}

fn log(report: &Report) {
    for problem in &report.problems {
        tracing::warn!("{problem}");
    }
    for skipped in &report.skipped {
        tracing::warn!("the detectors were not shown {}: {}", skipped.what, skipped.why);
    }
    for run in &report.runs {
        if let Some(failure) = &run.failure {
            tracing::warn!(name = run.principle, "{failure}");
        }
    }
    for note in &report.notes {
        tracing::debug!("{note}");
    }
}
