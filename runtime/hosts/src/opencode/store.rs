//! `OpenCode`'s `SQLite` database, which is only ever opened to read, and may be in use.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use backseat_model::{Thread, path};
use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, params};

use super::{messages, parts};
use crate::json::{self, Fields};
use crate::transcript::{Error, Feed, Head, Listed, Log, Opened, Source};
use crate::{Env, Host};

const MAGIC: &[u8] = b"SQLite format 3\0";
const LOCK_WAIT: Duration = Duration::from_secs(5);

/// A message's place in its session's order, and its id.
pub(super) type Place = (i64, String);
pub(super) const START: Place = (i64::MIN, String::new());

/// Where a version keeps its sessions. Both may share a database, and version 2 takes over those of version 1.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Tables {
    sessions: &'static str,
    messages: &'static str,
    /// The column that orders a session's messages.
    order: &'static str,
    /// What tells a message's kind.
    kind: &'static str,
}

const VERSION_1: Tables =
    Tables { sessions: "session", messages: "message", order: "time_created", kind: "data ->> 'role'" };
const VERSION_2: Tables = Tables { sessions: "session_v2", messages: "session_message", order: "seq", kind: "type" };

/// The versions that have tables in a database, the newest first.
fn versions(connection: &Connection) -> rusqlite::Result<Vec<Tables>> {
    let mut versions = Vec::new();
    for tables in [VERSION_2, VERSION_1] {
        if connection.table_exists(None, tables.sessions)? && connection.table_exists(None, tables.messages)? {
            versions.push(tables);
        }
    }
    Ok(versions)
}

fn is_database(file: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(file)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start == MAGIC)
}

