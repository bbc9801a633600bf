//! The findings that a project knows of, and that fail no run.
//!
//! A finding is known by its file, its principle and its line without the spaces, so it stays known when the line moves
//! or is reindented. Equal lines are counted, so one more of them is a new finding.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context as _, bail, ensure};
use backseat_model::{Detail, Event, Line, diff, path};
use backseat_session::judge::{Flag, MASK};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::change::Change;

const VERSION: u32 = 1;
/// The key by which even a damaged baseline is told from any other file.
const MARKER: &str = "\"backseatBaseline\"";
/// How many digits of its digest stand for a line, and for one with a secret: too few to confirm a guess at that.
const DIGITS: usize = 12;
const SECRET_DIGITS: usize = 4;

/// By path and then by principle, a digest for each finding.
type Findings = BTreeMap<String, BTreeMap<String, Vec<String>>>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    backseat_baseline: u32,
    findings: Findings,
}

pub struct Baseline {
    pub file: PathBuf,
    /// Where its paths start.
    root: String,
    findings: Findings,
    /// Whether every finding is to become known.
    is_new: bool,
}

impl Baseline {
    pub fn read(file: PathBuf, root: &Path) -> anyhow::Result<Self> {
        let name = file.display();
        let remedy = format!("`backseat check --write-baseline {name}` writes a new one");
        ensure!(file.is_file(), "there is no baseline file {name}; {remedy}");
        let text = fs::read(&file).with_context(|| format!("cannot read the baseline {name}"))?;
        let stored: Stored = match serde_json::from_str(String::from_utf8_lossy(&text).trim_start_matches('\u{feff}')) {
            Ok(stored) => stored,
            Err(error) => bail!("the baseline {name} is damaged: {error}. Restore it, or {remedy}"),
        };
        let version = stored.backseat_baseline;
        ensure!(version == VERSION, "the baseline {name} has version {version}, and this Backseat reads {VERSION}");
        Ok(Self { findings: stored.findings, is_new: false, ..Self::empty(file, root) })
    }

    /// One that takes in every finding, and is to replace `file`.
    pub fn new(file: PathBuf, root: &Path) -> anyhow::Result<Self> {
        if file.is_file() {
            let old = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            let may_go = old.trim_ascii().is_empty() || String::from_utf8_lossy(&old).contains(MARKER);
            ensure!(may_go, "{} is not a baseline, so it is not replaced; remove it or name another", file.display());
        }
        Ok(Self::empty(file, root))
    }

    fn empty(file: PathBuf, root: &Path) -> Self {
        Self { file, root: path::absolute("/", &root.to_string_lossy()), findings: Findings::new(), is_new: true }
    }

    /// Takes the known ones out of a file's findings, and tells how many they were.
    pub fn sift(&mut self, change: &Change, event: &Event, flags: &mut Vec<Flag>) -> u64 {
        if flags.is_empty() {
            return 0;
        }
        let (lines, name, all) = (Lines::of(event), self.name(&change.path), flags.len());
        let old_name = change.renamed_from.as_deref().map(|old| self.name(old));
        let name = old_name.filter(|_| !self.is_new && !self.findings.contains_key(&name)).unwrap_or(name);
        let known = self.findings.entry(name).or_default();
        // For each principle and line, how many more findings may be known ones.
        let mut room = HashMap::new();
        flags.retain(|flag| {
            let (digests, digest) = (known.entry(flag.principle.id.clone()).or_default(), lines.digest(flag));
            let (untouched, removed) = lines.counts.get(&digest).copied().unwrap_or_default();
            let key = (flag.principle.id.clone(), digest.clone());
            if self.is_new {
                let is_secret = flag.principle.secret || flag.text.as_ref().is_some_and(|text| text.contains(MASK));
                let times = if room.insert(key, 0).is_none() { 1 + untouched } else { 1 };
                digests.extend(vec![digest[..if is_secret { SECRET_DIGITS } else { DIGITS }].to_owned(); times]);
                return false;
            }
            let room = room.entry(key).or_insert_with(|| {
                let count = digests.iter().filter(|each| **each == digest || **each == digest[..SECRET_DIGITS]).count();
                // A diff has no findings on the lines that it leaves alone, though the baseline counts them.
                count.saturating_sub(untouched).max(removed.min(count))
            });
            room.checked_sub(1).map(|left| *room = left).is_none()
        });
        (all - flags.len()) as u64
    }

    pub fn save(mut self) -> io::Result<()> {
        self.findings.values_mut().flat_map(BTreeMap::values_mut).for_each(|digests| digests.sort());
        let json = serde_json::to_string_pretty(&Stored { backseat_baseline: VERSION, findings: self.findings })?;
        backseat_platform::replace(&self.file, format!("{json}\n").as_bytes())
    }

    fn name(&self, file: &Path) -> String {
        let file = path::absolute("/", &file.to_string_lossy());
        path::inside(&self.root, &file).unwrap_or(&file).to_owned()
    }
}

/// The lines of an event.
struct Lines<'a> {
    text: Vec<&'a str>,
    removed: &'a [Line],
    /// By a line's digest, how many such lines the change left alone, and how many it removed.
    counts: HashMap<String, (usize, usize)>,
}

impl<'a> Lines<'a> {
    fn of(event: &'a Event) -> Self {
        let (text, mut counts) = (diff::lines(&event.text).collect::<Vec<_>>(), HashMap::<_, (usize, usize)>::new());
        let (Detail::Write { removed, .. } | Detail::Delete { removed, .. }) = &event.detail else {
            return Self { text, removed: &[], counts };
        };
        if let Detail::Write { written, .. } = &event.detail {
            for (line, _) in text.iter().zip(1..).filter(|(_, number)| written.binary_search(number).is_err()) {
                counts.entry(digest("line", line)).or_default().0 += 1;
            }
            for line in removed {
                counts.entry(digest("line", &line.text)).or_default().1 += 1;
            }
        }
        Self { text, removed, counts }
    }

    fn digest(&self, Flag { finding, anchor, .. }: &Flag) -> String {
        if finding.removed {
            let at = finding.line.and_then(|line| self.removed.binary_search_by_key(&line, |each| each.line).ok());
            return digest(
                "removed",
                at.map(|at| &*self.removed[at].text).or(finding.matched.as_deref()).unwrap_or(""),
            );
        }
        match anchor.and_then(|line| self.text.get((line as usize).checked_sub(1)?)) {
            Some(line) => digest("line", line),
            None => digest("file", finding.file.as_deref().unwrap_or_default()),
        }
    }
}

fn digest(kind: &str, text: &str) -> String {
    let words: String = text.trim_start_matches('\u{feff}').split_whitespace().collect();
    format!("{:016x}", xxh3_64(format!("{kind} {words}").as_bytes()))[..DIGITS].to_owned()
}
