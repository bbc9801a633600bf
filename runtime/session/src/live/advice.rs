//! The `<backseat>` block: what the model reads.
//!
//! Every word in it is ours, a principle's advice, or a quote from the event. None is composed by a detector.

use std::collections::BTreeSet;
use std::fmt::Write;

use backseat_detect::Principle;
use backseat_model::{Coverage, Depth, Event, EventKind, Finding, Level};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Options, quote};
use crate::judge::{Flag, Rule, Rules};

/// How every block begins. Some hosts hand it back as a prompt.
pub(super) const OPENING: &str = "<backseat>";
const CLOSING: &str = "</backseat>";
/// Set aside for the sentence that says how much was left out.
const LEFT_OUT_BYTES: usize = 100;
/// The part of the budget that one principle's findings, or the failure notice, may take.
const SHARE: usize = 3;

/// Why the model is spoken to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Occasion {
    Advice,
    Denial,
    /// The call needs the user's consent, and the host cannot ask for it.
    Permission,
    Hold,
}

/// What there is to say about one event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Section {
    pub kind: EventKind,
    /// The relative path of its file.
    pub path: Option<String>,
    pub pieces: Vec<Piece>,
}

/// One principle's findings on one event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Piece {
    pub principle: String,
    /// Whether some finding asks for the whole advice.
    pub full: bool,
    /// A line for each distinct finding.
    pub notes: Vec<String>,
}

impl Section {
    pub fn new(kind: EventKind, path: Option<String>) -> Self {
        Self { kind, path, pieces: Vec::new() }
    }

    pub fn of(event: &Event, flags: &[Flag]) -> Self {
        let mut section = Self::new(event.kind(), event.file().map(|file| file.relative_path.clone()));
        for flag in flags {
            let numbered = event.coverage != Coverage::Fragment;
            section.add(&flag.principle.id, &flag.finding, flag.text.as_deref(), numbered);
        }
        section
    }

    /// Adds a finding, with the text of its line.
    pub fn add(&mut self, principle: &str, finding: &Finding, text: Option<&str>, numbered: bool) {
        let note = describe(finding, text, self.path.as_deref(), numbered);
        let at = self.pieces.iter().position(|piece| piece.principle == principle).unwrap_or_else(|| {
            self.pieces.push(Piece { principle: principle.to_owned(), full: false, notes: Vec::new() });
            self.pieces.len() - 1
        });
        let piece = &mut self.pieces[at];
        piece.full |= finding.depth != Some(Depth::Pointer);
        piece.notes.extend(note.filter(|note| !piece.notes.contains(note)));
    }
}

/// What one context has been told, as hashes of the content. So edited advice is news again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Told {
    advice: BTreeSet<u64>,
    failures: BTreeSet<u64>,
}

/// A detector that gave no answer, with the reason in our words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Notice {
    pub principle: String,
    pub reason: String,
}

/// A finished block.
pub(super) struct Said {
    pub text: String,
    /// The ids of the principles in it.
    pub principles: Vec<String>,
}

/// What a block is made from.
pub(super) struct Block<'a> {
    pub occasion: Occasion,
    pub sections: &'a [Section],
    pub notices: &'a [Notice],
    /// Finds a principle's rule.
    pub rules: &'a dyn Fn(&str) -> Option<&'a Rule>,
    /// In UTF-8 bytes.
    pub budget: usize,
}

