//! The Agent Trajectory Interchange Format, in which Harbor saves the runs of many agents.
//!
//! Tools keep their own names in it. Those of a known host are read by that host's code, and others by [`tools`].

mod claude;
mod printed;
pub(crate) mod reply;
mod spoken;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod tools;
mod trial;

use std::collections::{HashMap, VecDeque};

use backseat_model::Action;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use self::reply::Reply;
use self::tools::{Answer, Tool};
use crate::json::{self, Fields, Parts};
use crate::transcript::{Calls, Decoder, Format, Log, fingerprint};
use crate::{Host, Meaning, Response};

pub(crate) const FORMAT: Format = Format::of::<Trajectory>("atif", recognises);

/// How deep subagents' trajectories may nest.
const MAX_NESTING: usize = 8;
/// Harbor's names for the agents that we know as hosts.
const HOSTS: &[(&str, &str)] = &[
    ("claude-code", "claude"),
    ("codex", "codex"),
    ("copilot-cli", "copilot"),
    ("gemini-cli", "gemini"),
    ("opencode", "opencode"),
    ("pi", "pi"),
    ("qwen-coder", "qwen"),
];

fn recognises(record: &Fields) -> bool {
    let is_trajectory =
        |document: &Fields| document.has("schema_version") && document.has("steps") && document.has("agent");
    is_trajectory(record) || is_trajectory(&record.object("trajectory"))
}

/// A file may hold several, one on each line.
#[derive(Default, Serialize, Deserialize)]
struct Trajectory {}

impl Decoder for Trajectory {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let outer: Fields = serde_json::from_str(json)?;
        let inner = outer.object("trajectory");
        // Published runs wrap the document in what is known of the trial.
        let document = if inner.has("steps") { &inner } else { &outer };
        let name = trial::describe(&outer, log);
        let id = ["trajectory_id", "session_id"].iter().find_map(|key| document.filled(key));
        log.set_thread(id.or(name).as_deref(), None);
        log.set_time(outer.string("started_at").as_deref());
        read(document, &fingerprint(json), 0, log);
        Ok(())
    }
}

/// Logs a document's steps. Ids repeat across documents, so the keys start with the `key` of this one.
fn read(document: &Fields, key: &str, depth: usize, log: &mut Log) {
    let (agent, mut steps) = (document.object("agent"), document.objects("steps"));
    steps.retain(|step| !step.flag("is_copied_context"));
    let name = agent.string("name").unwrap_or_default();
    let host = HOSTS.iter().find(|(theirs, _)| *theirs == name).and_then(|(_, ours)| Host::named(ours));
    log.set_model(agent.string("model_name").as_deref());
    if depth == 0 {
        log.set_folder(folder(&agent, &steps).as_deref());
        let branches: Option<Vec<String>> = agent.object("extra").get("git_branches");
        log.set_branch(branches.filter(|all| all.len() == 1).as_ref().map(|all| all[0].as_str()));
    }
    let mut records = claude::Records::of(&name, &steps);
    let own = log.subagent().map(str::to_owned);
    let mut embedded = if depth < MAX_NESTING { document.objects("subagent_trajectories") } else { Vec::new() };
    let read_embedded = |document: &Fields, log: &mut Log| {
        let id = document.string("trajectory_id").unwrap_or_else(|| "subagent".into());
        log.set_thread(None, Some(&id));
        read(document, &format!("{key}:{id}"), depth + 1, log);
    };

    for (at, (step, is_last)) in steps.iter().zip(ends_of_turns(&steps)).enumerate() {
        let extra = step.object("extra");
        log.record = step.number("step_id").unwrap_or(at as u64 + 1);
        log.set_thread(None, subagent(step).or_else(|| own.clone()).as_deref());
        log.set_time(step.string("timestamp").as_deref());
        log.set_model(step.string("model_name").as_deref());
        log.set_folder(extra.string("cwd").as_deref());
        let (key, message) = (format!("{key}:{at}"), step.get::<Parts>("message").unwrap_or_default());
        match (step.string("source").as_deref(), &mut records) {
            (Some("user"), Some(records)) => records.user(&key, &message.joined(), log),
            (Some("agent"), Some(records)) => records.reply(step, &key, &message.joined(), !is_last, log),
            (Some("user"), None) => {
                let text = host.map_or_else(|| Some(message.joined()), |host| host.prompt_in(message.texts()));
                if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
                    log.push(&key, Action::Prompt { text, from: log.speaker() });
                }
            }
            (Some("agent"), None) => reply(step, &key, message.joined(), host, is_last, log),
            _ => {}
        }
        let results = step.object("observation").objects("results");
        for reference in results.iter().flat_map(|result| result.objects("subagent_trajectory_ref")) {
            let id = reference.string("trajectory_id");
            if let Some(at) = embedded.iter().position(|each| each.string("trajectory_id") == id) {
                read_embedded(&embedded.remove(at), log);
            }
        }
    }
    if let Some(records) = records {
        records.finish(log);
    }
    for document in &embedded {
        read_embedded(document, log);
    }
    log.set_thread(None, own.as_deref());
}

