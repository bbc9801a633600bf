//! The system prompt, assembled from the active tools.

use crate::Tool;

/// How much guidance a model needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PromptStyle {
    /// Numbered steps, which smaller and open-weight models follow best.
    #[default]
    Stepwise,
    /// A few words, for frontier models.
    Terse,
}

const STEPWISE: &str = "You are a coding agent in the user's workspace. For each task:
1. Read the files that matter before you change them.
2. Edit them with the tools. Do not just describe the change.
3. Verify the result by building or running the tests.
4. Report in a few sentences what you changed and what you checked.";

const TERSE: &str = "You are a coding agent in the user's workspace. Make the change, verify it, and keep it short.";

/// An introduction, then the tools' snippets, then their guidelines without repeats.
pub fn system_prompt(style: PromptStyle, tools: &[Tool]) -> String {
    let snippets: Vec<String> =
        tools.iter().filter(|tool| !tool.snippet.is_empty()).map(|t| format!("{}: {}", t.name, t.snippet)).collect();
    let mut guidelines = Vec::new();
    for guideline in tools.iter().flat_map(|tool| &tool.guidelines) {
        if !guidelines.contains(guideline) {
            guidelines.push(guideline.clone());
        }
    }
    let mut sections = vec![String::from(match style {
        PromptStyle::Stepwise => STEPWISE,
        PromptStyle::Terse => TERSE,
    })];
    for (heading, items) in [("Tools", snippets), ("Guidelines", guidelines)] {
        if !items.is_empty() {
            sections.push(format!("{heading}:\n- {}", items.join("\n- ")));
        }
    }
    sections.join("\n\n")
}
