//! The bytes of a cache file: a checksum of the rest, the scripts' code, and then the values that point into that.
//!
//! A hook maps the file and reads only the values and the code that it runs. So that it need not read it all for the
//! checksum either, a note says with which stamp the file was last found whole.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use backseat_platform::{Stamp, now, open_private};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The code of the file that this thread is working on.
enum Code {
    Writing(Vec<u8>),
    Reading(Bytes),
}

thread_local! {
    #[cfg_attr(windows, allow(clippy::missing_const_for_thread_local, reason = "MinGW's macro hides the `const`"))]
    static CODE: RefCell<Option<Code>> = const { RefCell::new(None) };
}

/// In a cache file, bytes are stored as their place among its code, and never copied. Elsewhere they are plain bytes.
pub(crate) mod shared_bytes {
    use bytes::Bytes;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{CODE, Code};

    pub fn serialize<S: Serializer>(bytes: &Bytes, serializer: S) -> Result<S::Ok, S::Error> {
        CODE.with_borrow_mut(|code| {
            let Some(Code::Writing(code)) = code else { return serializer.serialize_bytes(bytes) };
            code.extend_from_slice(bytes);
            (code.len() - bytes.len()..code.len()).serialize(serializer)
        })
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bytes, D::Error> {
        CODE.with_borrow(|code| {
            let Some(Code::Reading(code)) = code else {
                return <&[u8]>::deserialize(deserializer).map(Bytes::copy_from_slice);
            };
            let place = std::ops::Range::<usize>::deserialize(deserializer)?;
            code.get(place).map(|bytes| code.slice_ref(bytes)).ok_or_else(|| D::Error::custom("no such code"))
        })
    }
}

/// The bytes of a file that holds `value`, and that counts only for a reader with the same `seed`.
pub(super) fn encode(value: &impl Serialize, seed: u64) -> io::Result<Vec<u8>> {
    CODE.set(Some(Code::Writing(Vec::new())));
    let values = postcard::to_stdvec(value);
    let Some(Code::Writing(code)) = CODE.take() else { return Err(io::ErrorKind::InvalidData.into()) };
    let rest = [&(code.len() as u64).to_le_bytes()[..], &code, &values.map_err(io::Error::other)?].concat();
    Ok([&xxh3_64_with_seed(&rest, seed).to_le_bytes()[..], &rest].concat())
}

/// A file that is whole.
pub(super) struct CacheFile {
    code: Bytes,
    /// In postcard's form.
    pub values: Bytes,
}

impl CacheFile {
    /// Nothing if the file is missing or damaged, or was written with another seed.
    pub fn open(path: &Path, note: &Path, seed: u64) -> Option<Self> {
        let file = File::open(path).ok()?;
        let stamp = Stamp::of(&file.metadata().ok()?);
        let bytes = map(&file).ok()?;
        let (checksum, rest) = bytes.split_first_chunk()?;
        let noted = xxh3_64_with_seed(&stamp.digest().to_le_bytes(), seed).to_le_bytes();
        if !fs::read(note).is_ok_and(|known| known == noted) {
            let is_settled = !stamp.is_recent(now());
            if xxh3_64_with_seed(rest, seed).to_le_bytes() != *checksum {
                return None;
            }
            if is_settled {
                // The note must not outlast the file in a crash. Without one, the next reader only checks again.
                open_private(note).and_then(|mut note| file.sync_data().and_then(|()| note.write_all(&noted))).ok();
            }
        }
        let (length, rest) = rest.split_first_chunk()?;
        let (code, values) = rest.split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
        Some(Self { code: bytes.slice_ref(code), values: bytes.slice_ref(values) })
    }

    /// Decodes a part of [`Self::values`].
    pub fn decode<T: DeserializeOwned>(&self, values: &[u8]) -> Option<T> {
        CODE.set(Some(Code::Reading(self.code.clone())));
        let decoded = postcard::from_bytes(values);
        CODE.set(None);
        decoded.ok()
    }
}

#[expect(unsafe_code, reason = "a hook cannot afford to copy the file")]
fn map(mut file: &File) -> io::Result<Bytes> {
    // Windows would not let anyone replace the file while it is mapped.
    if cfg!(windows) {
        let mut bytes = Vec::new();
        return io::Read::read_to_end(&mut file, &mut bytes).map(|_| bytes.into());
    }
    // SAFETY: a cache file is replaced by a rename, and never changed in place.
    unsafe { memmap2::Mmap::map(file) }.map(Bytes::from_owner)
}
