//! Findings kept in a temporary file once they are many, so that memory does not grow with them.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};

use backseat_session::fate::Status;
use serde::ser::{Error as _, Serialize, SerializeSeq, Serializer};
use tempfile::SpooledTempFile;

use super::Item;

const MEMORY_BYTES: usize = 1024 * 1024;

pub(super) struct Spool {
    file: RefCell<SpooledTempFile>,
    /// The ids of findings that turned out to be fixed after they were stored.
    fixed: HashSet<String>,
}

impl Default for Spool {
    fn default() -> Self {
        Self { file: RefCell::new(tempfile::spooled_tempfile(MEMORY_BYTES)), fixed: HashSet::new() }
    }
}

impl Spool {
    pub fn push(&mut self, item: &Item) -> io::Result<()> {
        let mut line = serde_json::to_vec(item)?;
        line.push(b'\n');
        self.file.get_mut().write_all(&line)
    }

    pub fn mark_fixed(&mut self, id: String) {
        self.fixed.insert(id);
    }

    /// Visits each item in order.
    pub fn each(&self, mut visit: impl FnMut(Item) -> io::Result<()>) -> io::Result<()> {
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(0))?;
        for line in BufReader::new(&mut *file).lines() {
            let mut item: Item = serde_json::from_str(&line?)?;
            if self.fixed.contains(&item.finding.id) {
                item.finding.status = Some(Status::Fixed);
            }
            visit(item)?;
        }
        Ok(())
    }

    /// A JSON list that has an entry for each item, and is written without being held in memory.
    pub fn list<T: Serialize>(&self, entry: impl Fn(Item) -> T) -> impl Serialize {
        List(self, entry)
    }
}

struct List<'a, F>(&'a Spool, F);

impl<T: Serialize, F: Fn(Item) -> T> Serialize for List<'_, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        let add = |item| list.serialize_element(&self.1(item)).map_err(|error| io::Error::other(error.to_string()));
        self.0.each(add).map_err(S::Error::custom)?;
        list.end()
    }
}
