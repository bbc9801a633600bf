//! Any ast-grep rule is refused, or finds only lines that the file has. The input is a path, the rule and the file,
//! with a form feed between them.

use std::time::Duration;

use backseat_syntax::{Language, Rule, Tree};

pub fn run(text: &str) {
    let [path, rule, source] = text.splitn(3, '\x0c').collect::<Vec<_>>()[..] else { return };
    let Some(language) = Language::of(path) else { return };
    let (Ok(rule), Ok(tree)) = (Rule::compile(language, rule), Tree::parse(language, source)) else { return };
    for found in tree.find(&rule, Duration::from_secs(1)).unwrap_or_default() {
        assert!((1..=source.split('\n').count()).contains(&(found.line as usize)));
    }
}
