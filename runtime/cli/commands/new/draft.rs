//! The texts of a new principle.

/// One for each of [`FILES`].
pub struct Draft {
    pub advice: String,
    pub detector: String,
    pub tests: String,
}

/// Each file's name and purpose.
pub const FILES: [(&str, &str); 3] = [
    ("principle.md", "the advice that the agent gets"),
    ("detector.ts", "when it gets it"),
    ("detector.test.ts", "what must be flagged, and what must not"),
];

/// In characters, as loading allows without a warning.
const LONGEST_SUMMARY: usize = 200;

impl Draft {
    /// A working example to change.
    pub fn starter() -> Self {
        Self {
            advice: include_str!("template/starter/principle.md").to_owned(),
            detector: include_str!("template/starter/detector.ts").to_owned(),
            tests: include_str!("template/starter/detector.test.ts").to_owned(),
        }
    }

    pub fn texts(&self) -> [&str; 3] {
        [&self.advice, &self.detector, &self.tests]
    }
}

/// A template with each `"{{name}}"` as a string of that name's value. A value is never searched for more names.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split("\"{{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.filter_map(|piece| piece.split_once("}}\"")) {
        let value = values.iter().find(|(known, _)| *known == name).map_or("", |(_, value)| value);
        filled += &serde_json::Value::from(value).to_string();
        filled += rest;
    }
    filled
}

/// The `principle.md` of a rule against `example`, which is one of some `things`, around what the user wants said.
pub fn advice(id: &str, given: Option<&str>, things: &str, example: &str) -> String {
    let given = given.unwrap_or_default().trim().replace("\r\n", "\n");
    if given.starts_with("# ") {
        return format!("{given}\n");
    }
    let words = id.replace('-', " ");
    let mut paragraphs = vec![format!("# {}{}", words[..1].to_uppercase(), &words[1..])];
    let opening = given.split("\n\n").next().unwrap_or_default();
    if opening.chars().count() > LONGEST_SUMMARY || !opening.starts_with(|c: char| c.is_alphabetic() || c == '`') {
        paragraphs.push(format!("This project avoids such {things}."));
    }
    if !given.is_empty() {
        paragraphs.push(given);
    }
    paragraphs.push(format!("The rule is about {things} of this form:"));
    paragraphs.push(example.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n"));
    paragraphs.push("If there is no other way, tell the user why.\n".to_owned());
    paragraphs.join("\n\n")
}
