//! The logs of Inspect. Each sample in a log is one session.

mod archive;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet, VecDeque};

use backseat_model::Action;
use backseat_model::history::Speaker;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

pub use self::archive::Sample;
pub(crate) use self::archive::list;
use crate::atif::reply::Reply;
use crate::atif::tools::{self, Answer, Tool};
use crate::json::{Fields, Parts};
use crate::transcript::{Decoder, Format, Log, fingerprint};

pub(crate) const FORMAT: Format = Format::of::<Transcript>("inspect", recognises);

fn recognises(record: &Fields) -> bool {
    ["id", "epoch", "input", "target"].iter().all(|key| record.has(key))
        && (record.has("messages") || record.has("events"))
}

#[derive(Default, Serialize, Deserialize)]
struct Transcript {}

impl Decoder for Transcript {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let sample: Fields = serde_json::from_str(json)?;
        let id = sample.string("id").or_else(|| Some(sample.raw("id")?.get().to_owned())).unwrap_or_default();
        let key = sample.filled("uuid").unwrap_or_else(|| fingerprint(json));
        log.report.task = Some(log.report.task.take().map_or_else(|| id.clone(), |task| format!("{task}/{id}")));
        log.report.reward =
            sample.object("scores").0.first().and_then(|(_, score)| reward(&Fields::of(score).get("value")?));
        log.set_thread(Some(&key), None);
        log.set_time(sample.string("started_at").as_deref());
        Reader::new(&sample).read(&key, log);
        Ok(())
    }
}

/// A score as a number, as Inspect counts it.
fn reward(value: &Value) -> Option<f64> {
    match value {
        Value::Bool(passed) => Some(f64::from(u8::from(*passed))),
        Value::String(grade) => match grade.as_str() {
            "C" | "yes" | "true" => Some(1.0),
            "P" => Some(0.5),
            "I" | "N" | "no" | "false" => Some(0.0),
            number => number.parse().ok().filter(|number: &f64| number.is_finite()),
        },
        _ => value.as_f64(),
    }
}

/// One sample. Its `messages` are the conversation as it was at the end, which compaction may have shortened. Its
/// `events` have every reply, and the exit codes.
struct Reader<'a> {
    messages: Vec<Fields<'a>>,
    /// Those before the scoring.
    events: Vec<Fields<'a>>,
    /// The long texts, which stand elsewhere as `attachment://KEY`.
    attachments: HashMap<String, &'a RawValue>,
}

impl<'a> Reader<'a> {
    fn new(sample: &Fields<'a>) -> Self {
        let mut events = sample.objects("events");
        let scores = |event: &Fields| is(event, "type", "scorers") || is(event, "type", "scorer");
        events.truncate(events.iter().position(scores).unwrap_or(events.len()));
        Self {
            messages: sample.objects("messages"),
            events,
            attachments: sample.get("attachments").unwrap_or_default(),
        }
    }

    fn read(&self, key: &str, log: &mut Log) {
        let mut answers = self.answers();
        let conversation = self.conversation();
        let inputs = conversation.iter().filter_map(|(message, _)| message.raw("tool_calls")).map(RawValue::get);
        log.set_folder(tools::likely_folder(inputs.chain(self.attachments.values().map(|text| text.get()))).as_deref());
        for (at, (message, time)) in conversation.iter().enumerate() {
            let (key, text) = (format!("{key}:{at}"), self.text(message.raw("content")));
            log.record = at as u64 + 1;
            log.set_time(time.as_deref());
            if is(message, "role", "user") {
                log.push(&key, Action::Prompt { text, from: Speaker::User });
                continue;
            }
            log.set_model(message.string("model").as_deref());
            let calls = message.objects("tool_calls").iter().map(|call| self.tool(call)).collect();
            let is_last = conversation.get(at + 1).is_none_or(|(next, _)| is(next, "role", "user"));
            let reply = Reply::begin(&key, text, calls, is_last, log);
            for (at, call) in reply.tools.iter().enumerate() {
                call.log(&format!("{key}:{at}"), answers.get_mut(&call.id).and_then(VecDeque::pop_front), log);
            }
            reply.end(&key, log);
        }
    }

