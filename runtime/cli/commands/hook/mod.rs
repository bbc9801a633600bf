//! `backseat hook`: answers one call from an agent's host.
//!
//! The agent waits for this on every tool call, and must never be held up by it. So whatever happens, it ends soon and
//! with exit code 0.

mod backstop;
mod confining;
mod log;
mod notice;
mod uncached;

use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context as _, bail, ensure};
use backseat_config::Problems;
use backseat_config::guard::Guard;
use backseat_detect::Engine;
use backseat_hosts::hook::{self, Accepts, HookCall, Moment, Reply, Say};
use backseat_hosts::{Host, transcript};
use backseat_session::judge::{Judge, Rulebook, Rules};
use backseat_session::live::{self, ChangeDetail, Options, Reading, Report, Session, Transcript};
use xxhash_rust::xxh3::xxh3_64;

use self::confining::Confining;
pub use self::log::log_path;
use self::notice::Diagnostics;
use crate::context::Context;
use crate::dirs;

/// No detector starts on a further file after this. One event can take 1.5 s more, which the backstop allows for.
const WORKING_TIME: Duration = Duration::from_secs(3);
const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

/// Answer one call from an agent's hook (`install` sets this up)
///
/// Reads the host's payload on stdin and prints the host's reply. It always exits 0; what goes wrong is written to
/// hook.log in the state folder.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent that calls: claude, codex, gemini, pi, opencode, copilot, qwen or cursor
    pub host: Host,
}

/// What is known of this run. The backstop's thread reads it too.
struct Hook {
    host: Host,
    state: PathBuf,
    began: Instant,
    call: OnceLock<HookCall>,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    if io::stdin().is_terminal() {
        bail!(
            "`hook` is run by an agent, with a payload on stdin; set it up with `backseat install {}`",
            args.host.name()
        );
    }
    let state = dirs::state().context("there is no home folder to keep state in")?;
    let hook = Arc::new(Hook { host: args.host, state, began: Instant::now(), call: OnceLock::new() });
    let (late, (confining, meanwhile)) = (Arc::clone(&hook), Confining::new());
    backstop::run(meanwhile, || hook.serve(context, confining), move |problem| late.give_up(problem))
}

impl Hook {
    fn serve(&self, context: &Context, confining: Confining) -> anyhow::Result<()> {
        let mut payload = Vec::with_capacity(64 << 10);
        io::stdin().take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut payload).context("cannot read the hook's input")?;
        ensure!(payload.len() as u64 <= MAX_PAYLOAD_BYTES, "the hook's input is over {} MiB", MAX_PAYLOAD_BYTES >> 20);
        let call = hook::parse(self.host, &payload)?;
        let call = self.call.get_or_init(|| call);

        if matches!(call.moment, Moment::Other | Moment::Prompt { text: None }) {
            return Ok(());
        }
        let (guard, rules) = confining.after(&self.state, || {
            uncached::catch_up(&self.state, context.as_ref());
            self.guard(context, call)
        });
        let mut standing = Vec::new();
        let engine = context.engine().unwrap_or_else(|error| {
            standing.push(format!("{error:#}"));
            Engine::QuickJs
        });
        let judge = Judge::new(rules, engine).following(Arc::clone(&guard) as Arc<dyn Rulebook>);
        let options = self.options(call);
        let mut session = Session::new(&self.state, &call.thread, judge, options).following(self.transcript(call));
        let (Reply { say, notice: findings }, report) = answer(&mut session, &guard, call);
        let Problems { errors, warnings } = guard.problems();
        standing.extend(errors.into_iter().chain(warnings));

