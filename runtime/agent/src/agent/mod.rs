//! The loop: a prompt, then requests and tool calls in turn until the model stops.

mod calls;
mod requests;

use backseat_tools::{PromptStyle, Tool, Toolbox};
use tokio_util::sync::CancellationToken;

use crate::event::{Event, Frontend, StopReason};
use crate::observer::{Advice, Observer, Shared};
use crate::permission::{Grants, Sandbox};
use crate::provider::{Finish, Provider};
use crate::store::{Conversation, Record};
use crate::{Redactor, goal};

const ABOUT_ADVICE: &str = "A <backseat> block at the end of a tool result or a message is advice from the user's \
    own automatic checks on what just happened. Act on it where it applies.";

/// The parts of an [`Agent`].
pub struct Setup {
    /// The model.
    pub provider: Provider,
    /// The tools.
    pub toolbox: Toolbox,
    /// The conversation so far.
    pub session: Conversation,
    /// What watches the calls.
    pub observer: Box<dyn Observer>,
    /// What the project tells its agents, for the system prompt.
    pub guidance: Option<String>,
    /// The permission mode.
    pub sandbox: Sandbox,
    /// How many requests a turn may make, failed ones included.
    pub max_requests: u32,
    /// The keys to keep out of results, events and the saved session.
    pub redactor: Redactor,
}

/// What the user wants.
#[derive(Clone, Debug)]
pub struct Task {
    /// Their words.
    pub text: String,
    /// In goal mode, how often the model may be sent back to work.
    pub continuations: Option<u32>,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunEnd {
    /// Why its last turn ended, or the error that it failed with.
    pub end: Result<StopReason, String>,
    /// Whether a call was denied that the user could have allowed.
    pub denied: bool,
    /// Whether it had a goal that the model never declared met.
    pub goal_unmet: bool,
}

/// A model with tools, in one conversation.
pub struct Agent {
    provider: Provider,
    toolbox: Toolbox,
    session: Conversation,
    observer: Shared,
    guidance: Option<String>,
    sandbox: Sandbox,
    max_requests: u32,
    redactor: Redactor,
    grants: Grants,
    /// How many messages the provider last counted, and how many tokens it found in that request.
    counted: Option<(usize, usize)>,
}

impl Agent {
    /// Puts the parts together.
    pub fn new(setup: Setup) -> Self {
        let Setup { provider, toolbox, session, observer, mut guidance, sandbox, max_requests, redactor } = setup;
        if let Some(guidance) = &mut guidance {
            redactor.text(guidance);
        }
        let (observer, grants) = (Shared::new(observer), Grants::default());
        Self { provider, toolbox, session, observer, guidance, sandbox, max_requests, redactor, grants, counted: None }
    }

    /// The conversation.
    pub fn session(&self) -> &Conversation {
        &self.session
    }

    /// The model's name.
    pub fn model(&self) -> &str {
        self.provider.model()
    }

    /// Works on a task. To stop it, cancel the token and await the outcome: by then no command is left running.
    pub async fn run(&mut self, mut task: Task, frontend: &mut impl Frontend, cancel: &CancellationToken) -> RunEnd {
        self.redactor.text(&mut task.text);
        let has_goal = task.continuations.is_some();
        let (system, tools) = self.instructions(has_goal);
        let cancel = cancel.child_token();
        let mut run = Run {
            agent: self,
            frontend,
            cancel,
            task,
            system,
            tools,
            requests: 0,
            denied: false,
            goal_unmet: has_goal,
        };
        let end = run.work().await;
        RunEnd { end, denied: run.denied, goal_unmet: run.goal_unmet }
    }

    fn instructions(&self, has_goal: bool) -> (String, Vec<Tool>) {
        let tools: Vec<_> = self.toolbox.tools().iter().cloned().chain(has_goal.then(goal::tool)).collect();
        let style = if self.provider.is_frontier() { PromptStyle::Terse } else { PromptStyle::Stepwise };
        let mut system = backseat_tools::system_prompt(style, &tools);
        system.extend(["\n\nThe workspace is ", self.session.cwd(), ". ", ABOUT_ADVICE]);
        if let Some(guidance) = &self.guidance {
            system.extend(["\n\n", guidance]);
        }
        if has_goal {
            system.extend(["\n\n", goal::BRIEFING]);
        }
        (system, tools)
    }

