//! Keeps an agent from switching off the rules that watch it.
//!
//! A rule is guarded if configuration sets it to `insist` or above. Before a call that can write, the [`Guard`] notes
//! the guarded rules and foresees what it can of the call. After the call it compares. A rule that has become weaker
//! is *held*: for the rest of the session, the old one stands in for it. What changes between calls is the user's
//! doing, and takes effect at once.
//!
//! Make a guard for each moment of a session. Tell it of that moment with [`Guard::before`], [`Guard::after`] or
//! [`Guard::between`], use it as the judge's [`Rulebook`](backseat_session::judge::Rulebook), and then let it
//! [`Guard::speak`].

mod comments;
mod foresee;
mod hold;
mod plan;
mod rules;
mod snapshot;
mod store;
mod weakening;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_model::{Before, FileChange, Thread};
use backseat_session::judge::Rules;
use backseat_session::live::{self, LiveCall, Reply};
use parking_lot::Mutex;

use self::comments::Comment;
use self::plan::Plan;
use self::snapshot::Snapshot;
use self::store::{Pending, State, Store};
use self::weakening::Weakening;
use crate::overlay::Overlay;
use crate::{Boards, Problems, Setup, dirs};

/// The rules of one session, at one moment.
pub struct Guard {
    boards: Boards,
    store: Store,
    /// Our state folder.
    state: PathBuf,
    thread: Thread,
    /// The session's folder.
    home: PathBuf,
    moment: Mutex<Moment>,
}

/// What the guard has learnt of this moment.
#[derive(Default)]
struct Moment {
    /// As it was last read or written.
    state: State,
    /// The comments of the call that is about to run.
    planned_comments: Vec<Comment>,
    /// The folders whose rules have been compared with what they were before the call.
    compared: Vec<PathBuf>,
    /// What the user is to hear of.
    found: Vec<Weakening>,
    /// Whether that is a question before the call.
    asks: bool,
    /// The rules of which they heard before the call that has now run. The hook itself is `None`.
    raised: Vec<Option<String>>,
    /// By the address of a folder's own rules, and the positions of the holds that apply there.
    rules: HashMap<(usize, Vec<usize>), Arc<Rules>>,
}

impl Guard {
    /// The guard of a session that works in the absolute folder `home`, and is remembered below `state`.
    pub fn new(setup: &impl AsRef<Setup>, state: &Path, thread: &Thread, home: &Path) -> Self {
        Self {
            boards: Boards::new(setup),
            store: Store::new(live::session_folder(state, thread).join("guard")),
            state: state.to_owned(),
            thread: thread.clone(),
            home: home.to_owned(),
            moment: Mutex::default(),
        }
    }

    /// No call is about to run or has just run.
    pub fn between(&self) {
        self.update(false, |moment| self.release(&mut moment.state));
    }

    /// A call is about to run. If it is seen to weaken the rules, it is put to the user, where the host `can_ask`.
    pub fn before(&self, call: &LiveCall<'_>, can_ask: bool) {
        self.between();
        let plan = Plan::of(call);
        let mut moment = self.moment.lock();
        let comments = comments::planned(&plan, call.cwd, self, &moment.state);
        moment.asks = can_ask;
        moment.found = comments.iter().filter(|each| each.is_new).map(Comment::weakening).collect();
        moment.planned_comments.clone_from(&comments);
        if !plan.can_write {
            return;
        }
        let mut scopes = moment.state.scopes.clone();
        let folders = [self.home.as_path(), Path::new(call.cwd)].into_iter().chain(plan.folders());
        snapshot::add_scopes(&mut scopes, folders, &self.boards);
        let snapshot = Snapshot::take(&scopes, self, &moment.state);
        let foreseen = foresee::weakenings(&plan, &snapshot, self, &moment.state);
        moment.found.extend(foreseen);
        // The rest is told once it has happened, but then a hook that was taken out may not be called.
        moment.found.retain(|each| can_ask || each.principle.is_none());
        let raised = moment.found.iter().map(|each| each.principle.clone()).collect();
        drop(moment);

        if !snapshot.is_empty() {
            self.update(true, |moment| {
                let pending =
                    Pending { call: key(call), snapshot: self.store.keep_snapshot(&snapshot), comments, raised };
                moment.state.scopes = scopes;
                moment.state.await_call(pending);
            });
        }
    }

