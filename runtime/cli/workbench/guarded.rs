//! A live session in our own process, with its rules read afresh and guarded at each moment, as in the hook.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_config::guard::Guard;
use backseat_config::{Problems, Setup};
use backseat_detect::Engine;
use backseat_model::Thread;
use backseat_model::history::Speaker;
use backseat_session::judge::{Judge, Rulebook, Rules};
use backseat_session::live::{self, LiveCall, Options, Reply, Report};

/// What a workspace's sessions are judged with.
#[derive(Clone)]
pub struct Judging {
    pub setup: Setup,
    pub engine: Engine,
    pub workdir: PathBuf,
    /// The workspace's rules at the start.
    pub rules: Arc<Rules>,
    /// What was wrong with them, which has been logged.
    pub problems: Problems,
}

/// Its methods are those of [`live::Session`].
pub struct GuardedSession {
    inner: live::Session,
    judging: Judging,
    state: PathBuf,
    thread: Thread,
    can_ask: bool,
    logged: HashSet<String>,
}

impl GuardedSession {
    pub fn new(state: &Path, thread: &Thread, judging: Judging, options: Options) -> Self {
        let (judge, can_ask) = (Judge::new(Arc::clone(&judging.rules), judging.engine), options.can_ask);
        let logged = judging.problems.errors.iter().chain(&judging.problems.warnings).cloned().collect();
        let inner = live::Session::new(state, thread, judge, options);
        Self { inner, judging, state: state.to_owned(), thread: thread.clone(), can_ask, logged }
    }

    pub fn allow_questions(&mut self) {
        self.can_ask = true;
        self.inner.allow_questions();
    }

    pub fn start(&mut self, cwd: &str) -> Report {
        self.inner.start(cwd)
    }

    pub fn reset(&mut self) -> Report {
        self.inner.reset()
    }

    pub fn before(&mut self, call: &LiveCall<'_>) -> Reply {
        let can_ask = self.can_ask;
        self.guarded(call, |guard| guard.before(call, can_ask), |session| session.before(call))
    }

    pub fn after(&mut self, call: &LiveCall<'_>) -> Reply {
        self.guarded(call, |guard| guard.after(call), |session| session.after(call))
    }

    pub fn prompt(&mut self, cwd: &str, text: &str, from: Speaker) -> Reply {
        self.guarded(&LiveCall { id: None, cwd, actions: &[] }, Guard::between, |session| {
            session.prompt(cwd, text, from)
        })
    }

    pub fn say(&mut self, cwd: &str, text: &str) -> Reply {
        self.inner.say(cwd, text)
    }

    pub fn stop(&mut self, cwd: &str, text: &str, again: bool) -> Reply {
        self.guarded(&LiveCall { id: None, cwd, actions: &[] }, Guard::between, |session| {
            session.stop(cwd, text, again)
        })
    }

    fn guarded(
        &mut self,
        call: &LiveCall<'_>,
        tell: impl FnOnce(&Guard),
        answer: impl FnOnce(&mut live::Session) -> Reply,
    ) -> Reply {
        let Judging { setup, engine, workdir, .. } = &self.judging;
        let guard = Arc::new(Guard::new(setup, &self.state, &self.thread, workdir));
        tell(&guard);
        self.inner
            .set_judge(Judge::new(guard.rules_for(call), *engine).following(Arc::clone(&guard) as Arc<dyn Rulebook>));
        let mut reply = answer(&mut self.inner);
        // The guard's notice goes with the problems, which every frontend shows.
        let own_notice = reply.notice.take();
        guard.speak(&mut reply);
        reply.report.problems.extend(std::mem::replace(&mut reply.notice, own_notice));
        let Problems { errors, warnings } = guard.problems();
        reply
            .report
            .problems
            .extend(errors.into_iter().chain(warnings).filter(|each| self.logged.insert(each.clone())));
        reply
    }
}
