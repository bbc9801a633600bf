//! `principle.md`: a title, a summary, and the advice as a whole.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

pub(super) struct Advice {
    pub title: String,
    pub summary: String,
    pub text: String,
}

/// Markdown as one line, without its links, code marks and emphasis.
fn plain(markdown: &str) -> String {
    let pieces = Parser::new(markdown).filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) | Event::Html(text) => Some(text.to_string()),
        Event::SoftBreak | Event::HardBreak => Some(" ".to_owned()),
        _ => None,
    });
    pieces.collect::<String>().trim().to_owned()
}

/// Whether a paragraph is a heading, a fence, a list, a quote, a table or HTML.
fn is_structure(paragraph: &str) -> bool {
    let after_digits = paragraph.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered =
        after_digits.len() < paragraph.len() && [". ", ") "].iter().any(|end| after_digits.starts_with(end));
    is_numbered || ["#", "```", "~~~", "- ", "* ", "+ ", ">", "|", "<"].iter().any(|mark| paragraph.starts_with(mark))
}

/// Only the title is required. What a registry of principles would refuse becomes a warning.
pub(super) fn parse(markdown: &str, warnings: &mut Vec<String>) -> Result<Advice, String> {
    let text = markdown.replace("\r\n", "\n").replace('\r', "\n").trim().to_owned();
    let heading = match Parser::new(&text).into_offset_iter().next() {
        Some((Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }), heading)) => heading,
        _ => 0..0,
    };
    let title = plain(&text[heading.clone()]);
    if title.is_empty() {
        let hint = if text.starts_with("---") { ", with no front matter before it" } else { "" };
        return Err(format!("principle.md must start with a title such as `# Keep tests`{hint}"));
    }
    let mut lines = text[heading.end..].lines().map(str::trim).skip_while(|line| line.is_empty());
    let paragraph = lines.by_ref().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    let summary = Some(&paragraph).filter(|each| !each.is_empty() && !is_structure(each)).map(|each| plain(each));

    let mut warn = |holds: bool, what: &str| warnings.extend(holds.then(|| format!("principle.md {what}")));
    warn(summary.is_none(), "has no plain paragraph after its title, so the title serves as the summary");
    warn(summary.as_ref().is_some_and(|each| each.chars().count() > 200), "has a summary of more than 200 characters");
    warn(lines.map(str::len).sum::<usize>() < 40, "has next to no advice after its summary");
    warn((4001..=7500).contains(&text.len()), "is over 4,000 bytes, which leaves little room for other advice");
    warn(text.len() > 7500, "is over 7,500 bytes, and may never fit into a hook's reply");
    Ok(Advice { summary: summary.unwrap_or_else(|| title.clone()), title, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn title_and_summary_lose_their_markup() {
        let text = "\r\n# Use `Result<T>`\r\n\r\nSee **the**\r\n  [guide](x).\r\n\r\nMore advice follows here, at some length, as it should.";
        let mut warnings = Vec::new();
        let advice = parse(text, &mut warnings).unwrap();
        assert_eq!((advice.title.as_str(), advice.summary.as_str()), ("Use Result<T>", "See the guide."));
        assert!(!advice.text.contains('\r'));
        assert_eq!(warnings, [""; 0]);
    }

    #[test]
    fn a_lone_carriage_return_ends_a_line_as_in_commonmark() {
        assert_eq!(parse("# Title\r\rSummary.\r", &mut Vec::new()).unwrap().title, "Title");
    }

    #[test]
    fn a_title_may_be_underlined() {
        let advice = parse("Keep\n*tests*\n=====\nSummary.\n", &mut Vec::new()).unwrap();
        assert_eq!((advice.title.as_str(), advice.summary.as_str()), ("Keep tests", "Summary."));
        assert!(parse("Only a paragraph\n\n# Title", &mut Vec::new()).is_err());
    }

    #[test]
    fn a_title_is_enough() {
        let mut warnings = Vec::new();
        assert_eq!(parse("# Title\n\n- a list", &mut warnings).unwrap().summary, "Title");
        assert_eq!(warnings.len(), 2);
    }

    #[test]
    fn front_matter_is_named_as_the_cause() {
        assert!(parse("---\na: 1\n---\n# Title", &mut Vec::new()).err().unwrap().contains("front matter"));
    }
}
