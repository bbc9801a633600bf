//! Values that a decoder needs again when a later record comes.
//!
//! A followed transcript's decoder is saved between hook calls. What it keeps may be large or secret, so only its place
//! in the transcript is saved, and it is read from there again.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::json;

/// A JSON value from an earlier record.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Kept {
    #[serde(skip)]
    value: Option<Box<RawValue>>,
    place: Option<Place>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Place {
    /// The bytes of its line in the file.
    line: Range<u64>,
    /// Its bytes in that line, once decoded.
    within: Range<usize>,
}

/// The file that is being followed, and the line that is being decoded.
#[derive(Debug)]
pub(super) struct Cursor {
    file: File,
    line: Range<u64>,
    /// Where the decoded line is in memory, which tells the place of a value that was borrowed from it.
    addresses: Range<usize>,
}

impl Cursor {
    pub fn new(file: File) -> Self {
        Self { file, line: 0..0, addresses: 0..0 }
    }

    pub fn enter(&mut self, line: Range<u64>, decoded: &str) {
        (self.line, self.addresses) = (line, addresses(decoded));
    }

    fn place_of(&self, value: &RawValue) -> Option<Place> {
        let value = addresses(value.get());
        let start = value.start.checked_sub(self.addresses.start).filter(|_| value.end <= self.addresses.end)?;
        Some(Place { line: self.line.clone(), within: start..start + value.len() })
    }

    fn read(&self, place: &Place) -> Option<Box<RawValue>> {
        let (mut file, mut line) = (&self.file, Vec::new());
        file.seek(SeekFrom::Start(place.line.start)).ok()?;
        file.take(place.line.end.checked_sub(place.line.start)?).read_to_end(&mut line).ok()?;
        serde_json::from_str(json::decode(&mut line).get(place.within.clone())?).ok()
    }
}

fn addresses(text: &str) -> Range<usize> {
    text.as_ptr().addr()..text.as_ptr().addr() + text.len()
}

impl Kept {
    pub(super) fn new(value: &RawValue, cursor: Option<&Cursor>) -> Self {
        Self { value: Some(value.to_owned()), place: cursor.and_then(|cursor| cursor.place_of(value)) }
    }

    /// The value, or null if there is none or it is no longer where it was.
    pub(super) fn get(&self, cursor: Option<&Cursor>) -> Cow<'_, RawValue> {
        if let Some(value) = &self.value {
            return Cow::Borrowed(value);
        }
        let value = cursor.zip(self.place.as_ref()).and_then(|(cursor, place)| cursor.read(place));
        value.map_or(Cow::Borrowed(RawValue::NULL), Cow::Owned)
    }

    /// How many bytes it takes in memory.
    pub fn size(&self) -> usize {
        self.value.as_ref().map_or(0, |value| value.get().len())
    }
}
