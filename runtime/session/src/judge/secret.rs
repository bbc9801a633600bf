//! Masking the lines that a secret principle flags, whoever quotes them.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use backseat_detect::{Job, Runner};
use backseat_model::{Detail, Event, File, Finding, diff};

use super::quote;
use super::view::{Side, Spot, View};

/// What stands in place of a secret line or match.
pub const MASK: &str = "[masked]";

/// A detector's findings end at this many, so it is asked about no more lines at once.
const LINES_PER_PROBE: usize = 20;

/// Texts that must not be shown.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Whole lines, trimmed.
    lines: HashSet<String>,
    /// Matches, which make any line that holds them secret.
    parts: BTreeSet<String>,
    /// Looks for all the parts at once, since a long session may have thousands.
    finder: OnceLock<Option<AhoCorasick>>,
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(MASK)
    }
}

impl Secrets {
    /// Whether this line must be masked.
    pub fn covers(&self, line: &str) -> bool {
        let finder = || self.finder.get_or_init(|| AhoCorasick::new(&self.parts).ok()).as_ref();
        self.lines.contains(line.trim()) || (!self.parts.is_empty() && finder().is_none_or(|all| all.is_match(line)))
    }

    /// Takes in the secrets of another event.
    pub fn extend(&mut self, other: Self) {
        self.lines.extend(other.lines);
        self.add_parts(other.parts);
    }

    /// Free text, with each line masked that holds a secret.
    pub(super) fn screen(&self, text: &str) -> String {
        let is_secret = |line: &str| self.covers(line) || self.lines.iter().any(|secret| line.contains(secret));
        text.split('\n').map(|line| if is_secret(line) { MASK } else { line }).collect::<Vec<_>>().join("\n")
    }

    /// Adds what a secret principle's finding points at. One that names nothing makes the whole text secret.
    pub(super) fn add(&mut self, view: &View<'_>, finding: &Finding) {
        self.add_parts(finding.matched.clone());
        match view.locate(finding) {
            Some(Spot { side, first, last }) => self.add_lines((first..=last).filter_map(|line| view.line(side, line))),
            None => self.add_lines(view.lines(Side::New)),
        }
    }

    /// Asks the secret principles about the lines that will be shown for these spots.
    ///
    /// Most detectors look only at written lines, but an excerpt also shows lines that were kept, removed or only read.
    /// So each is put to them as if it had just been written.
    pub(super) fn probe(&mut self, runner: &mut Runner, job: &Job, view: &View<'_>, spots: impl Iterator<Item = Spot>) {
        if !runner.board().principles().iter().any(|principle| principle.secret) {
            return;
        }
        let (mut new, mut old) = (BTreeSet::new(), BTreeSet::new());
        for spot in spots {
            if spot.side == Side::New { &mut new } else { &mut old }.extend(quote::window(view, spot));
        }
        for (side, shown) in [(Side::New, new), (Side::Old, old)] {
            for written in Vec::from_iter(shown).chunks(LINES_PER_PROBE) {
                let event =
                    job.event.file().map_or_else(|| Arc::clone(&job.event), |file| as_write(view, side, file, written));
                let probe = Job::alone(event, Arc::clone(&job.files));
                let probed = View::new(&probe.event);
                for outcome in
                    runner.run_only(std::slice::from_ref(&probe), |principle| principle.secret).into_iter().flatten()
                {
                    match outcome.result {
                        Ok(findings) => findings.iter().for_each(|finding| self.add(&probed, finding)),
                        // Without an answer, any of them may be secret.
                        Err(_) => self.add_lines(written.iter().filter_map(|&line| view.line(side, line))),
                    }
                }
            }
        }
    }

    fn add_parts(&mut self, parts: impl IntoIterator<Item = String>) {
        self.parts.extend(parts);
        self.finder.take();
    }

    fn add_lines<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        // A blank line or a lone brace tells nothing, and has twins everywhere.
        let telling = lines.map(str::trim).filter(|line| line.len() > 3 || line.contains(char::is_alphanumeric));
        self.lines.extend(telling.map(str::to_owned));
    }
}

fn as_write(view: &View<'_>, side: Side, file: &File, written: &[u32]) -> Arc<Event> {
    let text = match side {
        Side::New => view.event.text.clone(),
        Side::Old => diff::join(view.lines(side)),
    };
    let written = written.iter().copied().filter(|&line| view.line(side, line).is_some()).collect();
    let detail = Detail::Write { file: file.clone(), written, removed: Vec::new(), before: None };
    Arc::new(Event::new(view.event.place.clone(), text, detail))
}
