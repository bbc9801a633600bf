//! Gemini CLI's saved sessions: one JSON object, or lines in which a message is written again whenever it changes.
//!
//! A call is read when its status is final. Later copies have the same keys, so they are dropped, and a rewind takes
//! nothing back, because the calls did run.

use std::collections::HashSet;

use backseat_model::{Action, path};
use jiff::{SignedDuration, Timestamp};

use super::{project, tools};
use crate::json::{Fields, Parts};
use crate::transcript::{Calls, Decoder, Format, Log, fingerprint};
use crate::{Host, Response};

const HOST: Host = Host::Gemini;

pub(crate) const FORMAT: Format = Format { host: HOST.name(), recognises, decoder: || Box::new(Transcript::new()) };

/// A message that follows the end of a turn sooner than this was not written in answer to it.
const REACTION_TIME: SignedDuration = SignedDuration::from_secs(1);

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
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rewrite {
    No,
    /// The id has been set, as it also is by a resume.
    Perhaps,
    /// An answer has followed that came from no model.
    Yes,
}

struct Transcript {
    calls: Calls,
    project_hash: String,
    /// The keys of the calls that have been read.
    finished: HashSet<String>,
    /// When the agent ended its turn, if nothing has happened since.
    stopped: Option<Timestamp>,
    rewrite: Rewrite,
    /// What the user typed, once that has been looked up.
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
                self.message(&message, log);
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
}

impl Transcript {
    fn new() -> Self {
        Self {
            calls: Calls::new(HOST),
            project_hash: String::new(),
            finished: HashSet::new(),
            stopped: None,
            rewrite: Rewrite::No,
            typed: None,
        }
    }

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
        let time = message.string("timestamp");
        log.set_time(time.as_deref());
        let time = time.and_then(|time| time.parse::<Timestamp>().ok());
        let id = message.string("id").unwrap_or_else(|| format!("{}:{}", log.session(), log.record));
        match message.string("type").unwrap_or_default().as_str() {
            "user" => {
                let pause = self.stopped.take().zip(time).map(|(stopped, time)| time.duration_since(stopped));
                let is_instant = pause.is_some_and(|pause| pause.is_positive() && pause < REACTION_TIME);
                if let Some(prompt) = prompt(message, log).filter(|prompt| !is_instant || self.was_typed(prompt, log)) {
                    log.push(&id, prompt);
                }
            }
            "gemini" => {
                log.set_model(message.string("model").as_deref());
                let calls = message.objects("toolCalls");
                self.stopped = time.filter(|_| calls.is_empty());
                for call in calls {
                    self.call(&call, &id, log);
                }
            }
            "info" | "warning" | "error" => {}
            kind => log.unknown_record(kind),
        }
    }

    /// A stop hook's reason for going on is saved like a prompt that the user had queued. Only the latter is logged.
    fn was_typed(&mut self, prompt: &Action, log: &Log) -> bool {
        let typed = self.typed.get_or_insert_with(|| log.file.as_deref().and_then(project::typed).unwrap_or_default());
        matches!(prompt, Action::Prompt { text, .. } if typed.contains(text.trim()))
    }

    fn call(&mut self, call: &Fields, message: &str, log: &mut Log) {
        let tool = call.string("name").unwrap_or_default();
        let id = call.string("id").unwrap_or_else(|| fingerprint(call.raw("args").map_or("", |args| args.get())));
        let key = format!("{message}:{id}");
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
        let (content, details) = (answer.raw("output").or(answer.raw("error")), call.raw("resultDisplay"));
        self.calls.begin(log, &id, &key, &tool, call.raw("args"));
        self.calls.end(log, &id, &Response { content, details, failed: status != "success" || answer.has("error") });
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

fn prompt(message: &Fields, log: &mut Log) -> Option<Action> {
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