    /// A call has run. What it has weakened is held from now on.
    pub fn after(&self, call: &LiveCall<'_>) {
        self.update(false, |moment| {
            let Some(pending) = moment.state.take_call(&key(call)) else { return self.release(&mut moment.state) };
            let has_run = call.actions.iter().any(snapshot::has_run);
            moment.raised = pending.raised;
            if has_run {
                moment.void(pending.comments);
            }
            let now = Snapshot::take(&moment.state.scopes, self, &moment.state);
            let is_same = now.digest() == pending.snapshot;
            if is_same && moment.state.holds.is_empty() {
                moment.compared = now.rules.into_keys().collect();
                return;
            }
            let Some(old) = (if is_same { Some(now) } else { self.store.snapshot(pending.snapshot) }) else { return };
            moment.compared = old.rules.keys().cloned().collect();
            if has_run && old.can_be_changed_by(call, &self.boards) {
                self.hold_weakened(&old, moment);
            } else {
                self.release(&mut moment.state);
            }
        });
    }

    /// Adds the guard's question or notice to the session's reply, and to the journal.
    pub fn speak(&self, reply: &mut Reply) {
        let mut moment = self.moment.lock();
        let found = weakening::distinct(std::mem::take(&mut moment.found));
        if reply.denied || found.is_empty() {
            return;
        }
        let (place, words) = if moment.asks {
            (&mut reply.question, weakening::question(&found))
        } else {
            (&mut reply.notice, weakening::notice(&found))
        };
        *place = Some(place.take().map_or_else(|| words.clone(), |earlier| format!("{earlier}\n{words}")));

        let project = dirs::project_root(&self.home);
        let news = found.iter().filter(|each| !moment.raised.contains(&each.principle));
        let notes: Vec<_> = news.map(|each| each.note(&project)).collect();
        if let Err(error) = backseat_journal::append(&self.state, &self.thread, &project.to_string_lossy(), &notes) {
            reply.report.problem(format!("cannot write the journal: {error}"));
        }
    }

    /// What is wrong with the boards that were used, and with the guard's own state.
    pub fn problems(&self) -> Problems {
        let mut problems = self.boards.problems();
        problems.errors.extend(self.store.problems());
        problems
    }

    /// Works on the stored state under its lock. Unless it may `create` one, a session with none is left alone.
    fn update(&self, create: bool, work: impl FnOnce(&mut Moment)) {
        let mut moment = self.moment.lock();
        let mut file = self.store.lock(create);
        match &mut file {
            Some(file) => moment.state = file.read(),
            None if !create => return,
            None => {}
        }
        work(&mut moment);
        moment.rules.clear();
        if let Some(file) = file {
            file.write(&moment.state);
        }
    }

    /// Compares the rules of folders that nothing foretold, by putting their old files back in thought.
    fn compare_unforeseen(&self, cwd: &str, changes: &[FileChange]) {
        let (mut old_files, mut scopes) = (Overlay::default(), Vec::new());
        for change in changes {
            let source = plan::absolute(cwd, &change.path);
            let target = PathBuf::from(change.target(cwd));
            let governed: Vec<_> = [&source, &target].into_iter().filter_map(|file| snapshot::scope_of(file)).collect();
            let old = match &change.before {
                _ if governed.is_empty() => continue,
                Before::Content(old) => Some(old.clone()),
                Before::Absent => None,
                _ => continue,
            };
            old_files.set(target, None);
            old_files.set(source, old);
            scopes.extend(governed);
        }
        let moment = self.moment.lock();
        scopes.retain(|scope| !moment.compared.contains(scope));
        let old = Snapshot::supposing(&scopes, &old_files, self, &moment.state);
        drop(moment);
        if !old.is_empty() {
            self.store.keep_principles(&old);
            self.update(true, |moment| self.hold_weakened(&old, moment));
        }
    }
}

impl Moment {
    /// From now on these comments silence nothing.
    fn void(&mut self, comments: Vec<Comment>) {
        for comment in comments {
            if !self.state.comments.iter().any(|known| known.is_same(&comment)) {
                self.found.extend(comment.is_new.then(|| comment.weakening()));
                self.state.comments.extend(comment.file.is_some().then_some(comment));
            }
        }
    }
}

fn key(call: &LiveCall<'_>) -> String {
    call.id.unwrap_or_default().to_owned()
}
