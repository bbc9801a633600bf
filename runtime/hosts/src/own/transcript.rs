//! Our agent's saved sessions. A result records what its call did, with whole files, so nothing has to be inferred.
//!
//! A turn that was rolled back or compacted away still did its work, so every record counts.

use backseat_model::history::Speaker;
use backseat_model::{Action, Before, Effect, Excerpt, FileChange};
use serde::{Deserialize, Serialize};

use crate::json::Fields;
use crate::transcript::{Decoder, Format, Kept, Log, Words};

pub(crate) const FORMAT: Format = Format::of::<Transcript>(super::NAME, recognises);

const HEADER: &str = "backseat.session";
/// The latest version of the format that this reader knows.
const VERSION: u32 = 1;

fn recognises(record: &Fields) -> bool {
    record.string("type").as_deref() == Some(HEADER)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Saved {
    path: String,
    moved_to: Option<String>,
    created: bool,
    before: Option<String>,
    after: Option<String>,
}

impl From<Saved> for FileChange {
    fn from(Saved { path, moved_to, created, before, after }: Saved) -> Self {
        let before = before.map_or(if created { Before::Absent } else { Before::Present }, Before::Content);
        Self { path, moved_to, before, effect: after.map_or(Effect::Delete, Effect::Write) }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Transcript {
    words: Words,
    /// The calls of the latest reply.
    calls: Kept,
    /// Numbers the steps. Unlike a line number, it is the same in a copy with blank lines.
    steps: u64,
}

impl Decoder for Transcript {
    fn record(&mut self, json: &str, log: &mut Log) -> serde_json::Result<()> {
        let record: Fields = serde_json::from_str(json)?;
        log.set_time(record.string("time").as_deref());
        log.set_model(record.string("model").as_deref());
        log.set_folder(record.string("cwd").as_deref());
        match record.string("type").as_deref().unwrap_or_default() {
            HEADER => {
                log.set_thread(record.string("id").as_deref(), None);
                if record.number::<u32>("version").is_some_and(|version| version > VERSION) {
                    log.warn("a later version of backseat wrote it, so some of it may be misread");
                }
            }
            "prompt" => {
                self.words.next_turn(log);
                let text = record.string("text").unwrap_or_default();
                log.push(&self.next_key(log), Action::Prompt { text, from: Speaker::User });
            }
            "reply" => {
                let key = self.next_key(log);
                self.words.hold(log, &key, record.raw("text"), true);
                self.calls = log.keep(record.raw("calls"));
                if !record.objects("calls").is_empty() {
                    self.words.go_on(log);
                }
            }
            "result" if record.has("effect") => self.effect(&record, log),
            "result" if record.flag("is_error") => self.error(&record, log),
            "reminder" => self.words.next_turn(log),
            "rollback" => self.words.go_on(log),
            "result" | "compaction" => {}
            kind => log.unknown_record(kind),
        }
        Ok(())
    }

    fn finish(&mut self, log: &mut Log) {
        self.words.next_turn(log);
    }
}

impl Transcript {
    /// Logs a call that did nothing.
    fn error(&mut self, record: &Fields, log: &mut Log) {
        let (id, key) = (record.string("id").unwrap_or_default(), self.next_key(log));
        let calls = log.recall(&self.calls);
        let calls: Vec<Fields> = crate::json::nested(&calls).unwrap_or_default();
        let made = calls.iter().find(|call| call.string("id").as_ref() == Some(&id));
        let reason = record.string("text").unwrap_or_default();
        let undone = |call: &Fields| super::undone(&call.string("name")?, call.raw("arguments")?.get(), &reason);
        if let Some((ended, folder)) = made.and_then(undone) {
            log.push_stamped(log.stamp(&key, folder.as_deref()).of_call(&key), ended);
        }
    }

    fn effect(&mut self, record: &Fields, log: &mut Log) {
        let (effect, key) = (record.object("effect"), self.next_key(log));
        let stamp = log.stamp(&key, effect.string("dir").as_deref()).of_call(&key);
        let text = |key| effect.string(key).unwrap_or_default();
        match text("type").as_str() {
            "read" => {
                let lines = effect.number("first_line").zip(effect.string("text"));
                let shown = lines.map(|(start, text)| Excerpt { start, text, reaches_end: effect.flag("reaches_end") });
                log.push_stamped(stamp, Action::Read { path: text("path"), shown });
            }
            "wrote" => match record.get::<Saved>("effect") {
                Some(saved) => log.push_stamped(stamp, Action::Change(vec![saved.into()])),
                None => log.unknown_record("result/wrote"),
            },
            "ran" => {
                let argv: Vec<String> = effect.get("argv").unwrap_or_default();
                let changes = effect.get::<Vec<Saved>>("changes").into_iter().flatten().map(Into::into).collect();
                let (exit_code, truncated) = (effect.number("exit_code").unwrap_or(-1), effect.flag("truncated"));
                let ran = super::ran(&argv, [&text("stdout"), &text("stderr")], exit_code, truncated, changes);
                log.push_stamped(stamp.clone(), Action::Command { command: super::command(&argv) });
                log.push_stamped(stamp, ran);
            }
            kind => log.unknown_record(&format!("result/{kind}")),
        }
    }

    /// It also stands for a call's id, since some servers use the same id in every reply.
    fn next_key(&mut self, log: &Log) -> String {
        self.steps += 1;
        format!("{}:{}", log.session(), self.steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::{self, SavedSession, Source};

    /// Sessions that were saved in version 1 must stay readable, so this sample never changes.
    const VERSION_1: &str = r#"{"type":"backseat.session","version":1,"id":"s","cwd":"/r","time":"2026-01-02T03:04:05.000Z"}
{"type":"prompt","cwd":"/r","model":"m","text":"go","advice":"<backseat>…</backseat>"}
{"type":"result","id":"a","effect":{"type":"read","path":"/r/a","first_line":2,"text":"b\n","reaches_end":true}}
{"type":"result","id":"b","effect":{"type":"wrote","path":"/r/n","created":true,"before":null,"after":"x"}}
{"type":"result","id":"c","is_error":true,"text":"Permission denied"}
{"type":"result","id":"d","effect":{"type":"ran","argv":["rm","n m"],"dir":"/r/d","exit_code":0,"stdout":"o","stderr":"e","truncated":false,"changes":[{"path":"/r/d/n m","created":false,"before":"x","after":null}]}}
{"type":"rollback"}
{"type":"novelty"}"#;

    #[test]
    fn reads_version_1() {
        let session = SavedSession::of(Source::Memory { name: "s".into(), bytes: VERSION_1.as_bytes().into() });
        let mut reader = transcript::open(&session);
        let steps: Vec<_> = reader.by_ref().map(|step| (step.cwd.to_string(), step.action)).collect();
        let change =
            |path: &str, before, effect| vec![FileChange { path: path.into(), moved_to: None, before, effect }];
        let (command, shown) = ("rm 'n m'".to_owned(), Excerpt { start: 2, text: "b\n".into(), reaches_end: true });
        let result = backseat_model::ShellResult {
            code_is_guess: false,
            output: Some("o\ne".into()),
            truncated: false,
            unindented: false,
            exit_code: Some(0),
            changes: change("/r/d/n m", Before::Content("x".into()), Effect::Delete),
        };
        let expected = [
            ("/r", Action::Prompt { text: "go".into(), from: Speaker::User }),
            ("/r", Action::Read { path: "/r/a".into(), shown: Some(shown) }),
            ("/r", Action::Change(change("/r/n", Before::Absent, Effect::Write("x".into())))),
            ("/r/d", Action::Command { command: command.clone() }),
            ("/r/d", Action::Ran { command, result }),
        ];
        assert_eq!(steps, expected.map(|(cwd, action)| (cwd.to_owned(), action)));
        let report = reader.finish();
        assert_eq!((report.host, report.id.as_str(), report.models), ("backseat", "s", vec!["m".to_owned()]));
        assert_eq!(Vec::from_iter(report.unknown_records), [("novelty".to_owned(), 1)]);
    }
}
