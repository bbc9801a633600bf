//! Finding the samples in a log: a ZIP archive, or in the older form one JSON document.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::value::RawValue;
use zip::{CompressionMethod, ZipArchive};

use crate::json::Fields;
use crate::transcript::{Error, Head, Listed, Source};

/// Of one sample, unpacked, and of a whole log in JSON.
const MAX_BYTES: u64 = 2 << 30;
/// So much of a file's start shows whether it is a log.
const START_BYTES: u64 = 256;

/// Where in an Inspect log one sample is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    log: PathBuf,
    /// Such as `a_epoch_1`.
    name: String,
    pub(crate) task: Option<String>,
    start: u64,
    length: u64,
    packing: CompressionMethod,
}

impl Sample {
    /// How many bytes of its log it takes up.
    pub fn size(&self) -> u64 {
        self.length
    }

    /// Its JSON.
    pub(crate) fn read(&self) -> io::Result<Vec<u8>> {
        let mut file = File::open(&self.log)?;
        file.seek(SeekFrom::Start(self.start))?;
        let packed = file.take(self.length);
        match self.packing {
            CompressionMethod::STORE => read_json(packed),
            CompressionMethod::DEFLATE => read_json(flate2::read::DeflateDecoder::new(packed)),
            CompressionMethod::ZSTD => read_json(zstd::Decoder::new(packed)?),
            other => Err(io::Error::other(format!("its compression is of an unknown kind, {other}"))),
        }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}#{}", self.log.display(), self.name)
    }
}

/// The samples in a file. Nothing, if it is no log of Inspect's.
pub(crate) fn list(path: &Path) -> Result<Option<Vec<Listed>>, Error> {
    let found = samples(path).map_err(|cause| Error::Io { name: path.display().to_string(), cause })?;
    Ok(found.map(|(header, samples)| {
        let header: Fields = serde_json::from_slice(&header).unwrap_or_default();
        let eval = header.object("eval");
        let time = eval.string("created").and_then(|time| time.parse().ok());
        let updated = header.object("stats").string("completed_at").and_then(|time| time.parse().ok());
        let listed = |sample| Listed {
            source: Source::Sample(Arc::new(Sample { task: eval.filled("task"), ..sample })),
            head: Head { time, ..Head::default() },
            updated,
        };
        samples.into_iter().map(listed).collect()
    }))
}

/// The JSON that describes a log, and its samples.
type Contents = (Vec<u8>, Vec<Sample>);

fn samples(path: &Path) -> io::Result<Option<Contents>> {
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    file.by_ref().take(START_BYTES).read_to_end(&mut start)?;
    file.rewind()?;
    let has = |key: &str| memchr::memmem::find(&start, key.as_bytes()).is_some();
    if start.starts_with(b"PK\x03\x04") {
        archived(path, file)
    } else if has("\"version\":") && has("\"status\":") && has("\"eval\":") {
        plain(path, read_json(file)?).map(Some)
    } else {
        Ok(None)
    }
}

fn archived(path: &Path, file: File) -> io::Result<Option<Contents>> {
    let mut archive = ZipArchive::new(BufReader::new(file))?;
    let (mut header, mut samples) = (None, Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        let sample = |name: &str| Sample {
            log: path.to_owned(),
            name: name.to_owned(),
            task: None,
            start: entry.data_start().unwrap_or_default(),
            length: entry.compressed_size(),
            packing: entry.compression(),
        };
        match &*entry.name()? {
            "header.json" => header = Some(sample("")),
            // A run that has not ended has only this.
            "_journal/start.json" => header = header.or_else(|| Some(sample(""))),
            name => {
                samples.extend(name.strip_prefix("samples/").and_then(|name| name.strip_suffix(".json")).map(sample));
            }
        }
    }
    header.map(|header| Ok((header.read()?, samples))).transpose()
}

fn plain(path: &Path, mut json: Vec<u8>) -> io::Result<Contents> {
    if json.starts_with("\u{feff}".as_bytes()) {
        json[..3].fill(b' ');
    }
    let log: Fields = serde_json::from_slice(&json)?;
    let sample = |raw: &RawValue| {
        let fields = Fields::of(raw);
        let part = |key| fields.raw(key).map_or("", |value| value.get().trim_matches('"'));
        Sample {
            log: path.to_owned(),
            name: format!("{}_epoch_{}", part("id"), part("epoch")),
            task: None,
            start: (raw.get().as_ptr().addr() - json.as_ptr().addr()) as u64,
            length: raw.get().len() as u64,
            packing: CompressionMethod::STORE,
        }
    };
    let samples = log.get::<Vec<&RawValue>>("samples").unwrap_or_default().into_iter().map(sample).collect();
    Ok((json, samples))
}

/// Reads JSON as Python writes it. An empty list of the same length takes the place of each `NaN` and `Infinity`.
fn read_json(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut json = Vec::new();
    if reader.take(MAX_BYTES + 1).read_to_end(&mut json)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it holds over {} GiB", MAX_BYTES >> 30)));
    }
    let (mut at, mut in_string) = (0, false);
    while let Some(&byte) = json.get(at) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'N' | b'I' | b'-' if !in_string => {
                let words: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];
                if let Some(word) = words.iter().find(|word| json[at..].starts_with(word)) {
                    json[at..at + word.len()].fill(b' ');
                    json[at..at + 2].copy_from_slice(b"[]");
                }
            }
            _ => {}
        }
        at += 1;
    }
    Ok(json)
}
