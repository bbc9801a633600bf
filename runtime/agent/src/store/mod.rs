//! Saved sessions: one private file of JSON lines each, only ever added to.

mod history;
mod record;

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use self::history::History;
use self::record::VERSION;
pub(crate) use self::record::{Deed, Record};
use crate::message::Message;
use crate::{Error, Redactor};

/// A session's messages, and the file that they are saved in.
#[derive(Debug)]
pub struct Conversation {
    id: String,
    cwd: String,
    history: History,
    journal: Journal,
}

#[derive(Debug)]
enum Journal {
    /// The file is made with the first record, so a session in which nothing was said leaves none.
    Planned(PathBuf),
    Open(PathBuf, File),
    Off,
}

impl Conversation {
    /// A new session for the workspace `cwd`, saved in `folder` if there is one.
    pub fn new(folder: Option<&Path>, cwd: &Path) -> Self {
        let id = format!("{}-{:08x}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), fastrand::u32(..));
        let journal = folder.map_or(Journal::Off, |folder| Journal::Planned(file_of(folder, &id)));
        Self { id, cwd: cwd.display().to_string(), history: History::default(), journal }
    }

    /// Continues the session with this id, or else the one that started in `cwd` and was last added to.
    pub fn resume(folder: &Path, cwd: &Path, id: Option<&str>) -> Result<Self, Error> {
        let path = match id {
            Some(id) => Some(file_of(folder, id))
                .filter(|path| !id.contains(['/', '\\']) && path.is_file())
                .ok_or_else(|| Error::NoSuchSession(id.into()))?,
            None => latest(folder, &cwd.display().to_string()).ok_or_else(|| Error::NoSessionHere(cwd.into()))?,
        };
        let io = |source| Error::SessionIo { path: path.clone(), source };
        let file = File::options().read(true).append(true).open(&path).map_err(io)?;
        // Some file systems have no locks, which is no reason to refuse. On Windows a locked file cannot be read.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(Error::SessionBusy(path.file_stem().unwrap_or_default().to_string_lossy().into_owned()));
        }
        let mut reader = BufReader::new(&file);
        let Some(Record::Header { version: ..=VERSION, id, .. }) = first_record(&mut reader) else {
            return Err(Error::SessionFormat(path));
        };
        let history = load(reader, &path).map_err(io)?;
        Ok(Self { id, cwd: cwd.display().to_string(), history, journal: Journal::Open(path, file) })
    }

    /// What `--resume` takes.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Whether there is a file to resume from.
    pub fn is_saved(&self) -> bool {
        matches!(self.journal, Journal::Open(..))
    }

    pub(crate) fn cwd(&self) -> &str {
        &self.cwd
    }

    pub(crate) fn messages(&self) -> &[Message] {
        &self.history.messages
    }

    /// Saves a record and applies it. Work that cannot be saved is still worth doing, so that is only a warning.
    pub(crate) fn add(&mut self, record: Record, redactor: &Redactor) {
        if let Err(error) = self.save(&record, redactor)
            && let Journal::Planned(path) | Journal::Open(path, _) = std::mem::replace(&mut self.journal, Journal::Off)
        {
            tracing::warn!("cannot save the session in {}: {error}", path.display());
        }
        self.history.apply(record);
    }

    fn save(&mut self, record: &Record, redactor: &Redactor) -> io::Result<()> {
        if let Journal::Planned(path) = &self.journal {
            let file = create(path)?;
            append(&file, &Record::Header { version: VERSION, id: self.id.clone(), cwd: self.cwd.clone() }, redactor)?;
            self.journal = Journal::Open(path.clone(), file);
        }
        if let Journal::Open(_, file) = &self.journal { append(file, record, redactor) } else { Ok(()) }
    }
}

fn file_of(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("{id}.jsonl"))
}

fn create(path: &Path) -> io::Result<File> {
    backseat_platform::create_private_folder(path.parent().unwrap_or(path))?;
    let file = backseat_platform::private_options().read(true).append(true).create_new(true).open(path)?;
    // Nobody else knows of the file yet, so this fails only where there are no locks.
    let _ = file.try_lock();
    Ok(file)
}

fn append(mut file: &File, record: &Record, redactor: &Redactor) -> io::Result<()> {
    let mut value = serde_json::to_value(record)?;
    redactor.json(&mut value);
    value["time"] = format!("{:.3}", jiff::Timestamp::now()).into();
    file.write_all(format!("{value}\n").as_bytes())
}

fn first_record(reader: &mut impl BufRead) -> Option<Record> {
    let line = reader.lines().map_while(Result::ok).find(|line| !line.trim().is_empty())?;
    serde_json::from_str(line.trim_start_matches('\u{feff}')).ok()
}

fn latest(folder: &Path, here: &str) -> Option<PathBuf> {
    let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let mut files: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl") && path.is_file())
        .filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)))
        .collect();
    files.sort_unstable();
    files.into_iter().rev().map(|(_, path)| path).find(|path| {
        let header = File::open(path).ok().and_then(|file| first_record(&mut BufReader::new(file)));
        matches!(header, Some(Record::Header { cwd, .. }) if cwd == here)
    })
}

/// Reads the records, and leaves the file ready for another.
fn load(mut reader: BufReader<&File>, path: &Path) -> io::Result<History> {
    let (mut history, mut line, mut damaged) = (History::default(), Vec::new(), 0);
    let mut file = *reader.get_ref();
    while reader.read_until(b'\n', &mut line)? > 0 {
        let is_ended = line.ends_with(b"\n");
        match serde_json::from_slice(&line) {
            Ok(record) => {
                history.apply(record);
                if !is_ended {
                    file.write_all(b"\n")?;
                }
            }
            // A crash cut the last line short. Left there, it would pass for damage ever after.
            Err(_) if !is_ended => {
                let length = file.metadata()?.len().saturating_sub(line.len() as u64);
                // Windows does not shorten a file that was opened to append.
                File::options().write(true).open(path)?.set_len(length)?;
            }
            Err(_) => damaged += usize::from(!line.trim_ascii().is_empty()),
        }
        line.clear();
    }
    if damaged > 0 {
        tracing::warn!("{}: {damaged} of its lines could not be read, so the model will not see them", path.display());
    }
    Ok(history)
}
