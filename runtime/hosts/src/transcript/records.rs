//! Finding the records in a transcript's bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::value::RawValue;

const BUFFER_BYTES: usize = 32 * 1024;
const ZSTD_MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";
/// How many times over damaged text may be scanned. Each level of nesting around the damage costs one scan.
const MAX_SCANS: usize = 32;

pub(super) type Input = Box<dyn BufRead + Send>;

pub(super) fn open_file(path: &Path) -> io::Result<Input> {
    open(File::open(path)?)
}

/// The bytes as UTF-8, decompressed if need be.
pub(super) fn open(mut bytes: impl Read + Send + 'static) -> io::Result<Input> {
    let mut start = Vec::new();
    bytes.by_ref().take(ZSTD_MAGIC.len() as u64).read_to_end(&mut start)?;
    let compressed = start == ZSTD_MAGIC;
    let bytes = Cursor::new(start).chain(bytes);
    let plain: Box<dyn Read + Send> = if compressed { Box::new(zstd::Decoder::new(bytes)?) } else { Box::new(bytes) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain);
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)))
}

/// The outermost whole objects in a text that is not one object: a list, an indented document, or damage.
pub(super) struct Objects<'a> {
    text: &'a str,
    at: usize,
    budget: usize,
    /// Where the first thing is that neither belongs to a whole object nor separates two.
    pub damage: Option<usize>,
}

impl<'a> Objects<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, budget: text.len().saturating_mul(MAX_SCANS), damage: None }
    }

    /// How far `error` lies from the start of the text that was parsed.
    fn offset(text: &str, error: &serde_json::Error) -> usize {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        (lines.map(str::len).sum::<usize>() + error.column()).min(text.len())
    }
}

impl<'a> Iterator for Objects<'a> {
    /// An object's offset and text.
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        while self.budget > 0 {
            let rest = &self.text[self.at..];
            let gap = &rest[..rest.find('{').unwrap_or(rest.len())];
            if let Some(stray) = gap.find(|each: char| !each.is_whitespace() && !"[,]".contains(each)) {
                self.damage.get_or_insert(self.at + stray);
            }
            let start = self.at + gap.len();
            let rest = &self.text[start..];
            match serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next()? {
                Ok(object) => {
                    self.at = start + object.get().len();
                    return Some((start, object.get()));
                }
                Err(error) => {
                    let scanned = Self::offset(rest, &error);
                    self.damage.get_or_insert(start + scanned.saturating_sub(1));
                    self.budget = self.budget.saturating_sub(scanned);
                    self.at = start + 1;
                }
            }
        }
        None
    }
}