/// The folder in which the run began: as it is on record, or else as its calls suggest.
fn folder(agent: &Fields, steps: &[Fields]) -> Option<String> {
    let extra = agent.object("extra");
    let recorded = steps.iter().find_map(|step| step.object("extra").filled("cwd"));
    let recorded =
        recorded.or_else(|| extra.filled("cwd")).or_else(|| extra.get::<Vec<String>>("cwds")?.into_iter().next());
    let shown = || {
        printed::first_folder(&text_of(
            steps.iter().find_map(|step| step.object("observation").objects("results").pop())?.raw("content"),
        ))
    };
    let inputs = steps
        .iter()
        .filter_map(|step| step.raw("tool_calls").or_else(|| step.raw("message").filter(|_| step.has("observation"))));
    recorded.or_else(shown).or_else(|| tools::likely_folder(inputs.map(RawValue::get)))
}

/// The subagent whose step Harbor has put among the main agent's.
fn subagent(step: &Fields) -> Option<String> {
    let extra = step.object("extra");
    extra.flag("is_sidechain").then(|| extra.filled("agent_id").unwrap_or_else(|| "subagent".into()))
}

/// For each step, whether its agent takes no other before the next prompt.
fn ends_of_turns(steps: &[Fields]) -> Vec<bool> {
    let mut goes_on = HashMap::new();
    let mut ends = vec![false; steps.len()];
    for (step, ends) in steps.iter().zip(&mut ends).rev() {
        let source = step.string("source").unwrap_or_default();
        if source != "system" {
            *ends = goes_on.insert(subagent(step), source == "agent") != Some(true);
        }
    }
    ends
}

fn reply(step: &Fields, key: &str, text: String, host: Option<Host>, is_last: bool, log: &mut Log) {
    let (calls, results) = (step.objects("tool_calls"), step.object("observation").objects("results"));
    let tool = |call: &Fields| Tool {
        id: call.string("tool_call_id").unwrap_or_default(),
        name: call.string("function_name").or_else(|| call.string("tool_name")).unwrap_or_default(),
        input: call.raw("arguments").unwrap_or(RawValue::NULL).to_owned(),
    };
    let (text, tools) = match spoken::calls(&text, !results.is_empty()).filter(|_| calls.is_empty() && host.is_none()) {
        Some(spoken) => spoken,
        None => (text, calls.iter().map(tool).collect()),
    };
    let reply = Reply::begin(key, text, tools, is_last, log);
    // A terminal shows one screen for all that was typed into it.
    let screen = results.first().filter(|_| results.len() == 1).map(|result| text_of(result.raw("content")));
    let mut screen = screen.as_deref().map(printed::Screen::new);
    let mut results = Results::of(step);
    for (at, tool) in reply.tools.iter().enumerate() {
        let (key, result) = (format!("{key}:{at}"), results.take(&tool.id));
        let result = result.as_ref();
        let is_native =
            |host: &Host| !tool.is_flattened() && !matches!(host.before(&tool.name, &tool.input), Meaning::Unknown);
        if let Some(host) = host.filter(is_native) {
            native(host, tool, result, &key, log);
        } else if tool.is_typed() && screen.is_some() {
            tool.log_typed(&key, screen.as_mut(), log);
        } else if tool.is_typed() {
            let own = result.map(|result| text_of(result.raw("content")));
            tool.log_typed(&key, own.as_deref().map(printed::Screen::new).as_mut(), log);
        } else {
            let answer = result
                .map(|result| Answer { failed: has_failed(result), ..Answer::of(text_of(result.raw("content"))) });
            tool.log(&key, answer, log);
        }
    }
    reply.end(key, log);
}

fn native(host: Host, tool: &Tool, result: Option<&Fields>, key: &str, log: &mut Log) {
    let mut calls = Calls::new(host);
    calls.begin(log, key, key, &tool.name, Some(&tool.input));
    let Some(result) = result else { return };
    let response = Response { content: result.raw("content"), failed: has_failed(result), ..Response::default() };
    calls.end(log, key, &response);
}

/// The results of one step that no call has taken yet.
#[derive(Default)]
struct Results<'a> {
    named: HashMap<String, Fields<'a>>,
    unnamed: VecDeque<Fields<'a>>,
}

impl<'a> Results<'a> {
    fn of(step: &Fields<'a>) -> Self {
        let mut results = Self::default();
        for result in step.object("observation").objects("results") {
            if let Some(id) = result.filled("source_call_id") {
                results.named.insert(id, result);
            } else {
                results.unnamed.push_back(result);
            }
        }
        results
    }

    /// The result that names the call `id`, or else the next one that names none.
    fn take(&mut self, id: &str) -> Option<Fields<'a>> {
        self.named.remove(id).or_else(|| self.unnamed.pop_front())
    }
}

fn has_failed(result: &Fields) -> bool {
    let extra = result.object("extra");
    ["tool_result_is_error", "is_error", "isError"].iter().any(|key| extra.flag(key)) || extra.filled("error").is_some()
}

/// The text of a string, or of a list of parts.
fn text_of(content: Option<&RawValue>) -> String {
    content.and_then(json::nested::<Parts>).unwrap_or_default().joined()
}
