//! Gemini CLI's saved sessions: one JSON object, or lines in which a message is written again whenever it changes.
//!
//! A call is read when its status is final. Later copies have the same keys, so they are dropped, and a rewind takes
//! nothing back, because the calls did run.

use std::collections::HashSet;

use backseat_model::history::Speaker;
use backseat_model::{Action, path};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{project, tools};
use crate::json::{Fields, Parts};
use crate::transcript::{Calls, Decoder, Format, Log, Words, fingerprint};
use crate::{Host, Response};

const HOST: Host = Host::Gemini;

pub(super) const FORMAT: Format = Format::of::<Transcript>(super::NAME, recognises);

/// A message that follows the end of a turn sooner than this was not written in answer to it.
const REACTION_MILLIS: i64 = 1000;

fn recognises(record: &Fields) -> bool {
    let is_message = || {
        let kind = record.string("type");
        matches!(kind.as_deref(), Some("user" | "gemini")) && ["id", "content"].iter().all(|key| record.has(key))
    };
    is_header(record) || record.has("$set") || is_message()
}

fn is_copied_answer(record: &Fields) -> bool {
    record.string("type").is_some_and(|kind| kind == "gemini") && !record.has("model") && !record.has("toolCalls")
}

fn is_header(record: &Fields) -> bool {
    record.has("sessionId") && ["projectHash", "startTime", "messages"].iter().any(|key| record.has(key))
}

/// Compression sets the session's id again, writes the history that it keeps under new ids, and patches the old out.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Rewrite {
    #[default]
    No,
    /// The id has been set, as it also is by a resume.
    Perhaps,
    /// An answer has followed that came from no model.
    Yes,
}

#[derive(Default, Serialize, Deserialize)]
struct Transcript {
    words: Words,
    project_hash: String,
    /// The keys of the calls that have been read.
    #[serde(skip)]
    finished: HashSet<String>,
    /// The time of the latest message, in milliseconds.
    latest: Option<i64>,
    /// When the agent ended its turn, if nothing has happened since, in milliseconds.
    stopped: Option<i64>,
    rewrite: Rewrite,
    /// What the user typed, once that has been looked up.
    #[serde(skip)]
    typed: Option<HashSet<String>>,
}

impl Decoder for Transcript {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Fields = serde_json::from_str(json)?;
        if is_header(&record) {
            self.header(&record, log);
            for (place, message) in (1..).zip(record.objects("messages")) {
                log.record = place;
                self.message(&message, log);
            }
        } else if record.has("$set") {
            let update = record.object("$set");
            // A resume sets the id again.
            self.stopped.take_if(|_| update.has("sessionId"));
            self.rewrite = if update.has("sessionId") { Rewrite::Perhaps } else { Rewrite::No };
            for message in update.objects("messages") {
                // Only the latest steps of a running session are remembered, so copies of older ones must not come.
                if !log.is_followed() || millis(&message).is_none_or(|time| Some(time) >= self.latest) {
                    self.message(&message, log);
                }
            }
        } else if record.has("$patch") || record.has("$rewindTo") {
            self.rewrite = Rewrite::No;
        } else if self.rewrite == Rewrite::Perhaps && is_copied_answer(&record) {
            self.rewrite = Rewrite::Yes;
        } else if self.rewrite != Rewrite::Yes || record.has("toolCalls") {
            self.message(&record, log);
        }
        Ok(())
    }

    fn finish(&mut self, log: &mut Log) {
        self.words.next_turn(log);
    }
}

impl Transcript {
    fn header(&mut self, header: &Fields, log: &mut Log) {
        let id = header.string("sessionId");
        if header.string("kind").is_some_and(|kind| kind == "subagent") {
            let parent = log.file.as_deref().and_then(project::parent_session);
            log.set_thread(parent.as_deref().or(id.as_deref()), id.as_deref());
        } else {
            log.set_thread(id.as_deref(), None);
        }
        log.set_time(header.string("startTime").as_deref());
        let first_directory = || header.get::<Vec<String>>("directories")?.into_iter().next();
        log.set_folder(log.file.as_deref().and_then(project::of).or_else(first_directory).as_deref());
        self.project_hash = header.string("projectHash").unwrap_or_default();
    }

