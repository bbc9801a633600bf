//! Where a decoder writes what it finds.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_model::history::Speaker;
use backseat_model::{Action, Step, Thread, path};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::kept::Cursor;
use super::{Kept, Report, Source, Stamp};

/// How many steps may wait for a record that names the session's folder.
const MAX_HELD_STEPS: usize = 256;
/// How many models, or unknown types of one kind, a transcript may name.
const MAX_NAMES: usize = 100;
/// How much of the name of an unknown type is kept.
const MAX_NAME_BYTES: usize = 100;

/// What a transcript's first records say about it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Head {
    pub thread: Option<Arc<Thread>>,
    pub folder: Option<Arc<str>>,
    pub time: Option<Timestamp>,
}

/// The steps of one transcript, and the circumstances that the next step will be stamped with.
#[derive(Debug, Default)]
pub(crate) struct Log {
    /// The file being read, if it is one.
    pub file: Option<PathBuf>,
    /// The place of the current record.
    pub record: u64,
    pub head: Head,
    pub report: Report,
    /// Whether the current record only passes on a subagent's.
    is_relaying: bool,
    /// The place in a file that is being followed.
    pub(super) cursor: Option<Cursor>,
    /// The transcripts of the session's subagents, and their ids once those are needed.
    pub(super) subagents: Vec<Source>,
    subagent_ids: OnceCell<HashSet<String>>,
    thread: Arc<Thread>,
    folder: Option<Arc<str>>,
    /// The host's spelling of `folder`, which most records repeat.
    spelling: String,
    model: Option<Arc<str>>,
    branch: Option<Arc<str>>,
    time: String,
    steps: VecDeque<Step>,
}

/// What a [`Log`] needs in order to go on in another process.
#[derive(Serialize, Deserialize)]
pub(super) struct Circumstances {
    session: String,
    subagent: Option<String>,
    folder: Option<Arc<str>>,
    model: Option<Arc<str>>,
    branch: Option<Arc<str>>,
    time: String,
    record: u64,
}

impl Log {
    pub(super) fn new(source: &Source) -> Self {
        let name = source.to_string();
        let file = if let Source::File(file) = source { Some(file.clone()) } else { None };
        let stem = Path::new(&name).file_prefix().unwrap_or_default().to_string_lossy().into_owned();
        let thread = Thread { session: stem, transcript: Some(name.clone()), ..Thread::default() };
        let report = Report { transcript: name, ..Report::default() };
        Self { file, thread: Arc::new(thread), report, ..Self::default() }
    }

    /// Goes on with the transcript of a running `thread`.
    pub(super) fn following(source: &Source, thread: &Thread, folder: &str, saved: Option<Circumstances>) -> Self {
        let mut log = Self::new(source);
        log.set_host(thread.host);
        if let Some(Circumstances { session, subagent, folder, model, branch, time, record }) = saved {
            log.set_thread(Some(&session), subagent.as_deref());
            (log.folder, log.model, log.branch, log.time, log.record) = (folder, model, branch, time, record);
        } else {
            log.set_thread(Some(&thread.session), thread.subagent.as_deref());
            log.set_folder(Some(folder));
        }
        log
    }

    pub(super) fn into_circumstances(self) -> Circumstances {
        let Thread { session, subagent, .. } = Arc::unwrap_or_clone(self.thread);
        let Self { folder, model, branch, time, record, .. } = self;
        Circumstances { session, subagent, folder, model, branch, time, record }
    }

    /// Whether the transcript is that of a running session.
    pub fn is_followed(&self) -> bool {
        self.cursor.is_some()
    }

    /// Keeps a value of the current record for later.
    pub fn keep(&self, value: Option<&RawValue>) -> Kept {
        value.map(|value| Kept::new(value, self.cursor.as_ref())).unwrap_or_default()
    }

