//! Findings kept in a temporary file once they are many, so that memory does not grow with them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};

use backseat_model::Fate;
use backseat_session::judge::Secrets;
use serde::ser::{Error as _, Serialize, SerializeSeq, Serializer};
use tempfile::SpooledTempFile;

use super::Item;

const MEMORY_BYTES: usize = 1024 * 1024;

pub(super) struct Spool {
    file: RefCell<SpooledTempFile>,
    /// What became of findings after they were stored, by their ids.
    fates: HashMap<String, Fate>,
    /// What one file showed to be secret. Findings on any other, earlier ones too, may quote it.
    secrets: Secrets,
}

impl Default for Spool {
    fn default() -> Self {
        let file = RefCell::new(tempfile::spooled_tempfile(MEMORY_BYTES));
        Self { file, fates: HashMap::new(), secrets: Secrets::default() }
    }
}

impl Spool {
    pub fn push(&mut self, item: &Item) -> io::Result<()> {
        let mut line = serde_json::to_vec(item)?;
        line.push(b'\n');
        self.file.get_mut().write_all(&line)
    }

    pub fn settle(&mut self, id: String, fate: Fate) {
        self.fates.insert(id, fate);
    }

    /// Masks these secrets in every item, whenever it was stored.
    pub fn mask(&mut self, secrets: Secrets) {
        self.secrets.extend(secrets);
    }

    /// Visits each item in order.
    pub fn each(&self, mut visit: impl FnMut(Item) -> io::Result<()>) -> io::Result<()> {
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(0))?;
        for line in BufReader::new(&mut *file).lines() {
            let mut item: Item = serde_json::from_str(&line?)?;
            if let Some(fate) = self.fates.get(&item.finding.id) {
                item.settle(*fate);
            }
            item.mask(&self.secrets);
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