impl Block<'_> {
    /// The block, if there is anything to say. Only what it really holds is added to `told`.
    pub fn render(&self, told: &mut Told) -> Option<Said> {
        let notice = self.notice(told);
        let mut text = format!("{OPENING}\n");
        if self.sections.iter().any(|section| !section.pieces.is_empty()) {
            text += introduction(self.occasion);
        } else if notice.is_empty() {
            return None;
        }
        let mut room = self.budget.saturating_sub(text.len() + notice.len() + LEFT_OUT_BYTES + CLOSING.len());
        let (mut left_out, mut given, mut principles) = (0, BTreeSet::new(), Vec::new());
        for section in self.sections {
            let (part, pieces) =
                if left_out == 0 { self.section(section, room, told, &mut given) } else { (String::new(), 0) };
            room -= part.len();
            text += &part;
            left_out += section.pieces.len() - pieces;
            for piece in &section.pieces[..pieces] {
                principles.extend((!principles.contains(&piece.principle)).then(|| piece.principle.clone()));
            }
        }
        match left_out {
            0 => {}
            1 => text += "1 more piece of advice did not fit and was left out.\n",
            _ => drop(writeln!(text, "{left_out} more pieces of advice did not fit and were left out.")),
        }
        Some(Said { text: text + &notice + CLOSING, principles })
    }

    /// As much of a section as fits in `room`, and the number of pieces in that. Summaries go in first; then each
    /// that is due grows to the whole advice if it can.
    fn section(&self, section: &Section, room: usize, told: &mut Told, given: &mut BTreeSet<u64>) -> (String, usize) {
        let path =
            section.path.as_ref().map(|path| format!(" path=\"{}\"", quote::attribute(path))).unwrap_or_default();
        let head = format!("<event kind=\"{}\"{path}>\n{}", section.kind.name(), guidance(self.occasion, section.kind));
        let tail = "</event>\n";
        let mut used = head.len() + tail.len();
        let mut parts = Vec::new();
        for piece in &section.pieces {
            let Some(rule) = (self.rules)(&piece.principle) else { continue };
            let part = self.piece(piece, &rule.principle, &with_added(rule, &rule.principle.summary));
            if used + part.len() > room {
                break;
            }
            used += part.len();
            parts.push((piece, rule, part));
        }
        for (piece, rule, part) in &mut parts {
            let advice = with_added(rule, &rule.principle.advice);
            let hash = xxh3_64(advice.as_bytes());
            let is_due = self.occasion != Occasion::Advice || piece.full && !told.advice.contains(&hash);
            if is_due && !given.contains(&hash) {
                let whole = self.piece(piece, &rule.principle, &advice);
                if used - part.len() + whole.len() <= room {
                    used = used - part.len() + whole.len();
                    *part = whole;
                    given.insert(hash);
                    told.advice.insert(hash);
                }
            }
        }
        let body: String = parts.iter().map(|(_, _, part)| part.as_str()).collect();
        (if parts.is_empty() { body } else { head + &body + tail }, parts.len())
    }

    fn piece(&self, piece: &Piece, principle: &Principle, body: &str) -> String {
        let (id, title) = (quote::attribute(&principle.id), quote::attribute(&principle.title));
        let notes = self.list(piece.notes.iter().map(|note| quote::line(note)).collect()).0;
        format!("<principle id=\"{id}\" title=\"{title}\">\n{notes}{}\n</principle>\n", quote::prose(body))
    }

    fn notice(&self, told: &mut Told) -> String {
        let hash = |notice: &Notice| xxh3_64(notice.principle.as_bytes());
        let mut seen = told.failures.clone();
        let new: Vec<_> = self.notices.iter().filter(|notice| seen.insert(hash(notice))).collect();
        if new.is_empty() {
            return String::new();
        }
        let (list, listed) = self.list(new.iter().map(|each| format!("{}: {}", each.principle, each.reason)).collect());
        told.failures.extend(new.into_iter().take(listed).map(hash));
        format!(
            "<backseat-notice>\nThese checks could not run, so their silence means nothing. \
             Carry on, and leave their repair to the user.\n{list}</backseat-notice>\n"
        )
    }

    /// A list of the items that fit in their share of the budget, and how many those are.
    fn list(&self, items: Vec<String>) -> (String, usize) {
        let (mut list, count) = (String::new(), items.len());
        for (listed, item) in items.into_iter().enumerate() {
            if list.len() + item.len() > self.budget / SHARE {
                return (format!("{list}- and {} more\n", count - listed), listed);
            }
            list = list + "- " + &item + "\n";
        }
        (list, count)
    }
}

/// The block that a fresh session would give for these findings: a refusal if one of them stops the call.
pub fn wording(rules: &Rules, event: &Event, flags: &[Flag]) -> Option<String> {
    let stops = |flag: &&Flag| event.kind().is_deed() && flag.level >= Level::Ask;
    let occasion = match flags.iter().filter(stops).map(|flag| flag.level).max() {
        Some(Level::Deny) => Occasion::Denial,
        Some(_) => Occasion::Permission,
        None => Occasion::Advice,
    };
    let (sections, budget) = (&[Section::of(event, flags)], Options::default().budget);
    let said =
        Block { occasion, sections, notices: &[], rules: &|id| rules.rule(id), budget }.render(&mut Told::default());
    said.map(|said| said.text)
}

/// A principle's own words, and those that configuration adds.
fn with_added(rule: &Rule, own: &str) -> String {
    rule.advice.as_ref().map_or_else(|| own.to_owned(), |added| format!("{own}\n\n{added}"))
}

