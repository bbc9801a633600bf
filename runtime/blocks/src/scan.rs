//! Finds the fences, declarations and output regions of a document, without judging them.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Parser, Tag};

use crate::Error;
use crate::attributes::{Attributes, split_before};

pub(crate) const OPEN_MARKER: &str = "backseat:output";
pub(crate) const CLOSE_MARKER: &str = "/backseat:output";
const VARIABLE_MARKER: &str = "backseat:var";

/// A document's structure. Offsets are into its text, byte order mark included.
#[derive(Debug, Default)]
pub(crate) struct Scan<'a> {
    pub fences: Vec<Fence<'a>>,
    /// Each `backseat:var` marker, with its line.
    pub declarations: Vec<(usize, Attributes)>,
}

#[derive(Debug)]
pub(crate) struct Fence<'a> {
    pub line: usize,
    pub language: &'a str,
    pub attributes: Attributes,
    /// The content, with LF line ends and without the indentation of a list or the marks of a quote.
    pub body: String,
    /// What precedes the closing fence on its line, which keeps new lines in the same list item or quote.
    /// `None` if the fence is never closed.
    pub margin: Option<&'a str>,
    /// The end of its last line, before the line end.
    pub end: usize,
    pub region: Option<Region>,
}

/// Cached output, from the start of its first line to the end of its closing marker.
#[derive(Debug)]
pub(crate) struct Region {
    pub range: Range<usize>,
    pub hash: Option<String>,
}

impl Fence<'_> {
    /// Its name, if it is a block.
    pub(crate) fn block_name(&self) -> Option<&str> {
        let runnable = matches!(self.language, "bash" | "sh") || self.attributes.text("interpreter").is_some();
        self.attributes.text("name").filter(|_| runnable)
    }
}

pub(crate) fn scan(source: &str) -> Result<Scan<'_>, Error> {
    if source.contains('\r') && !source.contains('\n') {
        return Err(Error::at(1, "the lines end in CR alone; save the document with LF or CRLF line ends"));
    }
    let text = source.trim_start_matches('\u{feff}');
    let bom = source.len() - text.len();
    let line_starts: Vec<usize> = [bom].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let (mut events, mut scan) = (Parser::new(text).into_offset_iter(), Scan::default());
    // The line and attributes of an opening marker that still waits for its closing one.
    let mut open: Option<(usize, Attributes)> = None;
    while let Some((event, range)) = events.next() {
        let range = range.start + bom..range.end + bom;
        let line = line_starts.partition_point(|&start| start <= range.start);
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) if open.is_none() => {
                let (body, body_end) = content(&mut events);
                scan.fences.push(fence(source, range, line, body, body_end + bom));
            }
            Event::Start(Tag::HtmlBlock) => match (marker(&content(&mut events).0), open.take()) {
                (Some((VARIABLE_MARKER, attributes)), None) => scan.declarations.push((line, attributes)),
                (Some((OPEN_MARKER, attributes)), None) => open = Some((line, attributes)),
                (Some((OPEN_MARKER, _)), Some((first, _))) => return Err(unclosed(first)),
                (Some((CLOSE_MARKER, _)), Some((first, attributes))) => {
                    let end = source[range.clone()].find("-->").map_or(range.end, |at| range.start + at + 3);
                    let hash = attributes.text("hash").map(str::to_owned);
                    let region = Region { range: line_starts[first - 1]..end, hash };
                    if let Some(fence) = scan.fences.last_mut()
                        && attributes.text("name").is_none_or(|name| fence.block_name() == Some(name))
                        && source.get(fence.end..region.range.start).is_some_and(is_blank)
                    {
                        fence.region = Some(region);
                    }
                }
                (_, unchanged) => open = unchanged,
            },
            _ => {}
        }
    }
    open.map_or(Ok(scan), |(line, _)| Err(unclosed(line)))
}

/// Guessing where such a region ends could make a rerun replace the user's own text.
fn unclosed(line: usize) -> Error {
    Error::at(line, format!("this output is never closed; add <!-- {CLOSE_MARKER} --> after it, or delete it"))
}

/// Formatters put empty lines between a fence and a comment.
fn is_blank(gap: &str) -> bool {
    gap.chars().all(|c| c.is_whitespace() || c == '>')
}

/// The text of the code or HTML block that has just started, and the offset at which that text ends.
fn content(events: &mut OffsetIter<'_>) -> (String, usize) {
    let (mut text, mut end) = (String::new(), 0);
    while let Some((Event::Text(piece) | Event::Html(piece), range)) = events.next() {
        text.push_str(&piece);
        end = range.end;
    }
    (text.replace("\r\n", "\n"), end)
}

/// The first word and the attributes of a comment that starts an HTML block.
fn marker(html: &str) -> Option<(&str, Attributes)> {
    let (comment, _) = html.trim_start().strip_prefix("<!--")?.split_once("-->")?;
    let (word, rest) = split_before(comment.trim_start(), char::is_whitespace);
    Some((word, Attributes::parse(rest)))
}

fn fence(source: &str, range: Range<usize>, line: usize, body: String, body_end: usize) -> Fence<'_> {
    // The parser's own info string has its backslashes and entities decoded, and attributes have no escapes.
    let (opening, _) = split_before(&source[range.clone()], |c| c == '\n');
    let mark = if opening.trim_start().starts_with('~') { '~' } else { '`' };
    let info = opening.trim_start().trim_start_matches(mark).trim();
    let (language, rest) =
        Some(split_before(info, char::is_whitespace)).filter(|(first, _)| !first.contains('=')).unwrap_or(("", info));
    let closing = source.get(body_end.max(range.start + opening.len())..range.end).unwrap_or_default();
    let margin = closing.split_once(mark).map(|(before, _)| before.rsplit('\n').next().unwrap_or(before));
    let content_end = source[..range.end].trim_end_matches(['\r', '\n']).len();
    let end = content_end + split_before(&source[content_end..], |c| c == '\r' || c == '\n').0.len();
    Fence { line, language, attributes: Attributes::parse(rest), body, margin, end, region: None }
}
