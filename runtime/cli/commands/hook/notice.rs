//! Who hears of what went wrong: the log every time, `doctor` through the activity record, and the user once.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use backseat_hosts::Host;
use backseat_hosts::hook::{HookCall, Moment};
use backseat_platform::private_temp_folder;
use backseat_session::live::{Activity, Report, Skip};
use xxhash_rust::xxh3::xxh3_64;

use super::log::{self, log_path};
use crate::output::{count, one_line};

/// The most that one notice quotes.
const SHOWN_PROBLEMS: usize = 3;
const SHOWN_CHARS: usize = 300;
/// The most paths that a log line names.
const NAMED_PATHS: usize = 5;

/// All that a run has to tell besides its advice.
#[derive(Default)]
pub(super) struct Diagnostics {
    pub report: Report,
    /// What is wrong with the board. It is the same on every call, so even the log gets it once a session.
    pub standing: Vec<String>,
    /// The project, if the run got far enough to count as one.
    pub folder: Option<String>,
}

struct Message {
    /// Two messages with one topic are the same news.
    topic: String,
    text: String,
    is_for_user: bool,
    is_standing: bool,
}

/// Records the diagnostics, and returns what the user has yet to be told.
pub(super) fn settle(state: &Path, host: Host, call: &HookCall, diagnostics: Diagnostics) -> Option<String> {
    let Diagnostics { report, standing, folder } = diagnostics;
    let mut messages = messages(&report, standing);
    // A payload that cannot be read names no session, so a day stands for one.
    let today = || jiff::Timestamp::now().strftime("%F").to_string();
    let session = Some(call.thread.session.clone()).filter(|id| !id.is_empty()).unwrap_or_else(today);

    let mut own = Report::default();
    let news = Activity::update(state, &mut own, |activity| {
        if let Some(folder) = &folder {
            activity.add_run(host.name(), folder, &report);
        }
        let is_news =
            |each: &Message| each.is_for_user && call.accepts.notice && activity.is_news(&session, &each.topic);
        messages.iter().map(is_news).collect::<Vec<_>>()
    });
    let mut news = news.unwrap_or_else(|| {
        let is_first = call.accepts.notice && is_first_without_state(state, &session, call);
        messages.iter().map(|each| each.is_for_user && is_first).chain(own.problems.iter().map(|_| is_first)).collect()
    });
    messages.extend(own.problems.into_iter().map(Message::problem));
    news.resize(messages.len(), false);

    let logged = messages.iter().zip(&news).filter(|(message, is_news)| **is_news || !message.is_standing);
    log::append(state, host, &logged.map(|(message, _)| message.text.clone()).collect::<Vec<_>>());
    let told: Vec<_> = messages.iter().zip(news).filter(|(_, is_news)| *is_news).map(|(each, _)| &each.text).collect();
    (!told.is_empty()).then(|| wording(&told, state))
}

impl Message {
    fn problem(text: String) -> Self {
        Self { topic: text.clone(), text, is_for_user: true, is_standing: false }
    }
}

fn messages(report: &Report, standing: Vec<String>) -> Vec<Message> {
    let mut messages: Vec<_> =
        standing.into_iter().map(|text| Message { is_standing: true, ..Message::problem(text) }).collect();
    messages.extend(report.problems.iter().cloned().map(Message::problem));
    for run in &report.runs {
        if let Some(failure) = &run.failure {
            let text = format!("`{}` failed: {failure}", run.principle);
            messages.push(Message { topic: run.principle.clone(), ..Message::problem(text) });
        }
    }
    messages.extend(report.notes.iter().map(|note| Message { is_for_user: false, ..Message::problem(note.clone()) }));

    let mut skipped = BTreeMap::<Skip, Vec<&str>>::new();
    for each in &report.skipped {
        skipped.entry(each.why).or_default().push(&each.what);
    }
    for (why, all) in skipped {
        let more = if all.len() > NAMED_PATHS { ", …" } else { "" };
        let text = format!("skipped {} ({why}): {}{more}", all.len(), all[..all.len().min(NAMED_PATHS)].join(", "));
        // Large files and secrets are passed over by design, which is not worth an interruption.
        let is_for_user = matches!(why, Skip::NotKept | Skip::OutOfTime | Skip::TooManyProjects | Skip::Unreadable);
        messages.push(Message { topic: why.to_string(), text, is_for_user, is_standing: false });
    }
    messages
}

/// With our state out of order, an empty file elsewhere remembers that the user was told: even a full disk has room
/// for that. Failing this too, the user is told whenever they speak.
fn is_first_without_state(state: &Path, session: &str, call: &HookCall) -> bool {
    let name = xxh3_64(format!("{}\n{session}", state.display()).as_bytes());
    match private_temp_folder().and_then(|folder| File::create_new(folder.join(format!("told-{name:016x}")))) {
        Ok(_) => true,
        Err(error) => error.kind() != std::io::ErrorKind::AlreadyExists && matches!(call.moment, Moment::Prompt { .. }),
    }
}

fn wording(problems: &[&String], state: &Path) -> String {
    let first_line =
        |text: &&String| one_line(text.lines().next().unwrap_or_default()).chars().take(SHOWN_CHARS).collect();
    let mut shown: Vec<String> = problems.iter().take(SHOWN_PROBLEMS).map(first_line).collect();
    if problems.len() > SHOWN_PROBLEMS {
        shown.push(format!("and {}", count(problems.len() - SHOWN_PROBLEMS, "other problem")));
    }
    let log = log_path(state);
    format!("Backseat: {}. Run `backseat doctor`, or see {}.", shown.join("; "), one_line(&log.to_string_lossy()))
}