    /// A value that was kept, or null.
    pub fn recall<'a>(&self, kept: &'a Kept) -> Cow<'a, RawValue> {
        kept.get(self.cursor.as_ref())
    }

    /// Whether a subagent's steps are read from a transcript of its own. In a running session they always are.
    pub fn has_transcript_of(&self, subagent: &str) -> bool {
        let id = |source| super::head(source).ok()?.thread?.subagent.clone();
        self.is_followed()
            || self.subagent_ids.get_or_init(|| self.subagents.iter().filter_map(id).collect()).contains(subagent)
    }

    /// Logs what `read` finds as the steps of a subagent, which the current record passes on.
    pub fn relay(&mut self, subagent: &str, read: impl FnOnce(&mut Self)) {
        let (thread, model, models) = (self.thread.clone(), self.model.take(), self.report.models.len());
        self.set_thread(None, Some(subagent));
        self.is_relaying = true;
        read(self);
        self.report.models.truncate(models);
        (self.thread, self.model, self.is_relaying) = (thread, model, false);
    }

    pub fn subagent(&self) -> Option<&str> {
        self.thread.subagent.as_deref()
    }

    /// Who writes the current thread's prompts.
    pub fn speaker(&self) -> Speaker {
        if self.subagent().is_some() { Speaker::Agent } else { Speaker::User }
    }

    /// Sets the branch, if one is given. Hosts give `HEAD` or an empty name where none is checked out.
    pub fn set_branch(&mut self, branch: Option<&str>) {
        if branch.is_some() && branch != self.branch.as_deref() {
            self.branch = branch.filter(|name| !matches!(*name, "" | "HEAD")).map(Arc::from);
        }
    }

    pub(super) fn set_host(&mut self, host: &'static str) {
        Arc::make_mut(&mut self.thread).host = host;
        self.report.host = host;
    }

    /// The session's id, which is the file's name until a record gives one.
    pub fn session(&self) -> &str {
        &self.thread.session
    }

    /// Says who is acting. With no `session`, the current one goes on.
    pub fn set_thread(&mut self, session: Option<&str>, subagent: Option<&str>) {
        if session.is_some_and(|id| id != self.thread.session) || subagent != self.thread.subagent.as_deref() {
            let thread = Arc::make_mut(&mut self.thread);
            thread.subagent = subagent.map(str::to_owned);
            if let Some(session) = session {
                session.clone_into(&mut thread.session);
            }
        }
        self.head.thread.get_or_insert_with(|| self.thread.clone());
    }

    pub fn set_folder(&mut self, folder: Option<&str>) {
        let Some(folder) = folder.filter(|folder| !folder.is_empty() && *folder != self.spelling) else { return };
        folder.clone_into(&mut self.spelling);
        let folder: Arc<str> = path::absolute("/", folder).into();
        if self.folder.replace(folder.clone()).is_none() {
            for step in &mut self.steps {
                step.cwd = path::absolute(&folder, &step.cwd).into();
            }
            self.head.folder = Some(folder);
        }
    }

    pub fn has_folder(&self) -> bool {
        self.folder.is_some()
    }

    pub fn set_model(&mut self, model: Option<&str>) {
        let Some(model) = model.filter(|model| !model.is_empty() && Some(*model) != self.model.as_deref()) else {
            return;
        };
        self.model = Some(model.into());
        self.report.add_model(model);
    }

    pub fn set_time(&mut self, time: Option<&str>) {
        if let Some(time) = time {
            time.clone_into(&mut self.time);
            // Hosts write UTC, which needs no parsing. A file that has been through another tool may not.
            if !(time.ends_with('Z') && time.contains('T'))
                && let Ok(instant) = time.parse::<Timestamp>()
            {
                self.time = format!("{instant:.3}");
            }
            self.head.time = self.head.time.or_else(|| time.parse().ok());
        }
    }

    /// Sets the time from milliseconds since 1970.
    pub fn set_millis(&mut self, millis: Option<i64>) {
        let time = millis.and_then(|millis| Timestamp::from_millisecond(millis).ok());
        self.set_time(time.map(|time| format!("{time:.3}")).as_deref());
    }

    /// Logs a step of the current record. Every copy of the record must give the same `key`.
    pub fn push(&mut self, key: &str, action: Action) {
        self.push_stamped(self.stamp(key, None), action);
    }

    /// Logs what the agent said on its way, unless that is blank.
    pub fn say(&mut self, stamp: Stamp, text: String) {
        if !text.trim().is_empty() {
            self.push_stamped(stamp, Action::Say { text });
        }
    }

    /// Logs words that reached the agent without a prompt of their own, unless they are blank.
    pub fn aside(&mut self, key: &str, text: String, from: Speaker) {
        if !text.trim().is_empty() {
            self.push(&format!("{key}:aside"), Action::Aside { text, from });
        }
    }

    /// The current circumstances, for a call that may have chosen its own folder.
    pub fn stamp(&self, key: &str, chosen: Option<&str>) -> Stamp {
        let stamp = Stamp {
            folder: self.folder.clone().unwrap_or_else(|| ".".into()),
            thread: Some(self.thread.clone()),
            subagent: self.thread.subagent.clone(),
            model: self.model.clone(),
            branch: self.branch.clone(),
            time: self.now(),
            record: self.record,
            key: key.into(),
            call: None,
            relayed: self.is_relaying,
        };
        stamp.in_folder(chosen)
    }

    fn now(&self) -> Option<Arc<str>> {
        (!self.time.is_empty()).then(|| self.time.as_str().into())
    }

    /// Logs what came of the call that was stamped. Its end belongs to the current record, all else to the call's.
    pub fn push_stamped(&mut self, mut stamp: Stamp, action: Action) {
        let ending = match &action {
            Action::Ran { .. } => Some("ran"),
            Action::Ended { .. } => Some("ended"),
            _ => None,
        };
        if let Some(ending) = ending {
            (stamp.key, stamp.record, stamp.time) = (format!("{}:{ending}", stamp.key).into(), self.record, self.now());
        }
        // Some hosts name the branch only once.
        if matches!(&action, Action::Ran { command, .. } if may_switch_branch(command)) {
            self.branch = None;
        }
        if let Some(session) = self.folder.as_deref().filter(|_| !path::is_absolute(&stamp.folder)) {
            stamp.folder = path::absolute(session, &stamp.folder).into();
        }
        self.steps.push_back(stamp.into_step(action, &self.thread));
    }

    pub fn unknown_record(&mut self, kind: &str) {
        count(&mut self.report.unknown_records, if kind.is_empty() { "(no type)" } else { kind });
    }

    pub fn unknown_tool(&mut self, name: &str) {
        count(&mut self.report.unknown_tools, name);
    }

    /// Warns about this transcript.
    pub fn warn(&mut self, message: &str) {
        self.report.warnings.push(format!("{}: {message}", self.report.transcript));
    }

    /// The oldest step. Until the transcript has `ended`, steps wait for the session's folder to be named.
    pub(super) fn pop(&mut self, ended: bool) -> Option<Step> {
        if self.folder.is_none() && !self.steps.is_empty() {
            if !ended && self.steps.len() < MAX_HELD_STEPS {
                return None;
            }
            self.set_folder(Some(&self.common_folder()));
            self.head.folder = None;
        }
        self.steps.pop_front()
    }

    /// The deepest folder that holds every file that the held steps name in full: the best guess at the session's.
    fn common_folder(&self) -> String {
        let files = self.steps.iter().flat_map(|step| named_files(&step.action));
        let files: Vec<String> =
            files.map(|file| path::absolute(".", file)).filter(|file| path::is_absolute(file)).collect();
        let holds_all = |folder: &&str| files.iter().all(|file| path::inside(folder, file).is_some());
        files.first().and_then(|first| path::ancestors(first).find(holds_all)).unwrap_or("/").to_owned()
    }

    pub(super) fn into_report(self) -> Report {
        Report {
            id: self.thread.session.clone(),
            folder: self.head.folder.as_deref().map(str::to_owned),
            time: self.head.time.map(|time| format!("{time:.3}")),
            ..self.report
        }
    }
}

