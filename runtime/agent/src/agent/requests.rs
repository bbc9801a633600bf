//! Getting the next response, through failures and a full context.

use super::{Abort, Run};
use crate::event::{Event, Frontend, Purpose};
use crate::message::{self, BYTES_PER_TOKEN, Message};
use crate::provider::{Delta, Failure, FailureKind, Finish, Request, Response};
use crate::store::Record;
use crate::{compact, retry};

impl<F: Frontend> Run<'_, F> {
    pub(super) async fn next_response(&mut self) -> Result<Response, Abort> {
        let room = compact::capacity(self.agent.provider.context_window);
        if self.request_tokens() > room {
            self.compact(room).await?;
        }
        let mut result = self.request(None).await?;
        if let Err(Failure { kind: FailureKind::Overflow { window }, .. }) = result {
            let known = &mut self.agent.provider.context_window;
            *known = window.unwrap_or(*known);
            // Whatever we believed, there is no room for as much as was just sent.
            let room = compact::capacity(*known).min(message::tokens(self.agent.session.messages()));
            self.compact(room).await?;
            result = self.request(None).await?;
        }
        let response = result.map_err(|failure| Abort::Failed(failure.message))?;
        let counted = response.usage.map(|usage| usage.input_tokens).filter(|&tokens| tokens > 0);
        self.agent.counted = counted.map(|tokens| (self.agent.session.messages().len(), tokens));
        Ok(response)
    }

    /// The size of the next request: the provider's own count as far as it goes, and a guess for the rest.
    fn request_tokens(&self) -> usize {
        let (counted, tokens) = self.agent.counted.unwrap_or_else(|| {
            let tools = self.tools.iter().map(|tool| tool.description.len() + tool.schema.to_string().len());
            (0, (self.system.len() + tools.sum::<usize>()) / BYTES_PER_TOKEN)
        });
        tokens + message::tokens(&self.agent.session.messages()[counted..])
    }

    async fn compact(&mut self, room: usize) -> Result<(), Abort> {
        let compact::Split { older, latest } = compact::split(self.agent.session.messages(), &self.task.text, room);
        let mut messages = Vec::new();
        if !older.is_empty() {
            let (material, extract) = (compact::transcript(older, room / 2), compact::transcript(older, room / 8));
            let summary = match self.request(Some(&[Message::User { text: material }])).await? {
                Ok(response) if response.finish != Finish::Refusal && !response.reply.text.trim().is_empty() => {
                    response.reply.text
                }
                // A rough extract lets the work go on, and the next request shows whether the provider is down.
                _ => extract,
            };
            let is_request = |message: &Message| compact::holds(message, &self.task.text);
            let request = (!latest.iter().any(is_request)).then_some(self.task.text.as_str());
            messages.push(compact::stand_in(&summary, request));
        }
        messages.extend(latest);
        if messages != self.agent.session.messages() {
            tracing::info!("shortened the conversation to fit the model's context");
            self.agent.record(Record::Compaction { messages });
            self.agent.observer.with(|observer| observer.reset()).await;
        }
        Ok(())
    }

    /// Asks for the next step, or for a summary of the material, and tries again while that may help.
    async fn request(&mut self, material: Option<&[Message]>) -> Result<Result<Response, Failure>, Abort> {
        let Self { agent, frontend, cancel, .. } = self;
        let (request, purpose) = match material {
            Some(messages) => (Request { system: compact::INSTRUCTIONS, tools: &[], messages }, Purpose::Compaction),
            None => (
                Request { system: &self.system, tools: &self.tools, messages: agent.session.messages() },
                Purpose::Turn,
            ),
        };
        let (model, mut attempt) = (agent.provider.model(), 0);
        while !cancel.is_cancelled() {
            attempt += 1;
            self.requests = self.requests.saturating_add(1);
            frontend.show(&Event::LlmCallStarted { model, attempt, purpose });
            let show = |delta: Delta<'_>| match delta {
                _ if purpose == Purpose::Compaction => {}
                Delta::Text(text) => frontend.show(&Event::AssistantText { text }),
                Delta::Thought { text, starts_block } => frontend.show(&Event::AssistantThought { text, starts_block }),
            };
            let result = cancel.run_until_cancelled(agent.provider.attempt(request, agent.session.id(), show)).await;
            let (usage, error) = match &result {
                Some(Ok(response)) => (response.usage, None),
                Some(Err(failure)) => (None, Some(failure.message.as_str())),
                None => (None, Some("cancelled")),
            };
            frontend.show(&Event::LlmCallFinished { model, attempt, usage, error });
            let failure = match result.ok_or(Abort::Cancelled)? {
                Ok(response) => return Ok(Ok(response)),
                Err(failure) => failure,
            };
            let Some(wait) = retry::wait(&failure, attempt) else { return Ok(Err(failure)) };
            tracing::warn!("{}; trying again in {:.1} s", failure.message, wait.as_secs_f64());
            cancel.run_until_cancelled(tokio::time::sleep(wait)).await;
        }
        Err(Abort::Cancelled)
    }
}