        let project = session.projects().root(&call.cwd);
        let diagnostics = Diagnostics { report, standing, folder: Some(project.unwrap_or_else(|| call.cwd.clone())) };
        let problems = notice::settle(&self.state, self.host, call, diagnostics);
        let notice =
            findings.into_iter().chain(problems).reduce(|findings, problems| format!("{findings}\n{problems}"));
        self.print(call, &Reply { say, notice }).context("cannot answer the host")?;
        let mut report = Report::default();
        session.delivered(&mut report);
        log::append(&self.state, self.host, &report.problems);
        uncached::note(&self.state);
        // The process is about to end, which frees engines and boards faster than their destructors would.
        std::mem::forget((session, guard));
        Ok(())
    }

    /// The session's guard, which has been told of this moment, and the rules for what is about no file.
    fn guard(&self, context: &Context, call: &HookCall) -> (Arc<Guard>, Arc<Rules>) {
        // A folder from another system, such as `C:/proj`, means nothing here.
        let home = Some(PathBuf::from(&call.session_folder)).filter(|folder| folder.is_absolute());
        let home = home.or_else(|| dirs::current().ok()).unwrap_or_else(|| "/".into());
        let guard = Arc::new(Guard::new(context, &self.state, &call.thread, &home));
        let tool_call = match &call.moment {
            Moment::Before { id, actions } | Moment::After { id, actions } => {
                live::LiveCall { id: Some(id), cwd: &call.cwd, actions }
            }
            _ => live::LiveCall { id: None, cwd: &call.cwd, actions: &[] },
        };
        match call.moment {
            Moment::Compacted | Moment::End => return (guard, Arc::new(Rules::of([]))),
            Moment::Before { .. } => guard.before(&tool_call, call.accepts.ask),
            Moment::After { .. } => guard.after(&tool_call),
            _ => guard.between(),
        }
        let rules = guard.rules_for(&tool_call);
        (guard, rules)
    }

    fn options(&self, call: &HookCall) -> Options {
        let id = if let Moment::Before { id, .. } | Moment::After { id, .. } = &call.moment { id } else { "" };
        let text = if let Moment::Prompt { text: Some(text) } = &call.moment { text } else { "" };
        let name = |occurrence: &String| {
            let thread = call.thread.subagent.as_deref().unwrap_or_default();
            xxh3_64([&call.event, thread, occurrence, id, text].join("\n").as_bytes())
        };
        Options {
            budget: call.accepts.budget,
            time_limit: WORKING_TIME.saturating_sub(self.began.elapsed()),
            change_detail: if call.tells_old_content { ChangeDetail::OldContent } else { ChangeDetail::Bare },
            hears_before_call: call.accepts.advice,
            can_ask: call.accepts.ask,
            confirms_delivery: true,
            occurrence: call.occurrence.as_ref().map(name),
            ..Options::default()
        }
    }

    fn transcript(&self, call: &HookCall) -> Transcript {
        let (host, thread, folder) = (self.host, call.thread.clone(), call.session_folder.clone());
        Box::new(move |bookmark, deadline| {
            let read = transcript::follow(host, &thread, &folder, bookmark, deadline);
            Reading { steps: read.steps, bookmark: read.saved, is_behind: read.found && !read.caught_up }
        })
    }

    fn print(&self, call: &HookCall, reply: &Reply) -> io::Result<()> {
        let text = hook::reply(self.host, call, reply);
        if text.is_empty() || !backstop::claim_stdout() {
            return Ok(());
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(text.as_bytes())?;
        stdout.flush()
    }

    /// Lets the call go ahead unchecked, and says why.
    fn give_up(&self, problem: &str) {
        let unread = HookCall { accepts: Accepts { notice: true, ..Accepts::default() }, ..HookCall::default() };
        let call = self.call.get().unwrap_or(&unread);
        let report = Report { problems: vec![format!("a call went unchecked: {problem}")], ..Report::default() };
        let notice = notice::settle(&self.state, self.host, call, Diagnostics { report, ..Diagnostics::default() });
        // If stdout is closed, the log has it all.
        self.print(call, &Reply { say: None, notice }).ok();
    }
}

fn answer(session: &mut Session, guard: &Guard, call: &HookCall) -> (Reply, Report) {
    let tool_call = |id, actions| live::LiveCall { id: Some(id), cwd: &call.cwd, actions };
    let mut reply = match &call.moment {
        Moment::Prompt { text: Some(text) } => session.prompt(&call.cwd, text, call.speaker),
        Moment::Before { id, actions } => session.before(&tool_call(id, actions)),
        Moment::After { id, actions } => session.after(&tool_call(id, actions)),
        Moment::Stop { again } => session.stop(&call.cwd, &call.message, *again),
        Moment::Compacted => return (Reply::default(), session.reset()),
        Moment::Start => return (Reply::default(), session.start(&call.cwd)),
        Moment::End => {
            session.end();
            live::Reply::default()
        }
        Moment::Other | Moment::Prompt { text: None } => live::Reply::default(),
    };
    guard.speak(&mut reply);
    if let Some(question) = reply.question {
        return (Reply { say: Some(Say::Ask { question, advice: reply.text }), notice: reply.notice }, reply.report);
    }
    let say = match call.moment {
        Moment::Stop { .. } => Say::Hold,
        _ if reply.denied => Say::Deny,
        _ => Say::Advice,
    };
    (Reply { say: reply.text.map(say), notice: reply.notice }, reply.report)
}
