//! Running the tools that a response calls, one after the other.

use std::pin::pin;

use backseat_tools::{Cancel, Effect, Intent, Output};

use super::Run;
use crate::event::{Decider, Decision, Event, Frontend, StopReason};
use crate::message::{BYTES_PER_TOKEN, CallResult, ModelCall, followed_by};
use crate::observer::{Advice, Review, blocking};
use crate::permission::{Answer, Sandbox};
use crate::store::{Deed, Record};
use crate::{compact, goal};

const CANCELLED: &str = "Not run: the user cancelled the turn.";

/// Why a call did not run.
enum Refusal {
    /// The observer refused it, and so knows.
    Objected(Output, Advice),
    Other(Output),
}

impl<F: Frontend> Run<'_, F> {
    /// Leaves each call with a result, even after a cancellation.
    pub(super) async fn call_tools(&mut self, calls: &[ModelCall]) {
        for call in calls {
            if self.cancel.is_cancelled() {
                self.skip(call, CANCELLED).await;
            } else {
                let (output, review) = self.call_tool(call).await;
                self.finish(call, output, review);
            }
        }
    }

    /// Ends a turn whose last response did not come to its end. Its calls may be incomplete, so none runs.
    pub(super) async fn break_off(&mut self, calls: &[ModelCall], reason: StopReason) -> StopReason {
        for call in calls {
            self.skip(call, "Not run: your response was cut off.").await;
        }
        reason
    }

    async fn skip(&mut self, call: &ModelCall, why: &str) {
        let advice = self.not_done(call, why).await.advice.map(|advice| self.advise(Some(&call.id), advice));
        let result = CallResult::error(call, followed_by(why, advice.as_deref()));
        self.agent.record(Record::Result { result, effect: None });
    }

    async fn not_done(&mut self, call: &ModelCall, reason: &str) -> Review {
        let (call, mut reason) = (call.clone(), reason.to_owned());
        self.agent.redactor.text(&mut reason);
        self.agent.observer.with(move |observer| observer.not_done(&call.name, &call.arguments, &reason)).await
    }

    async fn call_tool(&mut self, call: &ModelCall) -> (Output, Review) {
        if call.name == goal::TOOL && self.task.continuations.is_some() {
            self.start(call, goal::TOOL);
            self.goal_unmet = false;
            return (Output::ok(goal::ACKNOWLEDGEMENT), Review::default());
        }
        let output = match self.clear(call).await {
            Ok(prepared) => self.execute(call, prepared).await,
            Err(Refusal::Objected(output, advice)) => {
                return (output, Review { advice: Some(advice), changes: Vec::new() });
            }
            Err(Refusal::Other(output)) => output,
        };
        if output.is_error && matches!(output.effect, Effect::None) {
            let review = self.not_done(call, &output.text).await;
            return (output, review);
        }
        let observed = self.agent.observer.with(move |observer| (observer.after(&output.effect), output));
        let (review, output) = observed.await;
        (output, review)
    }

    /// Takes a call past the permission mode, the observer and the user.
    async fn clear(&mut self, call: &ModelCall) -> Result<backseat_tools::Call, Refusal> {
        let (toolbox, asked) = (self.agent.toolbox.clone(), call.clone());
        let prepared = blocking(move || toolbox.prepare(&asked.name, &asked.arguments)).await;
        self.start(call, &prepared.as_ref().map_or_else(|_| call.name.clone(), backseat_tools::Call::title));

        let tool = self.agent.toolbox.tools().iter().find(|tool| tool.name == call.name);
        if let Some(why) = tool.and_then(|tool| self.agent.sandbox.refusal(tool.needs_permission)) {
            return Err(Refusal::Other(self.deny(call, Decider::Sandbox, why)));
        }
        let prepared = prepared.map_err(|error| Refusal::Other(error.into()))?;
        // Detectors come first, so that nobody is asked about a call that cannot run anyway.
        let mut question = self.consult_observer(call, prepared.intent()).await?;
        let needs_permission = prepared.permission().is_some();
        let is_open = self.agent.sandbox == Sandbox::Open;
        let is_granted = !needs_permission || is_open || self.agent.grants.cover(&call.name, prepared.intent());
        if is_granted && question.is_none() {
            if needs_permission {
                self.allow(call, if is_open { Decider::Sandbox } else { Decider::User });
            }
            return Ok(prepared);
        }
        loop {
            self.ask(call, &prepared, question.as_deref()).await.map_err(Refusal::Other)?;
            self.allow(call, Decider::User);
            // The user may have edited files meanwhile.
            let next = self.consult_observer(call, prepared.intent()).await?;
            if next.is_none() || question.is_some() {
                return Ok(prepared);
            }
            question = next;
        }
    }

    async fn consult_observer(&mut self, call: &ModelCall, intent: &Intent) -> Result<Option<String>, Refusal> {
        let intent = intent.clone();
        self.agent.observer.with(move |observer| observer.before(&intent)).await.map_err(|objection| {
            let output = self.deny(call, Decider::Detector, "a rule of the user's refuses this call.");
            Refusal::Objected(output, objection)
        })
    }

    async fn ask(
        &mut self,
        call: &ModelCall,
        prepared: &backseat_tools::Call,
        question: Option<&str>,
    ) -> Result<(), Output> {
        let asking = self.frontend.ask(prepared, question);
        let answer = self.cancel.run_until_cancelled(asking).await.unwrap_or(Answer::Cancel);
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
        Ok(())
    }

    fn allow(&mut self, call: &ModelCall, by: Decider) {
        self.frontend.show(&Event::PolicyDecision { id: &call.id, name: &call.name, decision: Decision::Allow, by });
    }

    fn deny(&mut self, call: &ModelCall, by: Decider, why: &str) -> Output {
        self.frontend.show(&Event::PolicyDecision { id: &call.id, name: &call.name, decision: Decision::Deny, by });
        Output::error(format!("Permission denied for {}: {why}", call.name))
    }

    async fn execute(&mut self, call: &ModelCall, prepared: backseat_tools::Call) -> Output {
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

    fn start(&mut self, call: &ModelCall, title: &str) {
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

    fn finish(&mut self, call: &ModelCall, output: Output, review: Review) {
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