    fn record(&mut self, record: Record) {
        if matches!(record, Record::Compaction { .. } | Record::Rollback) {
            self.counted = None;
        }
        self.session.add(record, &self.redactor);
    }
}

/// One task in progress.
struct Run<'a, F> {
    agent: &'a mut Agent,
    frontend: &'a mut F,
    cancel: CancellationToken,
    task: Task,
    system: String,
    tools: Vec<Tool>,
    /// Made in this turn.
    requests: u32,
    denied: bool,
    goal_unmet: bool,
}

/// Why a turn cannot go on.
enum Abort {
    Cancelled,
    Failed(String),
}

impl<F: Frontend> Run<'_, F> {
    async fn work(&mut self) -> Result<StopReason, String> {
        let text = self.task.text.clone();
        let advice = match self.agent.observer.with(move |observer| observer.prompt(&text)).await {
            Ok(advice) => advice,
            Err(objection) => {
                tracing::warn!("the prompt was blocked by {}", objection.principles.join(", "));
                self.advise(None, objection);
                return Ok(StopReason::Refusal);
            }
        };
        self.frontend.show(&Event::UserPromptCommitted { text: &self.task.text });
        let advice = advice.map(|advice| self.advise(None, advice));
        let (cwd, model) = (self.agent.session.cwd().into(), self.agent.model().into());
        let mut end = self.turn(Record::Prompt { cwd, model, text: self.task.text.clone(), advice }).await?;
        for _ in 0..self.task.continuations.unwrap_or(0) {
            if !self.goal_unmet || !matches!(end, StopReason::EndTurn | StopReason::MaxTurnRequests) {
                break;
            }
            end = self.turn(Record::Reminder { text: goal::REMINDER.into(), starts_turn: true }).await?;
        }
        Ok(end)
    }

    async fn turn(&mut self, opening: Record) -> Result<StopReason, String> {
        self.agent.record(opening);
        self.frontend.show(&Event::TurnStarted { session: self.agent.session.id() });
        self.requests = 0;
        match self.steps().await {
            Ok(stop_reason) => {
                self.frontend.show(&Event::TurnEnded { stop_reason });
                Ok(stop_reason)
            }
            Err(Abort::Cancelled) => {
                self.frontend.show(&Event::TurnAborted { error: None });
                Ok(StopReason::Cancelled)
            }
            Err(Abort::Failed(error)) => {
                self.agent.record(Record::Rollback);
                self.agent.observer.with(|observer| observer.reset()).await;
                self.frontend.show(&Event::TurnAborted { error: Some(&error) });
                Err(error)
            }
        }
    }

    async fn steps(&mut self) -> Result<StopReason, Abort> {
        let mut was_held = false;
        loop {
            let response = self.next_response().await?;
            let (calls, mut words) = (response.reply.calls.clone(), response.reply.text.clone());
            self.agent.redactor.text(&mut words);
            self.agent.record(Record::Reply(response.reply));
            let broken = match response.finish {
                Finish::Refusal => Some(StopReason::Refusal),
                Finish::MaxTokens => Some(StopReason::MaxTokens),
                Finish::Complete => None,
            };
            let is_spent = self.requests >= self.agent.max_requests;
            if !calls.is_empty() {
                if !words.trim().is_empty() {
                    self.agent.observer.with(move |observer| observer.say(&words)).await;
                }
                if let Some(reason) = broken {
                    return Ok(self.break_off(&calls, reason).await);
                }
                self.call_tools(&calls).await;
                if is_spent {
                    return Ok(StopReason::MaxTurnRequests);
                }
                continue;
            }
            let must_end = was_held || is_spent || broken.is_some();
            let advice = self.agent.observer.with(move |observer| observer.stop(&words, must_end)).await;
            let Some(advice) = advice.filter(|_| !must_end) else {
                return Ok(broken.unwrap_or(StopReason::EndTurn));
            };
            let text = self.advise(None, advice);
            self.agent.record(Record::Reminder { text, starts_turn: false });
            was_held = true;
        }
    }

    /// Shows advice, and gives its text for the model.
    fn advise(&mut self, call: Option<&str>, mut advice: Advice) -> String {
        self.agent.redactor.text(&mut advice.text);
        self.frontend.show(&Event::Advice { id: call, principles: &advice.principles, text: &advice.text });
        advice.text
    }
}
