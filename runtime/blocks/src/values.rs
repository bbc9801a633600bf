//! Variables, and where their values come from.

use std::collections::BTreeMap;

use crate::attributes::Attributes;
use crate::interpolate::is_identifier;
use crate::{Block, Document, Error};

pub(crate) const ATTRIBUTES: &[&str] = &["name", "prompt", "default", "secret"];

/// A `backseat:var` declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name, which is unique in the document.
    pub name: String,
    /// The question that asks for its value.
    pub prompt: Option<String>,
    /// Its value when neither the command line nor the environment has one.
    pub default: Option<String>,
    /// Whether its value is hidden while it is typed, and in saved output.
    pub secret: bool,
}

impl Variable {
    pub(crate) fn new(attributes: &Attributes) -> Result<Self, String> {
        attributes.check_quotes()?;
        let text = |key| attributes.text(key).map(str::to_owned);
        let name = text("name").filter(|name| is_identifier(name));
        Ok(Self {
            name: name.ok_or("a variable needs a name of letters, digits and _ that does not start with a digit")?,
            prompt: text("prompt"),
            default: text("default"),
            secret: attributes.flag("secret")?,
        })
    }
}

/// The values for one run.
pub struct Values {
    known: BTreeMap<String, String>,
    secrets: Vec<String>,
}

impl Values {
    /// Takes each value from `set`, the environment or its default, in that order. Then asks, once each, for those
    /// that the plan uses and that still have none.
    pub fn resolve(
        document: &Document,
        plan: &[&Block],
        set: &[(String, String)],
        environment: impl Fn(&str) -> Option<String>,
        mut ask: impl FnMut(&Variable) -> Result<String, Error>,
    ) -> Result<Self, Error> {
        if let Some((name, _)) = set.iter().find(|(name, _)| !document.variables.contains_key(name)) {
            return Err(Error::UnknownVariable(name.clone()));
        }
        let mut known: BTreeMap<String, String> = set.iter().cloned().collect();
        for (name, variable) in &document.variables {
            if let Some(value) = environment(name).or_else(|| variable.default.clone()) {
                known.entry(name.clone()).or_insert(value);
            }
        }
        for export in plan.iter().flat_map(|block| &block.env) {
            if !known.contains_key(&export.variable) {
                known.insert(export.variable.clone(), ask(&document.variables[&export.variable])?);
            }
        }
        // Blocks inherit the environment, so they can print a secret from there without listing it.
        let secret = document.variables.values().filter(|variable| variable.secret);
        let secrets =
            secret.flat_map(|each| [known.get(&each.name).cloned(), environment(&each.name)]).flatten().collect();
        Ok(Self { known, secrets })
    }

    /// The local names and values of one of the planned blocks.
    pub(crate) fn exports<'a>(&'a self, block: &'a Block) -> Vec<(&'a str, &'a str)> {
        block
            .env
            .iter()
            .filter_map(|each| Some((each.local.as_str(), self.known.get(&each.variable)?.as_str())))
            .collect()
    }

    pub(crate) fn secrets(&self) -> &[String] {
        &self.secrets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_beats_the_environment_which_beats_the_default_and_asking_comes_last() {
        let declarations = ["A default=d", "B default=d", "C default=d", "D", "UNUSED"];
        let source = declarations.map(|words| format!("<!-- backseat:var name={words} -->\n")).concat();
        let document = Document::parse(&(source + "```sh name=a env=A,$B,C,D,$AGAIN=$D\n```\n")).unwrap();
        let (block, set, mut asked) = (&document.blocks[0], [("A".to_owned(), "set".to_owned())], Vec::new());
        let environment = |name: &str| matches!(name, "A" | "B").then(|| "env".to_owned());
        let values = Values::resolve(&document, &[block], &set, environment, |variable| {
            asked.push(variable.name.clone());
            Ok("typed".to_owned())
        });
        let expected = [("A", "set"), ("B", "env"), ("C", "d"), ("D", "typed"), ("AGAIN", "typed")];
        assert_eq!(values.unwrap().exports(block), expected);
        assert_eq!(asked, ["D"]);
    }
}
