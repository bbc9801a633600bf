//! The read-only file system of a run, with its budgets. Errors are Node's codes.

use std::collections::HashMap;
use std::sync::Arc;

use backseat_model::{DirEntry, Files, Stat, blocklist, path};

const MOST_CALLS: u32 = 500;
/// In UTF-16 units.
const MOST_READ: usize = 4 * 1024 * 1024;

type Result<T> = std::result::Result<T, &'static str>;

pub(super) struct FileSystem {
    files: Arc<dyn Files>,
    project: Option<String>,
    /// Many detectors ask about the same paths on one event, and a worker process has to ask its parent.
    stats: HashMap<String, Option<Stat>>,
    /// By name and folder: what `findUp` found, and how many calls that took.
    climbs: HashMap<(String, String), (Option<String>, u32)>,
    calls: u32,
    read: usize,
}

impl FileSystem {
    pub fn new(files: Arc<dyn Files>, project: Option<&str>) -> Self {
        let project = project.map(str::to_owned);
        Self { files, project, stats: HashMap::new(), climbs: HashMap::new(), calls: 0, read: 0 }
    }

    /// Gives the next run its own budgets, and tells whether the last one made any call.
    pub fn refill(&mut self) -> bool {
        self.read = 0;
        std::mem::take(&mut self.calls) > 0
    }

    /// Counts a call, and finds what it is about.
    fn look(&mut self, given: &str) -> Result<(String, Stat)> {
        self.calls = self.calls.saturating_add(1);
        if self.calls > MOST_CALLS {
            return Err("EMFILE");
        }
        let project = self.project.as_deref().unwrap_or("/");
        let mut path = path::resolve(project, given);
        // `node:path` leaves one of the two slashes that start a share on Windows.
        if project.starts_with("//") && path.starts_with(&project[1..]) {
            path.insert(0, '/');
        }
        let stat = *self.stats.entry(path.clone()).or_insert_with(|| self.files.stat(&path));
        Ok((path, stat.ok_or("ENOENT")?))
    }

    pub fn stat(&mut self, given: &str) -> Result<Stat> {
        Ok(self.look(given)?.1)
    }

    pub fn read(&mut self, given: &str) -> Result<String> {
        let (path, stat) = self.look(given)?;
        if stat.is_dir {
            return Err("EISDIR");
        }
        let text = Some(&path).filter(|path| !self.is_hidden(path)).and_then(|path| self.files.read(path));
        let text = text.ok_or("ENOENT")?;
        self.read += text.encode_utf16().count();
        if self.read > MOST_READ { Err("EFBIG") } else { Ok(text) }
    }

    /// Whether the file is shaped like a secret and lies outside the project, once links are followed.
    fn is_hidden(&self, path: &str) -> bool {
        let real = self.files.real_path(path);
        let holds = |project: &String| path::inside(&self.files.real_path(project), &real).is_some();
        !self.project.as_ref().is_some_and(holds) && (blocklist::is_secret(path) || blocklist::is_secret(&real))
    }

    pub fn list(&mut self, given: &str) -> Result<Vec<DirEntry>> {
        let (path, stat) = self.look(given)?;
        let mut entries = stat.is_dir.then(|| self.files.list(&path)).flatten().ok_or("ENOTDIR")?;
        entries.sort_by(|a, b| a.name.encode_utf16().cmp(b.name.encode_utf16()));
        Ok(entries)
    }

    pub fn find_up(&mut self, name: String, from: String) -> Option<String> {
        let (key, before) = ((name, from), self.calls);
        if let Some((found, calls)) =
            self.climbs.get(&key).filter(|(_, calls)| before.saturating_add(*calls) < MOST_CALLS)
        {
            self.calls += calls;
            return found.clone();
        }
        let found = self.climb(&key.0, &key.1);
        if self.calls < MOST_CALLS {
            self.climbs.insert(key, (found.clone(), self.calls - before));
        }
        found
    }

    fn climb(&mut self, name: &str, from: &str) -> Option<String> {
        let mut folder = from;
        while self.calls < MOST_CALLS {
            let joined = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
            let candidate = path::normalize(&joined);
            if self.look(&candidate).is_ok() {
                return Some(candidate);
            }
            folder = Some(dirname(folder)).filter(|parent| *parent != folder)?;
        }
        None
    }
}

/// As `dirname` in `js/node/path.js`.
fn dirname(path: &str) -> &str {
    let trimmed = if path == "/" { path } else { path.trim_end_matches('/') };
    trimmed.rfind('/').map_or(".", |slash| &trimmed[..slash.max(1)])
}
