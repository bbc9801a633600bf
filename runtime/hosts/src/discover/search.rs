//! Looking through files and folders, and grouping transcripts into sessions.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use backseat_model::path;
use jiff::Timestamp;
use walkdir::WalkDir;

use super::{Filter, Found, Place, places};
use crate::Host;
use crate::descriptor::MayHold;
use crate::transcript::{self, Error, Head, SavedSession, Source};

/// How much of a file's end is searched for the time of its last record.
const TAIL_BYTES: u64 = 64 * 1024;
/// How deep subagents may nest and still be grouped with their session.
const MAX_NESTING: usize = 32;

pub(super) struct Search {
    /// The spellings of the project's folder, if only its sessions are wanted.
    project: Option<Vec<String>>,
    since: Option<Timestamp>,
    /// The real paths of the files and folders looked at so far.
    seen: HashSet<PathBuf>,
    candidates: Vec<Candidate>,
    errors: Vec<Error>,
}

/// A transcript that has not been grouped or filtered yet.
struct Candidate {
    source: Source,
    head: Head,
    is_recent: bool,
}

impl Search {
    pub fn new(filter: &Filter) -> Self {
        // Some hosts record the folder as the user reached it, others with its links resolved.
        let spellings = |folder: &PathBuf| {
            let both = [Some(folder.clone()), backseat_platform::real_path(folder).ok()];
            both.iter().flatten().map(|folder| path::absolute("/", &folder.to_string_lossy())).collect()
        };
        let project = filter.project.as_ref().map(spellings);
        Self { project, since: filter.since, seen: HashSet::new(), candidates: Vec::new(), errors: Vec::new() }
    }

    /// Looks at what the user named, where a file that is no transcript is an error.
    pub fn named(&mut self, path: &Path) {
        if path == "-" {
            return self.unexamined(path, Source::Stdin);
        }
        match fs::metadata(path) {
            Err(cause) => self.errors.push(io_error(path, cause)),
            Ok(found) if found.is_dir() => self.walk(path, None),
            Ok(found) if !found.is_file() => self.unexamined(path, Source::File(path.to_owned())),
            Ok(_) if places::is_sidecar(path) && path.iter().any(|name| name == "subagents") => {}
            Ok(_) => match self.file(path) {
                Ok(Some(session)) => self.subagents_beside(path, &session),
                Ok(None) => {}
                Err(error) => self.errors.push(error),
            },
        }
    }

    /// Takes a pipe on trust, since it can be read only once.
    fn unexamined(&mut self, path: &Path, source: Source) {
        if self.seen.insert(path.to_owned()) {
            self.candidates.push(Candidate { source, head: Head::default(), is_recent: true });
        }
    }

    /// Some hosts keep subagents in a folder that has the session's id as its name, beside the file or its folder.
    fn subagents_beside(&mut self, file: &Path, session: &str) {
        let apart = file.parent().map(|folder| folder.with_file_name("subagents").join(session));
        for folder in std::iter::once(file.with_file_name(session)).chain(apart) {
            if folder.file_name().is_some_and(|name| name == session) && folder.is_dir() {
                self.walk(&folder, None);
            }
        }
    }

