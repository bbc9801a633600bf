//! `new --pattern`: a rule against code of one shape.

use std::time::Duration;

use anyhow::Context as _;
use backseat_syntax::{Rule, Tree};
use clap::ValueEnum;

use super::draft::{self, Draft};

/// What a variable of a pattern may stand for, tried in turn. Some places take only a type, a string or a statement.
const FILLERS: [&str; 4] = ["value", "Value", "\"text\"", "work();"];
/// What a piece of code may need around it, in one language or another, to be what its pattern means.
const FRAMES: [(&str, &str); 6] = [
    ("", ""),
    ("", ";"),
    ("fn main() {\n", ";\n}"),
    ("func main() {\n", "\n}"),
    ("void main() {\n", ";\n}"),
    ("class Sample { void run() {\n", ";\n} }"),
];

/// The value of `--language`.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Language {
    #[value(aliases = ["js", "jsx"])]
    Javascript,
    #[value(alias = "ts")]
    Typescript,
    Tsx,
    #[value(alias = "py")]
    Python,
    #[value(alias = "rs")]
    Rust,
    #[value(alias = "golang")]
    Go,
    Java,
    #[value(aliases = ["cs", "c#"])]
    Csharp,
    #[value(alias = "rb")]
    Ruby,
    Dart,
}

impl Language {
    /// The first is the usual one.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Javascript => &["js", "jsx", "cjs", "mjs"],
            Self::Typescript => &["ts", "tsx", "cts", "mts"],
            Self::Tsx => &["tsx"],
            Self::Python => &["py", "pyi"],
            Self::Rust => &["rs"],
            Self::Go => &["go"],
            Self::Java => &["java"],
            Self::Csharp => &["cs"],
            Self::Ruby => &["rb", "rake"],
            Self::Dart => &["dart"],
        }
    }

    fn comment(self) -> &'static str {
        if matches!(self, Self::Python | Self::Ruby) { "#" } else { "//" }
    }
}

pub fn draft(id: &str, pattern: &str, language: Language, advice: Option<&str>) -> anyhow::Result<Draft> {
    let pattern = &pattern.trim().replace("\r\n", "\n");
    let compile = |extension: &str| {
        let grammar =
            backseat_syntax::Language::of(&format!("a.{extension}")).context("its grammar is not built in")?;
        anyhow::Ok((grammar, Rule::compile(grammar, &serde_json::to_string(pattern)?)?))
    };
    let (grammar, rule) = compile(language.extensions()[0])?;
    let fits = |code: &String| {
        let found = Tree::parse(grammar, code).and_then(|tree| tree.find(&rule, Duration::from_secs(10)));
        found.is_ok_and(|matches| !matches.is_empty())
    };
    let sample = samples(pattern).find(fits).with_context(|| {
        format!(
            "`{pattern}` matches no {} code that is made from it: give one whole expression or statement",
            grammar.name()
        )
    })?;

    // TSX takes nearly every pattern of TypeScript.
    let extensions: Vec<_> = language.extensions().iter().copied().filter(|each| compile(each).is_ok()).collect();
    let glob =
        if let [only] = extensions[..] { format!("*.{only}") } else { format!("*.{{{}}}", extensions.join(",")) };
    let (path, comment) = (format!("src/sample.{}", extensions[0]), language.comment());
    let note = format!("{comment} A note.");
    let commented = sample.lines().map(|line| format!("{comment} {line}")).collect::<Vec<_>>().join("\n");
    let values = [
        ("pattern", pattern.as_str()),
        ("glob", &glob),
        ("path", &path),
        ("sample", &sample),
        ("note", &note),
        ("commented", &commented),
    ];
    Ok(Draft {
        advice: draft::advice(id, advice, "code", pattern),
        detector: draft::fill(include_str!("template/pattern/detector.ts"), &values),
        tests: draft::fill(include_str!("template/pattern/detector.test.ts"), &values),
    })
}

/// Code that the pattern may match, the plainest first.
fn samples(pattern: &str) -> impl Iterator<Item = String> {
    let filled = FILLERS.into_iter().flat_map(move |one| [one, ""].map(|many| with_variables_as(pattern, one, many)));
    filled.flat_map(|code| FRAMES.map(|(before, after)| format!("{before}{code}{after}")))
}

/// The pattern with `one` for each `$NAME`, and `many` for each `$$$` or `$$$NAME`.
fn with_variables_as(pattern: &str, one: &str, many: &str) -> String {
    let (mut code, mut rest) = (String::new(), pattern);
    while let Some(at) = rest.find('$') {
        let named = rest[at..].trim_start_matches('$');
        let after = named.trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let is_variable = named.starts_with(|c: char| c.is_ascii_uppercase() || c == '_');
        code += &rest[..at];
        code += match rest.len() - at - named.len() {
            3 => many,
            _ if is_variable => one,
            _ => &rest[at..rest.len() - after.len()],
        };
        rest = after;
    }
    code + rest
}