/// The databases in the usual place. Each release channel has its own, and a variable can name another.
pub(super) fn usual(env: &Env) -> Vec<PathBuf> {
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

/// The database's sessions, oldest first.
pub(super) fn sessions(database: &Path) -> Result<Option<Vec<Listed>>, Error> {
    let name = database.display().to_string();
    if !is_database(database).map_err(|cause| Error::Io { name: name.clone(), cause })? {
        return Ok(None);
    }
    let listed = |row: &Row| {
        let (id, parent): (String, Option<String>) = (row.get("id")?, row.get("parent_id")?);
        let time = |column| Timestamp::from_millisecond(row.get(column).ok()?).ok();
        let subagent = parent.is_some().then(|| id.clone());
        let session = parent.unwrap_or_else(|| id.clone());
        let thread = Some(Arc::new(Thread { host: super::NAME, session, subagent, transcript: None }));
        let folder = row.get::<_, Option<String>>("directory")?.map(|folder| path::absolute("/", &folder).into());
        let head = Head { thread, folder, time: time("time_created") };
        let source = Source::Database { host: Host::OpenCode, path: database.to_owned(), id };
        Ok(Listed { source, head, updated: time("time_updated") })
    };
    let list = || -> rusqlite::Result<Option<Vec<Listed>>> {
        let connection = connect(database, LOCK_WAIT)?;
        let (versions, mut sessions, mut seen) = (versions(&connection)?, Vec::new(), HashSet::new());
        for Tables { sessions: table, .. } in &versions {
            let mut query = connection.prepare(&format!("SELECT * FROM {table} ORDER BY time_created, id"))?;
            sessions.extend(query.query_map([], listed)?.collect::<rusqlite::Result<Vec<_>>>()?);
        }
        sessions.retain(|session| seen.insert(session.head.thread.clone()));
        sessions.sort_by_key(|session| session.head.time);
        Ok((!versions.is_empty()).then_some(sessions))
    };
    list()
        .map_err(|cause| Error::Database { name: name.clone(), cause })?
        .ok_or(Error::NotATranscript { name })
        .map(Some)
}

pub(super) fn open(database: &Path, id: &str, log: &mut Log) -> Opened {
    let mut open = || {
        let mut rows = Rows::connect(database, id, LOCK_WAIT)?;
        parts::enter(id, rows.parent.as_deref(), rows.folder.as_deref(), log);
        rows.left = rows.list(&START, i64::MAX)?.into_iter();
        Ok(Box::new(rows) as Box<dyn Feed>)
    };
    open().map_err(|cause| Error::Database { name: database.display().to_string(), cause })
}

/// The messages of one session, fetched one at a time so that `OpenCode` is never locked out for long.
pub(super) struct Rows {
    connection: Connection,
    tables: Tables,
    session: String,
    parent: Option<String>,
    folder: Option<String>,
    left: std::vec::IntoIter<Place>,
    has_warned: bool,
}

impl Feed for Rows {
    fn advance(&mut self, log: &mut Log) -> Result<bool, Error> {
        let Some((_, id)) = self.left.next() else { return Ok(false) };
        self.read(&id, log).map_err(|cause| Error::Database { name: log.report.transcript.clone(), cause })?;
        Ok(true)
    }
}

impl Rows {
    /// Fails if the database has no such session.
    pub fn connect(database: &Path, id: &str, lock_wait: Duration) -> rusqlite::Result<Self> {
        let connection = connect(database, lock_wait)?;
        for tables in versions(&connection)? {
            let query = format!("SELECT parent_id, directory FROM {} WHERE id = ?", tables.sessions);
            if let Some((parent, folder)) = connection.query_row(&query, [id], |row| row.try_into()).optional()? {
                let (session, left) = (id.to_owned(), Vec::new().into_iter());
                return Ok(Self { connection, tables, session, parent, folder, left, has_warned: false });
            }
        }
        Err(rusqlite::Error::QueryReturnedNoRows)
    }

    /// The session's messages after this one, up to a limit.
    pub fn list(&self, after: &Place, limit: i64) -> rusqlite::Result<Vec<Place>> {
        let Tables { messages, order, .. } = self.tables;
        let mut query = self.connection.prepare(&format!(
            "SELECT coalesce({order}, 0), id FROM {messages} WHERE session_id = ?1 AND {order} >= ?2 \
            AND ({order} > ?2 OR id > ?3) ORDER BY {order}, id LIMIT ?4"
        ))?;
        query.query_map(params![self.session, after.0, after.1, limit], |row| row.try_into())?.collect()
    }

    fn kind(&self, id: &str) -> Option<String> {
        let query = format!("SELECT {} FROM {} WHERE id = ?", self.tables.kind, self.tables.messages);
        self.texts(&query, id).ok()?.pop()
    }

    pub fn is_reply(&self, id: &str) -> bool {
        self.kind(id).is_some_and(|kind| kind == "assistant")
    }

    fn texts(&self, query: &str, id: &str) -> rusqlite::Result<Vec<String>> {
        let text = |row: &Row| Ok(json::decode(&mut row.get_ref(0)?.as_bytes()?.to_vec()).into_owned());
        self.connection.prepare_cached(query)?.query_map([id], text)?.collect()
    }

    /// The id of the call that started a background shell.
    fn starter(&self, shell: &str) -> Option<String> {
        let query = "SELECT part.value ->> 'id' FROM session_message AS message, json_each(message.data, '$.content') \
            AS part WHERE message.session_id = ?1 AND message.type = 'assistant' AND instr(message.data, ?2) \
            AND part.value ->> '$.state.metadata.shellID' = ?2 ORDER BY message.seq DESC LIMIT 1";
        self.connection.query_row(query, [&self.session, shell], |row| row.get(0)).ok()
    }

    /// Logs the message with this id.
    pub fn read(&mut self, id: &str, log: &mut Log) -> rusqlite::Result<()> {
        let info = self.texts(&format!("SELECT data FROM {} WHERE id = ?", self.tables.messages), id)?;
        // A message that was deleted while we read has no row, and no parts either.
        let info = info.first().map_or(Ok(Fields::default()), |info| serde_json::from_str(info));
        let mut is_damaged = info.is_err();
        if self.tables == VERSION_1 {
            let parts = self.texts("SELECT data FROM part WHERE message_id = ? ORDER BY time_created, id", id)?;
            let whole: Vec<Fields> = parts.iter().filter_map(|part| serde_json::from_str(part).ok()).collect();
            is_damaged |= whole.len() < parts.len();
            parts::message(&info.unwrap_or_default(), &whole, log);
        } else if let Some(kind) = self.kind(id) {
            messages::message(&kind, &info.unwrap_or_default(), |shell| self.starter(shell), log);
        }
        if is_damaged && !std::mem::replace(&mut self.has_warned, true) {
            log.warn(&format!("message {id} is damaged; every whole part was read"));
        }
        Ok(())
    }
}
