//! `OpenCode`'s `SQLite` database, which is only ever opened to read, and may be in use.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use backseat_model::{Thread, path};
use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, OpenFlags, Row};

use super::parts;
use crate::json::{self, Fields};
use crate::transcript::{Error, Head, Log, Progress, Source};
use crate::{Env, Host};

const MAGIC: &[u8] = b"SQLite format 3\0";
const LOCK_WAIT: Duration = Duration::from_secs(5);
/// The agent waits while a running session is read.
const LIVE_LOCK_WAIT: Duration = Duration::from_millis(20);
/// How many messages one read of a running session takes.
const MAX_FOLLOWED: u16 = 1000;

pub(crate) fn is_database(file: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(file)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start == MAGIC)
}

/// The databases in the usual place. Each release channel has its own, and a variable can name another.
pub(crate) fn usual(env: &Env) -> Vec<PathBuf> {
    let Some(data) = env.path("XDG_DATA_HOME").or_else(|| env.in_home(".local/share")) else { return Vec::new() };
    let folder = data.join("opencode");
    if let Some(named) = env.path("OPENCODE_DB") {
        return vec![folder.join(named)];
    }
    let is_ours = |name: &str| name.starts_with("opencode") && Path::new(name).extension().is_some_and(|it| it == "db");
    let names =
        std::fs::read_dir(&folder).into_iter().flatten().filter_map(|it| it.ok()?.file_name().into_string().ok());
    let names: BTreeSet<String> = names.filter(|name| is_ours(name)).chain(["opencode.db".to_owned()]).collect();
    names.iter().map(|name| folder.join(name)).collect()
}

/// Where a running thread is on record.
pub(crate) fn locate(thread: &Thread) -> Option<Source> {
    let id = thread.subagent.as_ref().unwrap_or(&thread.session);
    let mut places = thread.transcript.as_ref().map_or_else(|| usual(&Env::of_process()), |path| vec![path.into()]);
    places.retain(|path| path.is_file());
    let holds = |path: &PathBuf| {
        let ask = |connection: Connection| connection.prepare("SELECT 1 FROM session WHERE id = ?")?.exists([id]);
        connect(path, LIVE_LOCK_WAIT).and_then(ask).unwrap_or(false)
    };
    let path = places.iter().find(|path| places.len() == 1 || holds(path))?;
    Some(Source::Database { path: path.clone(), id: id.clone() })
}

/// Reads on in a running session, and says whether it has caught up.
///
/// A message's rows change until the next reply begins, so it is read again until then.
pub(crate) fn follow(source: &Source, progress: &mut Progress, log: &mut Log, deadline: Instant) -> Option<bool> {
    let Source::Database { path, id } = source else { return None };
    let mut after: (i64, String) =
        serde_json::from_value(progress.decoder.clone()).unwrap_or((i64::MIN, String::new()));
    let connection = connect(path, LIVE_LOCK_WAIT).ok()?;
    let query = "SELECT time_created, id, iif(json_valid(data), data ->> 'role', '') = 'assistant' FROM message \
        WHERE session_id = ?1 AND time_created >= ?2 AND (time_created > ?2 OR id > ?3) \
        ORDER BY time_created, id LIMIT ?4";
    let row = |row: &Row| Ok(((row.get(0)?, row.get(1)?), row.get::<_, Option<bool>>(2)?.unwrap_or(false)));
    let messages: Vec<((i64, String), bool)> = {
        let mut query = connection.prepare(query).ok()?;
        let rows = query.query_map(rusqlite::params![id, after.0, after.1, i64::from(MAX_FOLLOWED)], row).ok()?;
        rows.collect::<rusqlite::Result<_>>().ok()?
    };
    let mut caught_up = messages.len() < usize::from(MAX_FOLLOWED);
    let last_reply = messages.iter().rposition(|(_, is_reply)| *is_reply).unwrap_or(0);
    let settled = if caught_up { last_reply } else { last_reply.max(1) };
    let mut rows = Rows { connection, messages: Vec::new(), has_warned: false };
    let mut records = log.record;
    for (place, (message, _)) in messages.into_iter().enumerate() {
        rows.messages.push(message.1.clone());
        rows.advance(log).ok()?;
        if place < settled {
            (after, records) = (message, log.record);
            if Instant::now() >= deadline {
                caught_up = false;
                break;
            }
        }
    }
    (progress.decoder, log.record) = (serde_json::to_value(after).ok()?, records);
    Some(caught_up)
}

