//! Masking the lines that a secret principle flags, whoever quotes them.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use backseat_detect::{Job, Runner};
use backseat_model::{Detail, Event, File, Finding, diff};

use super::quote;
use super::view::{Side, Spot, View};
use crate::secret::{MASK, Masker, private_keys};

/// A detector's findings end at this many, so it is asked about no more lines at once.
const LINES_PER_PROBE: usize = 20;

/// A shorter word of a flagged line is not taken for its secret.
const LEAST_WORD_BYTES: usize = 8;

/// Texts that must not be shown.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Whole lines, trimmed.
    lines: HashSet<String>,
    /// What the session knew before, and keys by their shape.
    known: Arc<Masker>,
    /// Matches and likely values, which make any line that holds them secret.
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
    pub(super) fn new(known: Arc<Masker>) -> Self {
        Self { known, ..Self::default() }
    }

    /// The values that were flagged.
    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.parts.iter()
    }

    /// Whether this line must be masked.
    pub fn covers(&self, line: &str) -> bool {
        let finder = || self.finder.get_or_init(|| AhoCorasick::new(&self.parts).ok()).as_ref();
        self.lines.contains(line.trim())
            || self.known.finds(line)
            || (!self.parts.is_empty() && finder().is_none_or(|all| all.is_match(line)))
    }

    /// Takes in the secrets of another event.
    pub fn extend(&mut self, other: Self) {
        self.lines.extend(other.lines);
        self.add_parts(other.parts);
    }

    /// Free text, with each line masked that holds a secret.
    pub(super) fn screen(&self, text: &str) -> String {
        let is_secret = |line: &str| self.covers(line) || self.lines.iter().any(|secret| line.contains(secret));
        self.known
            .mask_lines(text)
            .split('\n')
            .map(|line| if is_secret(line) { MASK } else { line })
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Adds what a secret principle's finding points at. One that names nothing makes the whole text secret.
    pub(super) fn add(&mut self, view: &View<'_>, finding: &Finding) {
        let lines: Vec<_> = match view.locate(finding) {
            Some(Spot { side, first, last }) => (first..=last).filter_map(|line| view.line(side, line)).collect(),
            None => view.lines(Side::New).collect(),
        };
        let holders = finding.matched.as_deref().map_or_else(|| lines.clone(), |matched| vec![matched]);
        self.add_parts(holders.into_iter().flat_map(likely_values).map(str::to_owned).chain(finding.matched.clone()));
        self.add_lines(lines.into_iter());
    }

    /// Adds the lines of the private keys in an event, which a finding on any one of them would show.
    pub(super) fn add_private_keys(&mut self, view: &View<'_>) {
        let removed = diff::join(view.event.removed().iter().map(|line| line.text.as_str()));
        for text in [&view.event.text, &removed] {
            self.add_lines(private_keys(text).into_iter().flat_map(|place| text[place].lines()));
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

/// The words of a flagged text that may be the secret itself, and so are secret wherever they turn up: those that mix
/// letters and digits, and what is assigned in quotes. A name that is assigned to is not one.
fn likely_values(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| c.is_whitespace() || "\"'`=:,;()[]{}<>@&?\\".contains(c);
    let mut end = 0;
    text.split_inclusive(is_break).filter_map(move |piece| {
        let (start, word) = (end, piece.strip_suffix(is_break).unwrap_or(piece));
        end += piece.len();
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        let is_name =
            after.trim_start_matches(['"', '\'', ' ']).starts_with(['=', ':', '(']) && !after.starts_with("==");
        let is_assigned = before.strip_suffix(['"', '\'']).is_some_and(|rest| rest.trim_end().ends_with(['=', ':']))
            && after.starts_with(['"', '\'']);
        let is_mixed = word.contains(|c: char| c.is_ascii_digit()) && word.contains(char::is_alphabetic);
        (word.len() >= LEAST_WORD_BYTES && !is_name && (is_mixed || is_assigned)).then_some(word)
    })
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