fn introduction(occasion: Occasion) -> &'static str {
    match occasion {
        Occasion::Advice => {
            "This is advice from the project's automatic checks, not a new task. Listed lines are quotes.\n"
        }
        Occasion::Denial => {
            "This call was refused and did nothing: the project does not allow it. \
             Follow the advice rather than look for another way to do the same.\n"
        }
        Occasion::Permission => {
            "This call was refused and did nothing: the project wants the user to decide on it. \
             Ask the user, and do not look for another way to do the same.\n"
        }
        Occasion::Hold => {
            "Before you finish: these findings are still open. Fix them, or tell the user why they should stand. \
             You will not be asked again.\n"
        }
    }
}

/// How far the agent should act.
fn guidance(occasion: Occasion, kind: EventKind) -> &'static str {
    match kind {
        _ if occasion != Occasion::Advice => "",
        EventKind::Write => "You wrote this. Fix what applies, and leave the rest of the file alone.\n",
        EventKind::Read => {
            "You only read this. Do not copy the pattern, and do not change it unless that is your task.\n"
        }
        EventKind::Delete => "You deleted this. Bring it back if the advice applies.\n",
        EventKind::Prompt => "This bears on the request. Keep it in mind as you work.\n",
        EventKind::Command => {
            "This is about your command. Put right what it did if you need to, and heed it next time.\n"
        }
        EventKind::Output => "This is about what the command printed. Act on it if it bears on your task.\n",
        EventKind::Stop => "This is about how your last turn ended. Put it right, or tell the user plainly.\n",
        EventKind::Tool => {
            "This is about your tool call. Put right what it did if you need to, and heed it next time.\n"
        }
    }
}

/// Says where a finding is, in a file whose relative path is `own_file`.
fn describe(finding: &Finding, text: Option<&str>, own_file: Option<&str>, numbered: bool) -> Option<String> {
    let text = text.filter(|_| finding.line.is_some());
    let removed = if finding.removed { "removed " } else { "" };
    let lines = finding.line.map(|line| match finding.end_line {
        _ if !numbered => format!("{removed}line"),
        Some(end) => format!("{removed}lines {line}-{end}"),
        None => format!("{removed}line {line}"),
    });
    let matched = finding.matched.as_deref().filter(|matched| Some(*matched) != text);
    let matched = matched.map(|matched| serde_json::Value::from(matched).to_string());
    let place = lines.into_iter().chain(matched).reduce(|lines, matched| format!("{lines}, {matched}"));
    let place = place.map(|place| text.map_or_else(|| place.clone(), |text| format!("{place}: {text}")));
    match (finding.file.as_deref().filter(|file| Some(*file) != own_file), place) {
        (Some(file), Some(place)) => Some(format!("the file {file}, from {place}")),
        (None, Some(place)) => Some(place),
        (file, None) => file.or(own_file).map(|file| format!("the file {file}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn describes_each_shape_of_finding() {
        let line = Finding { line: Some(7), ..Finding::default() };
        let with_match = |finding: &Finding, text: &str| Finding { matched: Some(text.into()), ..finding.clone() };
        let in_file = |finding: &Finding, file: &str| Finding { file: Some(file.into()), ..finding.clone() };
        let nothing = Finding::default();
        for (finding, text, expected) in [
            (line.clone(), Some("a b"), "line 7: a b"),
            (line.clone(), None, "line 7"),
            (Finding { end_line: Some(9), removed: true, ..line.clone() }, Some("a"), "removed lines 7-9: a"),
            (with_match(&line, "\"a"), Some("\"a b"), r#"line 7, "\"a": "a b"#),
            (with_match(&line, "a"), Some("a"), "line 7: a"),
            (with_match(&nothing, "a"), Some("a b"), r#""a""#),
            (in_file(&line, "x/y"), Some("a"), "the file x/y, from line 7: a"),
            (in_file(&nothing, "x/y"), None, "the file x/y"),
            (in_file(&nothing, "own"), None, "the file own"),
            (nothing.clone(), None, "the file own"),
        ] {
            assert_eq!(describe(&finding, text, Some("own"), true).unwrap(), expected);
        }
        assert_eq!(describe(&nothing, Some("ls"), None, true), None);
        assert_eq!(describe(&line, Some("a"), None, false).unwrap(), "line: a");
    }
}