fn connect(database: &Path, lock_wait: Duration) -> rusqlite::Result<Connection> {
    let open = |name: &Path, flags| {
        let connection = Connection::open_with_flags(name, OpenFlags::SQLITE_OPEN_READ_ONLY | flags)?;
        connection.busy_timeout(lock_wait)?;
        connection.table_exists(None, "session").map(|_| connection)
    };
    open(database, OpenFlags::empty()).or_else(|error| {
        // Even a reader makes files beside the database. Where the folder forbids that, nothing is writing either.
        let forbidden = matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen));
        if !forbidden || Path::new(&format!("{}-wal", database.display())).exists() {
            return Err(error);
        }
        let name = percent_encode(database.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        open(Path::new(&format!("file:{name}?immutable=1")), OpenFlags::SQLITE_OPEN_URI)
    })
}

/// A session as the database lists it.
pub(crate) struct Listed {
    pub source: Source,
    pub head: Head,
    pub updated: Option<Timestamp>,
}

/// The database's sessions, oldest first.
pub(crate) fn sessions(database: &Path) -> Result<Vec<Listed>, Error> {
    let name = database.display().to_string();
    let listed = |row: &Row| {
        let (id, parent): (String, Option<String>) = (row.get("id")?, row.get("parent_id")?);
        let time = |column| Timestamp::from_millisecond(row.get(column).ok()?).ok();
        let subagent = parent.is_some().then(|| id.clone());
        let session = parent.unwrap_or_else(|| id.clone());
        let thread = Some(Arc::new(Thread { host: Host::OpenCode.name(), session, subagent, transcript: None }));
        let folder = row.get::<_, Option<String>>("directory")?.map(|folder| path::absolute("/", &folder).into());
        let head = Head { thread, folder, time: time("time_created") };
        Ok(Listed { source: Source::Database { path: database.to_owned(), id }, head, updated: time("time_updated") })
    };
    let list = || -> rusqlite::Result<Option<Vec<Listed>>> {
        let connection = connect(database, LOCK_WAIT)?;
        for table in ["session", "message", "part"] {
            if !connection.table_exists(None, table)? {
                return Ok(None);
            }
        }
        let mut query = connection.prepare("SELECT * FROM session ORDER BY time_created, id")?;
        query.query_map([], listed)?.map(|session| session.map(Some)).collect::<rusqlite::Result<_>>()
    };
    list().map_err(|cause| Error::Database { name: name.clone(), cause })?.ok_or(Error::NotATranscript { name })
}

/// The messages of one session, fetched one at a time so that `OpenCode` is never locked out for long.
pub(crate) struct Rows {
    connection: Connection,
    /// The ids of the messages left to read, the next one last.
    messages: Vec<String>,
    has_warned: bool,
}

impl Rows {
    pub fn open(database: &Path, id: &str, log: &mut Log) -> Result<Self, Error> {
        let mut open = || {
            let connection = connect(database, LOCK_WAIT)?;
            let (parent, folder): (Option<String>, Option<String>) =
                connection
                    .query_row("SELECT parent_id, directory FROM session WHERE id = ?", [id], |row| row.try_into())?;
            parts::enter(id, parent.as_deref(), folder.as_deref(), log);
            let messages = connection
                .prepare("SELECT id FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC")?
                .query_map([id], |row| row.get(0))?
                .collect::<rusqlite::Result<_>>()?;
            Ok(Self { connection, messages, has_warned: false })
        };
        open().map_err(|cause| Error::Database { name: database.display().to_string(), cause })
    }

    /// Reads the next message, and says whether there was one.
    pub fn advance(&mut self, log: &mut Log) -> Result<bool, Error> {
        let Some(id) = self.messages.pop() else { return Ok(false) };
        let data = |query| {
            let text = |row: &Row| Ok(json::decode(&mut row.get_ref(0)?.as_bytes()?.to_vec()).into_owned());
            let rows =
                self.connection.prepare_cached(query).and_then(|mut rows| rows.query_map([&id], text)?.collect());
            rows.map_err(|cause| Error::Database { name: log.report.transcript.clone(), cause })
        };
        let info: Vec<String> = data("SELECT data FROM message WHERE id = ?")?;
        let parts: Vec<String> = data("SELECT data FROM part WHERE message_id = ? ORDER BY time_created, id")?;
        let whole: Vec<Fields> = parts.iter().filter_map(|part| serde_json::from_str(part).ok()).collect();
        // A message that was deleted while we read has no row, and no parts either.
        let info = info.first().map_or(Ok(Fields::default()), |info| serde_json::from_str(info));
        if (info.is_err() || whole.len() < parts.len()) && !std::mem::replace(&mut self.has_warned, true) {
            log.warn(&format!("message {id} is damaged; every whole part was read"));
        }
        parts::message(&info.unwrap_or_default(), &whole, log);
        Ok(true)
    }
}