    /// The prompts and the replies in order, with their times where those are known.
    fn conversation(&self) -> Vec<(Fields<'a>, Option<String>)> {
        let spoken: Vec<_> =
            self.messages.iter().filter(|each| is(each, "role", "user") || is(each, "role", "assistant")).collect();
        let places: HashMap<_, _> =
            spoken.iter().enumerate().filter_map(|(at, each)| Some((each.filled("id")?, at))).collect();
        let kept = |message: &&Fields<'a>| (Fields(message.0.clone()), None);
        // The first prompt comes before any reply, even one that compaction has removed.
        let mut next = spoken.iter().take_while(|each| is(each, "role", "user")).count();
        let mut conversation: Vec<_> = spoken[..next].iter().map(kept).collect();
        let mut seen = HashSet::new();
        for event in self.events.iter().filter(|event| is(event, "event", "model") && event.filled("error").is_none()) {
            let Some(reply) = event.object("output").objects("choices").first().map(|choice| choice.object("message"))
            else {
                continue;
            };
            // Without an id, as in old logs, a reply cannot be told from its copy among the messages.
            let Some(id) = reply.filled("id").filter(|id| seen.insert(id.clone())) else { continue };
            match places.get(&id) {
                Some(&place) if place >= next => {
                    conversation.extend(
                        spoken[next..place]
                            .iter()
                            .filter(|each| !each.string("id").is_some_and(|id| seen.contains(&id)))
                            .map(kept),
                    );
                    next = place + 1;
                }
                _ => {}
            }
            conversation.push((reply, event.string("timestamp")));
        }
        // An agent behind a bridge gives its replies new ids, but keeps those of the calls.
        let call_id = |message: &Fields| message.objects("tool_calls").first()?.filled("id");
        let called: HashSet<_> = conversation.iter().filter_map(|(message, _)| call_id(message)).collect();
        let has_replies = !seen.is_empty();
        let is_new = |each: &&&Fields| {
            !has_replies || is(each, "role", "user") || call_id(each).is_some_and(|id| !called.contains(&id))
        };
        conversation.extend(spoken[next..].iter().filter(is_new).map(kept));
        conversation
    }

    /// What the calls with each id were answered.
    fn answers(&self) -> HashMap<String, VecDeque<Answer>> {
        let mut codes: HashMap<String, Vec<i32>> = HashMap::new();
        for event in self.events.iter().filter(|event| is(event, "event", "sandbox") && is(event, "action", "exec")) {
            codes.entry(event.string("span_id").unwrap_or_default()).or_default().extend(event.number::<i32>("result"));
        }
        let answer = |record: &Fields, key: &str| {
            let error = record.object("error");
            let text = error.string("message").unwrap_or_else(|| self.text(record.raw(key)));
            Answer { failed: error.has("type"), refused: is(&error, "type", "approval"), ..Answer::of(text) }
        };
        let mut answers: HashMap<String, VecDeque<Answer>> = HashMap::new();
        let mut span = None;
        for event in &self.events {
            if is(event, "event", "span_begin") && is(event, "type", "tool") {
                span = event.string("id");
            } else if is(event, "event", "tool") {
                // Other tools run a helper in the sandbox, whose code says nothing of their own work.
                let is_direct = is(event, "function", "bash") || is(event, "function", "python");
                let exit_code = span.take().and_then(|span| codes.get(&span)?.last().copied()).filter(|_| is_direct);
                let own = Answer { exit_code, ..answer(event, "result") };
                answers.entry(event.string("id").unwrap_or_default()).or_default().push_back(own);
            }
        }
        let from_events: HashSet<String> = answers.keys().cloned().collect();
        for message in self.messages.iter().filter(|message| is(message, "role", "tool")) {
            if let Some(id) = message.string("tool_call_id").filter(|id| !from_events.contains(id)) {
                answers.entry(id).or_default().push_back(answer(message, "content"));
            }
        }
        answers
    }

    fn tool(&self, call: &Fields) -> Tool {
        let mut input: Value = call.get("arguments").unwrap_or_default();
        self.attach(&mut input);
        Tool {
            id: call.string("id").unwrap_or_default(),
            ..Tool::made(&call.string("function").unwrap_or_default(), &input)
        }
    }

    fn attach(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.attached(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.attach(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.attach(field)),
            _ => {}
        }
    }

    fn attached(&self, text: &str) -> String {
        let attachment = text.strip_prefix("attachment://").and_then(|key| self.attachments.get(key));
        attachment.and_then(|text| crate::json::nested(text)).unwrap_or_else(|| text.to_owned())
    }

    /// The text of a string, or of a list of parts.
    fn text(&self, content: Option<&RawValue>) -> String {
        let parts = content.and_then(crate::json::nested::<Parts>).unwrap_or_default();
        parts.texts().map(|text| self.attached(text)).collect::<Vec<_>>().join("\n")
    }
}

fn is(record: &Fields, key: &str, value: &str) -> bool {
    record.string(key).is_some_and(|own| own == value)
}