    /// Looks at every file below a folder, passing over those that are not transcripts.
    pub fn walk(&mut self, root: &Path, host: Option<Host>) {
        let project = self.project.clone().zip(host.and_then(|host| host.descriptor().sessions.may_hold));
        let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| {
            let is_elsewhere =
                |(project, may_hold): &(Vec<String>, MayHold)| entry.depth() == 1 && !may_hold(entry.path(), project);
            entry.depth() == 0 || !(places::is_barren(entry.path()) || project.as_ref().is_some_and(is_elsewhere))
        });
        for entry in entries {
            let result = match entry {
                Ok(entry) if !entry.file_type().is_file() || places::is_sidecar(entry.path()) => Ok(None),
                Ok(entry) if entry.depth() == 0 || places::may_be_transcript(entry.path()) => self.file(entry.path()),
                Ok(_) => Ok(None),
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    // A loop of links holds nothing new.
                    error.into_io_error().map_or(Ok(None), |cause| Err(io_error(&path, cause)))
                }
            };
            match result {
                Ok(_) | Err(Error::NotATranscript { .. }) => {}
                // A broken link, or a file that its host has just cleaned up.
                Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(error) => self.errors.push(error),
            }
        }
    }

    /// Notes a file's transcripts. Gives the session's id if it is a main agent's.
    fn file(&mut self, file: &Path) -> Result<Option<String>, Error> {
        let real = backseat_platform::real_path(file).map_err(|cause| io_error(file, cause))?;
        let twin = if real.extension().is_some_and(|last| last == "zst") { real.with_extension("") } else { real };
        if self.seen.contains(&twin) {
            return Ok(None);
        }
        let source = Source::File(file.to_owned());
        let mut session = None;
        let mut stores = Host::ALL.into_iter().filter_map(|host| host.descriptor().sessions.store.as_ref());
        let listed = stores.find_map(|store| (store.list)(file).transpose());
        if let Some(sessions) = listed.or_else(|| crate::inspect::list(file).transpose()) {
            for listed in sessions? {
                let is_recent = self.since.is_none_or(|since| listed.updated.is_none_or(|updated| updated >= since));
                self.candidates.push(Candidate { source: listed.source, head: listed.head, is_recent });
            }
        } else {
            let head = transcript::head(&source)?;
            session = head.thread.as_ref().filter(|thread| thread.subagent.is_none()).map(|main| main.session.clone());
            let is_recent = self.since.is_none_or(|since| was_active(file, since).unwrap_or(true));
            self.candidates.push(Candidate { source, head, is_recent });
        }
        self.seen.insert(twin);
        Ok(session)
    }

    pub fn finish(self, places: Vec<Place>) -> Found {
        let is_wanted = |group: &Vec<Candidate>| {
            let head = &group[0].head;
            // The walk has already checked a session that does not name its folder.
            let host = head.thread.as_ref().and_then(|thread| Host::named(thread.host));
            let is_checked = host.is_some_and(|host| host.descriptor().sessions.may_hold.is_some());
            let is_ours = |project: &Vec<String>| head.folder.as_ref().map_or(is_checked, |at| is_in(project, at));
            self.project.as_ref().is_none_or(is_ours) && group.iter().any(|each| each.is_recent)
        };
        let sessions = group(self.candidates).into_iter().filter(is_wanted).filter_map(|group| {
            let mut members = group.into_iter().map(|each| (each.source, each.head.time));
            Some(SavedSession { main: members.next()?.0, subagents: members.collect() })
        });
        Found { sessions: sessions.collect(), places, errors: self.errors }
    }
}

/// Groups each subagent's transcript behind its parent's. Where a session has copies, the nearest is the parent.
fn group(candidates: Vec<Candidate>) -> Vec<Vec<Candidate>> {
    let mut by_id: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
    for (at, each) in candidates.iter().enumerate() {
        if let Some(thread) = &each.head.thread {
            by_id.entry((thread.host, thread.subagent.as_ref().unwrap_or(&thread.session))).or_default().push(at);
        }
    }
    let names: Vec<String> = candidates.iter().map(|each| each.source.to_string()).collect();
    let parent = |child: usize| {
        let thread = candidates[child].head.thread.as_ref().filter(|thread| thread.subagent.is_some())?;
        let shared = |at: &usize| names[*at].bytes().zip(names[child].bytes()).take_while(|(a, b)| a == b).count();
        by_id.get(&(thread.host, thread.session.as_str()))?.iter().copied().rev().max_by_key(shared)
    };
    // Damaged ids could form a loop, in which case each transcript stands alone.
    let root = |at: usize| {
        let line = std::iter::successors(Some(at), |each| parent(*each)).take(MAX_NESTING);
        line.last().filter(|last| parent(*last).is_none()).unwrap_or(at)
    };
    let roots: Vec<usize> = (0..candidates.len()).map(root).collect();
    let mut groups: Vec<Vec<Candidate>> = roots.iter().map(|_| Vec::new()).collect();
    for (at, (candidate, root)) in candidates.into_iter().zip(roots).enumerate() {
        let place = if at == root { 0 } else { groups[root].len() };
        groups[root].insert(place, candidate);
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// Whether a folder is the project with these spellings, or lies in it.
pub(crate) fn is_in(project: &[String], folder: &str) -> bool {
    project.iter().any(|root| root == folder || path::inside(root, folder).is_some())
}

/// Whether the file has changed since then, and its last records agree. Copying an old file makes it look new.
fn was_active(file: &Path, since: Timestamp) -> Option<bool> {
    let mut file = File::open(file).ok()?;
    let metadata = file.metadata().ok()?;
    if Timestamp::try_from(metadata.modified().ok()?).ok()? < since {
        return Some(false);
    }
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    let tail = String::from_utf8_lossy(&tail);
    let times = tail.split("\"timestamp\":").skip(1).filter_map(|rest| rest.split('"').nth(1)?.parse().ok());
    times.max().map(|last: Timestamp| last >= since)
}

fn io_error(path: &Path, cause: io::Error) -> Error {
    Error::Io { name: path.display().to_string(), cause }
}
