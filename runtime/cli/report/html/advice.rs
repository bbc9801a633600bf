//! A principle's Markdown as a tree of harmless elements.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

/// Deeper elements are flattened into their parent.
const MAX_DEPTH: usize = 16;

/// The advice without its title. A node is a text, or a list of a tag name and its children.
pub(super) fn nodes(markdown: &str) -> Vec<Value> {
    let (mut current, mut parents, mut flattened) = (Vec::new(), Vec::new(), 0_usize);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(_) if parents.len() == MAX_DEPTH => flattened += 1,
            Event::End(_) if flattened > 0 => flattened -= 1,
            Event::Start(tag) => parents.push(std::mem::replace(&mut current, vec![element(&tag).into()])),
            Event::End(_) => {
                let child = std::mem::replace(&mut current, parents.pop().unwrap_or_default());
                current.push(Value::Array(child));
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => current.push(text.as_ref().into()),
            Event::Code(code) => current.push(json!(["code", code.as_ref()])),
            Event::HardBreak => current.push(json!(["br"])),
            _ => current.push(" ".into()),
        }
    }
    current.split_off(usize::from(current.first().is_some_and(|title| title[0] == "h4")))
}

/// Links and images keep only their text.
fn element(tag: &Tag<'_>) -> &'static str {
    match tag {
        Tag::Paragraph => "p",
        Tag::Heading { .. } => "h4",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) | Tag::HtmlBlock => "pre",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        _ => "span",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_addresses_do_not_survive() {
        let nodes = nodes("# Title\n\n**Use** `x` <b> ![logo](http://a/b.png)\n\n- [go](javascript:go())\n");
        let paragraph = json!(["p", ["strong", "Use"], " ", ["code", "x"], " ", "<b>", " ", ["span", "logo"]]);
        assert_eq!(nodes, [paragraph, json!(["ul", ["li", ["span", "go"]]])]);
    }
}
