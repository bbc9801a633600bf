//! Copilot's saved sessions: a log of events, with those of subagents among them.

use std::collections::VecDeque;

use backseat_model::Action;
use backseat_model::history::Speaker;
use serde::{Deserialize, Serialize};

use super::tools;
use crate::json::Fields;
use crate::transcript::{self, Calls, Decoder, Format, Kept, Log, Words};
use crate::{Host, Response, call};

const HOST: Host = Host::Copilot;

pub(super) const FORMAT: Format = Format::of::<Transcript>(super::NAME, recognises);

/// The families of event. Only a few of their members tell of an action.
const FAMILIES: &[&str] = &[
    "assistant.",
    "external_tool.",
    "hook.",
    "model.",
    "permission.",
    "session.",
    "skill.",
    "subagent.",
    "system.",
    "tool.",
    "user.",
];
/// How many running shells are remembered, and how many calls that ask about one or put a question.
const MAX_NOTED: usize = 64;

fn recognises(record: &Fields) -> bool {
    record.has("data") && record.has("id") && record.string("type").is_some_and(|it| call::opens_with(&it, FAMILIES))
}

#[derive(Serialize, Deserialize)]
struct Transcript {
    calls: Calls,
    words: Words,
    /// The shells that are still running, and the ids that hooks have for the calls that started them.
    shells: VecDeque<(String, String)>,
    /// The open calls whose result means little without their input.
    inputs: VecDeque<(String, Kept)>,
}

impl Default for Transcript {
    fn default() -> Self {
        Self { calls: Calls::new(HOST), words: Words::default(), shells: VecDeque::new(), inputs: VecDeque::new() }
    }
}

impl Decoder for Transcript {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Fields = serde_json::from_str(json)?;
        let kind = record.string("type").unwrap_or_default();
        if kind.starts_with("hook.") {
            return Ok(());
        }
        let data = record.object("data");
        let key = record.string("id").unwrap_or_else(|| format!("{}:{}", log.session(), log.record));
        let session = data.string("sessionId").filter(|_| kind == "session.start");
        let subagent = record.string("agentId").or_else(|| data.string("parentToolCallId"));
        log.set_thread(session.as_deref(), subagent.as_deref());
        log.set_time(record.string("timestamp").as_deref());
        match kind.as_str() {
            "session.start" | "session.resume" | "session.context_changed" => {
                let context = if data.has("context") { data.object("context") } else { data };
                log.set_folder(context.string("cwd").as_deref());
                log.set_branch(context.string("branch").as_deref());
            }
            "user.message" => {
                self.words.next_turn(log);
                let is_agents = data.string("source").is_some_and(|source| source.starts_with("agent-"));
                if let Some(text) = HOST.prompt_in(data.string("content").as_deref()) {
                    log.push(
                        &key,
                        Action::Prompt { text, from: if is_agents { Speaker::Agent } else { log.speaker() } },
                    );
                }
            }
            "assistant.message" => {
                log.set_model(data.string("model").as_deref());
                self.words.hold(log, &key, data.raw("content"), false);
                if !data.objects("toolRequests").is_empty() {
                    self.words.go_on(log);
                }
            }
            "tool.execution_start" => self.begin(&data, &key, log),
            "tool.execution_complete" => self.end(&data, &key, log),
            "subagent.completed" | "session.shutdown" => self.words.next_turn(log),
            "abort" | "session.error" => self.words.go_on(log),
            kind if call::opens_with(kind, FAMILIES) => {}
            kind => log.unknown_record(kind),
        }
        Ok(())
    }

    fn finish(&mut self, log: &mut Log) {
        self.words.end(log, |_| true);
    }
}

fn note<T>(list: &mut VecDeque<(String, T)>, id: String, value: T) {
    if list.len() >= MAX_NOTED {
        list.pop_front();
    }
    list.push_back((id, value));
}

impl Transcript {
    fn begin(&mut self, data: &Fields, key: &str, log: &mut Log) {
        let (id, tool) = (data.string("toolCallId").unwrap_or_default(), data.string("toolName").unwrap_or_default());
        self.calls.begin(log, &id, key, &tool, data.raw("arguments"));
        if matches!(tool.as_str(), "ask_user" | "read_bash" | "read_powershell") {
            note(&mut self.inputs, id, log.keep(data.raw("arguments")));
        }
    }

    fn end(&mut self, data: &Fields, key: &str, log: &mut Log) {
        let id = data.string("toolCallId").unwrap_or_default();
        let (result, error) = (data.object("result"), data.object("error"));
        let response = Response {
            content: result.raw("content").or(error.raw("message")),
            details: result.raw("detailedContent"),
            failed: !data.flag("success"),
            refused: error.string("code").is_some_and(|code| code == "denied" || code == "rejected"),
        };
        if let Some((_, input)) =
            self.inputs.iter().position(|(call, _)| *call == id).and_then(|at| self.inputs.remove(at))
        {
            self.answer(&Fields::of(&log.recall(&input)), &response, key, log);
        }
        let Some((stamp, action)) = self.calls.outcome(log, &id, &response) else { return };
        if matches!(&action, Action::Ran { result, .. } if result.exit_code.is_none())
            && let Some((shell, call)) = tools::printed(&response.whole_text()).1.zip(stamp.call())
        {
            note(&mut self.shells, shell, call.to_owned());
        }
        log.push_stamped(stamp, action);
    }

    /// Logs the user's answer to a question, or more of a shell's output.
    fn answer(&self, input: &Fields, response: &Response, key: &str, log: &mut Log) {
        let (text, shell) = (response.whole_text(), input.string("shellId"));
        if let Some((_, call)) = self.shells.iter().rfind(|(id, _)| Some(id) == shell.as_ref() && !response.failed) {
            log.push_stamped(log.stamp(key, None).of_call(call), Action::Collected { result: tools::printed(&text).0 });
        }
        let answer = ["User selected: ", "User responded: "].iter().find_map(|opening| text.strip_prefix(opening));
        let question = input.string("question").or_else(|| input.string("message"));
        log.aside(key, transcript::answers(question.zip(answer.map(str::to_owned))), Speaker::User);
    }
}