    fn message(&mut self, message: &Fields, log: &mut Log) {
        log.set_time(message.string("timestamp").as_deref());
        let time = millis(message);
        let is_latest = time.is_none() || time >= self.latest;
        self.latest = self.latest.max(time);
        let id = message.string("id").unwrap_or_else(|| format!("{}:{}", log.session(), log.record));
        match message.string("type").unwrap_or_default().as_str() {
            "user" => {
                let pause = self.stopped.take().zip(time).map(|(stopped, time)| time - stopped);
                let is_instant = pause.is_some_and(|pause| (1..REACTION_MILLIS).contains(&pause));
                if is_latest {
                    self.words.next_turn(log);
                }
                if let Some(text) = prompt(message, log).filter(|text| !is_instant || self.was_typed(text, log)) {
                    log.push(&id, Action::Prompt { text, from: log.speaker() });
                }
            }
            "gemini" => {
                log.set_model(message.string("model").as_deref());
                let calls = message.objects("toolCalls");
                self.stopped = time.filter(|_| calls.is_empty());
                if is_latest {
                    self.words.hold(log, &format!("{id}:said"), message.raw("content"), false);
                }
                if is_latest && !calls.is_empty() {
                    self.words.go_on(log);
                }
                for call in calls {
                    self.call(&call, &id, log);
                }
            }
            "error" => self.words.go_on(log),
            "info" if message.string("content").is_some_and(|text| text.contains("cancelled")) => self.words.go_on(log),
            "info" | "warning" => {}
            kind => log.unknown_record(kind),
        }
    }

    /// A stop hook's reason for going on is saved like a prompt that the user had queued. Only the latter is logged.
    fn was_typed(&mut self, prompt: &str, log: &Log) -> bool {
        let typed = self.typed.get_or_insert_with(|| log.file.as_deref().and_then(project::typed).unwrap_or_default());
        typed.contains(prompt.trim())
    }

    fn call(&mut self, call: &Fields, message: &str, log: &mut Log) {
        let (tool, input) = (call.string("name").unwrap_or_default(), call.raw("args"));
        let key =
            format!("{message}:{}", call.string("id").unwrap_or_else(|| fingerprint(input.map_or("", RawValue::get))));
        let status = call.string("status").unwrap_or_default();
        if !matches!(status.as_str(), "success" | "error" | "cancelled") || !self.finished.insert(key.clone()) {
            return;
        }
        if !log.has_folder() {
            log.set_folder(self.folder_shown_by(call).as_deref());
        }
        log.set_time(call.string("timestamp").as_deref());
        let answer = call.objects("result").first().map(|part| part.object("functionResponse").object("response"));
        let answer = answer.unwrap_or_default();
        let response = Response {
            content: answer.raw("output").or(answer.raw("error")),
            details: call.raw("resultDisplay"),
            failed: status != "success" || answer.has("error"),
            refused: status == "cancelled" && answer.0.is_empty(),
        };
        match tool.as_str() {
            _ if response.failed => {}
            "ask_user" => log.aside(&key, tools::answers(&call.object("args"), &response.whole_text()), Speaker::User),
            "complete_task" => log.push(&key, Action::Stop { text: tools::report(&call.object("args")) }),
            _ => {}
        }
        let mut calls = Calls::new(HOST);
        calls.begin(log, &key, &key, &tool, input);
        calls.end(log, &key, &response);
    }

    /// The session's folder, if the call gives one file both ways, or a file in a folder with the session's hash.
    fn folder_shown_by(&self, call: &Fields) -> Option<String> {
        let arguments = call.object("args");
        let asked = path::absolute(".", &arguments.string("file_path").or_else(|| arguments.string("absolute_path"))?);
        if path::is_absolute(&asked) {
            return path::ancestors(&asked).find(|at| project::is_hash_of(&self.project_hash, at)).map(str::to_owned);
        }
        let full = path::absolute("/", &call.object("resultDisplay").string("filePath")?);
        full.strip_suffix(&format!("/{asked}")).map(str::to_owned)
    }
}

fn millis(message: &Fields) -> Option<i64> {
    message.string("timestamp")?.parse().ok().map(Timestamp::as_millisecond)
}

fn prompt(message: &Fields, log: &mut Log) -> Option<String> {
    let content: Parts = message.get("content").unwrap_or_default();
    if !log.has_folder() {
        log.set_folder(content.texts().filter(|text| text.starts_with("<session_context>")).find_map(workspace));
    }
    // The parts after this mark are files.
    let typed = content.texts().scan(false, |is_attached, text| {
        (!std::mem::replace(is_attached, text.contains(tools::ATTACHMENTS))).then_some(text)
    });
    HOST.prompt_in(typed)
}

/// The folder that the opening context names.
fn workspace(context: &str) -> Option<&str> {
    let listed = || context.split_once("Workspace Directories:")?.1.lines().nth(1)?.trim().strip_prefix("- ");
    listed().or_else(|| context.split_once("working in the directory: ")?.1.lines().next())
}
