//! Running the tools that a response calls, one after the other.

use std::pin::pin;

use backseat_tools::{Cancel, Intent, Output};

use super::Run;
use crate::event::{Decider, Decision, Event, Frontend, StopReason};
use crate::message::{BYTES_PER_TOKEN, Call, CallResult, followed_by};
use crate::observer::{Review, blocking};
use crate::permission::{Answer, Sandbox};
use crate::store::{Deed, Record};
use crate::{compact, goal};

const CANCELLED: &str = "Not run: the user cancelled the turn.";

/// Why a call may run.
enum Permit {
    Standing,
    /// The user was asked, which may have taken any time.
    JustGiven,
}

impl<F: Frontend> Run<'_, F> {
    /// Leaves each call with a result, even after a cancellation.
    pub(super) async fn call_tools(&mut self, calls: &[Call]) {
        for call in calls {
            if self.cancel.is_cancelled() {
                self.skip(call, CANCELLED);
            } else {
                let (output, review) = self.call_tool(call).await;
                self.finish(call, output, review);
            }
        }
    }

    /// Ends a turn whose last response did not come to its end. Its calls may be incomplete, so none runs.
    pub(super) fn break_off(&mut self, calls: &[Call], reason: StopReason) -> StopReason {
        for call in calls {
            self.skip(call, "Not run: your response was cut off.");
        }
        reason
    }

    fn skip(&mut self, call: &Call, why: &str) {
        self.agent.record(Record::Result { result: CallResult::error(call, why), effect: None });
    }

    async fn call_tool(&mut self, call: &Call) -> (Output, Review) {
        let unseen = |output| (output, Review::default());
        if call.name == goal::TOOL && self.task.continuations.is_some() {
            self.start(call, goal::TOOL);
            self.goal_unmet = false;
            return unseen(Output::ok(goal::ACKNOWLEDGEMENT));
        }
        let (toolbox, asked) = (self.agent.toolbox.clone(), call.clone());
        let prepared = blocking(move || toolbox.prepare(&asked.name, &asked.arguments)).await;
        self.start(call, &prepared.as_ref().map_or_else(|_| call.name.clone(), backseat_tools::Call::title));

        let tool = self.agent.toolbox.tools().iter().find(|tool| tool.name == call.name);
        if let Some(why) = tool.and_then(|tool| self.agent.sandbox.refusal(tool.needs_permission)) {
            return unseen(self.deny(call, Decider::Sandbox, why));
        }
        let prepared = match prepared {
            Ok(prepared) => prepared,
            Err(error) => return unseen(error.into()),
        };
        // Detectors come first, so that nobody is asked about a call that cannot run anyway.
        if let Err(refusal) = self.consult_observer(call, prepared.intent()).await {
            return refusal;
        }
        let output = match self.permit(call, &prepared).await {
            Ok(Permit::Standing) => self.execute(call, prepared).await,
            Ok(Permit::JustGiven) => match self.consult_observer(call, prepared.intent()).await {
                Ok(()) => self.execute(call, prepared).await,
                Err(refusal) => return refusal,
            },
            Err(refusal) => refusal,
        };
        let observed = self.agent.observer.with(move |observer| (observer.after(&output.effect), output));
        let (review, output) = observed.await;
        (output, review)
    }

    async fn consult_observer(&mut self, call: &Call, intent: &Intent) -> Result<(), (Output, Review)> {
        let intent = intent.clone();
        self.agent.observer.with(move |observer| observer.before(&intent)).await.map_err(|objection| {
            let output = self.deny(call, Decider::Detector, "a rule of the user's refuses this call.");
            (output, Review { advice: Some(objection), changes: Vec::new() })
        })
    }

    async fn permit(&mut self, call: &Call, prepared: &backseat_tools::Call) -> Result<Permit, Output> {
        if prepared.permission().is_none() {
            return Ok(Permit::Standing);
        }
        let by = if self.agent.sandbox == Sandbox::Open { Decider::Sandbox } else { Decider::User };
        let must_ask = by == Decider::User && !self.agent.grants.cover(&call.name, prepared.intent());
        if must_ask {
            let answer = self.cancel.run_until_cancelled(self.frontend.ask(prepared)).await.unwrap_or(Answer::Cancel);
            self.denied |= matches!(answer, Answer::No | Answer::Unattended);
            match answer {
                Answer::Once => {}
                Answer::Always => self.agent.grants.add(&call.name, prepared.intent()),
                Answer::No => return Err(self.deny(call, Decider::User, "the user said no. Do not retry.")),
                Answer::Unattended => {
                    let why = "the call needs the user's approval, and nobody is there to give it. Do not retry.";
                    return Err(self.deny(call, Decider::Sandbox, why));
                }
                Answer::Cancel => {
                    self.cancel.cancel();
                    return Err(Output::error(CANCELLED));
                }
            }
        }
        self.frontend.show(&Event::PolicyDecision { id: &call.id, name: &call.name, decision: Decision::Allow, by });
        Ok(if must_ask { Permit::JustGiven } else { Permit::Standing })
    }

    fn deny(&mut self, call: &Call, by: Decider, why: &str) -> Output {
        self.frontend.show(&Event::PolicyDecision { id: &call.id, name: &call.name, decision: Decision::Deny, by });
        Output::error(format!("Permission denied for {}: {why}", call.name))
    }

    async fn execute(&mut self, call: &Call, prepared: backseat_tools::Call) -> Output {
        self.frontend.show(&Event::ToolCallProgress { id: &call.id, name: &call.name });
        let (stop, cancel) = (Cancel::new(), &self.cancel);
        let stopped = stop.clone();
        let mut running = pin!(blocking(move || prepared.run(&stopped)));
        if let Some(output) = cancel.run_until_cancelled(&mut running).await {
            return output;
        }
        // Waiting for the tool to give up is what leaves no process behind.
        stop.cancel();
        running.await
    }

    fn start(&mut self, call: &Call, title: &str) {
        let (mut title, mut arguments) = (title.to_owned(), call.arguments.clone());
        self.agent.redactor.text(&mut title);
        self.agent.redactor.json(&mut arguments);
        self.frontend.show(&Event::ToolCallStarted {
            id: &call.id,
            name: &call.name,
            title: &title,
            arguments: &arguments,
        });
    }

    fn finish(&mut self, call: &Call, output: Output, review: Review) {
        let Output { text, is_error, mut metadata, effect, .. } = output;
        let mut result = CallResult { id: call.id.clone(), name: call.name.clone(), text, is_error };
        self.agent.redactor.text(&mut result.text);
        metadata.values_mut().for_each(|value| self.agent.redactor.json(value));
        if result.text.len() / BYTES_PER_TOKEN > compact::capacity(self.agent.provider.context_window) {
            compact::narrow(&mut result);
        }
        let CallResult { id, name, text, is_error } = &result;
        self.frontend.show(&Event::ToolCallFinished { id, name, is_error: *is_error, text, metadata: &metadata });
        let advice = review.advice.map(|advice| self.advise(Some(&call.id), advice));
        result.text = followed_by(&result.text, advice.as_deref());
        self.agent.record(Record::Result { result, effect: Deed::of(effect, review.changes) });
    }
}