impl Report {
    fn add_model(&mut self, model: &str) {
        if self.models.len() < MAX_NAMES && !self.models.iter().any(|known| known == model) {
            self.models.push(model.to_owned());
        }
    }

    /// Adds what a subagent's transcript showed.
    pub(super) fn absorb(&mut self, other: Self) {
        for model in &other.models {
            self.add_model(model);
        }
        for (ours, theirs) in
            [(&mut self.unknown_records, other.unknown_records), (&mut self.unknown_tools, other.unknown_tools)]
        {
            for (name, times) in theirs {
                *ours.entry(name).or_default() += times;
            }
        }
        self.unseen += other.unseen;
        self.warnings.extend(other.warnings);
        self.errors.extend(other.errors);
    }
}

fn may_switch_branch(command: &str) -> bool {
    ["checkout", "switch", "branch -m", "branch -M"].iter().any(|words| command.contains(words))
}

fn named_files(action: &Action) -> Vec<&str> {
    match action {
        Action::Read { path, .. } => vec![path],
        Action::Change(changes) => changes.iter().map(|change| change.path.as_str()).collect(),
        _ => Vec::new(),
    }
}

fn count(counts: &mut BTreeMap<String, u64>, name: &str) {
    let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
    let name = if counts.len() < MAX_NAMES || counts.contains_key(name) { name } else { "(others)" };
    *counts.entry(name.to_owned()).or_default() += 1;
}

/// Stands for a text in the key of a step whose record has no id.
pub(crate) fn fingerprint(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}
