//! Trees.

use std::io::{self, Write};

use serde::Serialize;

use super::one_line;

/// Nested lines of text. As JSON it is `{"nodes": [{"text", "children"?}]}`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tree {
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, Serialize)]
struct Node {
    #[serde(skip)]
    level: i32,
    text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<Node>,
}

impl Tree {
    /// Adds an item below the deepest open item of a lower level. Level 0 or less is a root.
    pub fn item(&mut self, level: i32, text: impl Into<String>) {
        fn add(siblings: &mut Vec<Node>, node: Node) {
            match siblings.last_mut() {
                Some(parent) if parent.level < node.level => add(&mut parent.children, node),
                _ => siblings.push(node),
            }
        }
        add(&mut self.nodes, Node { level: level.max(0), text: text.into(), children: Vec::new() });
    }

    /// Writes each root at the margin, with its branches below it.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.nodes.iter().try_for_each(|root| root.write(out, "", ""))
    }
}

impl Node {
    fn write(&self, out: &mut dyn Write, lead: &str, indent: &str) -> io::Result<()> {
        writeln!(out, "{lead}{}", one_line(&self.text))?;
        for (at, child) in self.children.iter().enumerate() {
            let (branch, trunk) = if at + 1 == self.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            child.write(out, &format!("{indent}{branch}"), &format!("{indent}{trunk}"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skipped_level_joins_the_deepest_open_parent() {
        let (mut tree, mut out) = (Tree::default(), Vec::new());
        for (level, text) in [(0, "a"), (2, "b"), (1, "c"), (2, "d"), (-1, "e")] {
            tree.item(level, text);
        }
        assert_eq!(
            serde_json::to_string(&tree).unwrap(),
            r#"{"nodes":[{"text":"a","children":[{"text":"b"},{"text":"c","children":[{"text":"d"}]}]},{"text":"e"}]}"#
        );
        tree.write(&mut out).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "a\n├─ b\n└─ c\n   └─ d\ne\n");
    }
}
