//! One `config.toml`, as it is written.
//!
//! The doc comments here become the descriptions in `docs/config.schema.json`.

use std::collections::BTreeMap;
use std::path::Path;

use backseat_model::Level;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Problems;
use crate::overlay::Overlay;

const LEVELS: [&str; 5] = ["off", "advise", "insist", "ask", "deny"];

/// Backseat's configuration.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "config.toml", deny_unknown_fields))]
pub(crate) struct File {
    /// The versions of Backseat that may read this file, as a semver requirement such as ">=0.1".
    required_version: Option<String>,
    /// More folders of principles. A relative path is tried from this file's folder, then from the project's.
    #[serde(default)]
    pub detectors: Vec<String>,
    /// Whether the built-in principles are on the board.
    pub builtin: Option<bool>,
    /// A level for each principle id.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, schema::Level>"))]
    levels: toml::Table,
    /// Settings for each principle id.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, RuleTable>"))]
    rules: toml::Table,
    /// Shared folders of principles, by name. `backseat add` writes these.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, PackTable>"))]
    packs: toml::Table,
    /// Settings of Backseat's own agent. Only your own file may hold them.
    #[cfg_attr(test, schemars(with = "Option<serde_json::Map<String, serde_json::Value>>"))]
    pub agent: Option<toml::Value>,
    /// Who runs the `@agent` blocks of runnable Markdown.
    #[cfg_attr(test, schemars(with = "Option<serde_json::Map<String, serde_json::Value>>"))]
    pub interpreters: Option<toml::Value>,
}

/// How one principle applies.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub(crate) struct RuleTable {
    /// What its findings lead to.
    #[cfg_attr(test, schemars(with = "Option<schema::Level>"))]
    pub level: Option<Level>,
    /// It judges only the files that match these globs, from the folder that holds .backseat/.
    pub include: Option<Vec<String>>,
    /// It passes over the files that match these globs, from the folder that holds .backseat/.
    pub exclude: Option<Vec<String>>,
    /// Added to the principle's own advice.
    pub advice: Option<String>,
    /// What its detector gets as `event.options`.
    #[serde(default)]
    pub options: serde_json::Map<String, serde_json::Value>,
}

/// Where a pack comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct PackTable {
    /// The URL of its git repository.
    pub git: String,
    /// The tag, branch or commit that `backseat update` follows. Without it, the repository's default branch.
    pub rev: Option<String>,
}

impl File {
    /// The file at `path`. One that is missing, or cannot be parsed, is empty.
    pub fn read(path: &Path, files: &Overlay, problems: &mut Problems) -> Self {
        let parse = |text: &str, problems: &mut Problems| {
            let unknown = |key: serde_ignored::Path<'_>| problems.warn(path, format!("unknown key `{key}`"));
            serde_ignored::deserialize(toml::Deserializer::parse(text)?, unknown)
        };
        let parsed = match files.read(path) {
            Ok(Some(text)) => parse(&text, problems).map_err(|error: toml::de::Error| error.to_string()),
            Ok(None) => Ok(Self::default()),
            Err(error) => Err(error.to_string()),
        };
        let file = parsed.unwrap_or_else(|error| {
            problems.error(path, error);
            Self::default()
        });
        if let Some(Err(error)) = file.required_version.as_deref().map(check_version) {
            problems.error(path, error);
        }
        file
    }

    /// `[rules]`, with `[levels]` worked in. A value that is wrong is left out alone.
    pub fn take_rules(&mut self, path: &Path, problems: &mut Problems) -> BTreeMap<String, RuleTable> {
        let mut rules = BTreeMap::<String, RuleTable>::new();
        for (id, value) in std::mem::take(&mut self.rules) {
            let toml::Value::Table(mut table) = value else {
                problems.error(path, format!("`rules.{id}` must be a table, such as {{ level = \"insist\" }}"));
                continue;
            };
            let level = table.remove("level").and_then(|value| parse_level(&id, &value, path, problems));
            table.retain(|key, value| {
                let alone = toml::Table::from_iter([(key.to_owned(), value.clone())]);
                parse_table::<RuleTable>(alone.into(), &format!("rules.{id}"), path, problems).is_some()
            });
            rules.insert(id, RuleTable { level, ..table.try_into().unwrap_or_default() });
        }
        for (id, value) in std::mem::take(&mut self.levels) {
            let Some(level) = parse_level(&id, &value, path, problems) else { continue };
            let kept = *rules.entry(id.clone()).or_default().level.get_or_insert(level);
            if kept != level {
                problems.warn(path, format!("[levels] and [rules.{id}] disagree, so `{id}` is at \"{}\"", kept.name()));
            }
        }
        rules
    }

    /// `[packs]`, without those that are wrong.
    pub fn take_packs(&mut self, path: &Path, problems: &mut Problems) -> Vec<(String, PackTable)> {
        let parse = |(name, value): (String, toml::Value)| {
            let table = parse_table(value, &format!("packs.{name}"), path, problems)?;
            Some((name, table))
        };
        std::mem::take(&mut self.packs).into_iter().filter_map(parse).collect()
    }
}

fn parse_table<T: DeserializeOwned>(value: toml::Value, name: &str, path: &Path, problems: &mut Problems) -> Option<T> {
    let parsed = serde_ignored::deserialize(value, |key| problems.warn(path, format!("unknown key `{name}.{key}`")));
    let one_line = |error: toml::de::Error| error.to_string().trim_end().replace('\n', " ");
    parsed.map_err(|error| problems.error(path, format!("in [{name}], {}", one_line(error)))).ok()
}

fn parse_level(id: &str, value: &toml::Value, path: &Path, problems: &mut Problems) -> Option<Level> {
    let level = value.clone().try_into().ok();
    if level.is_none() {
        let [others @ .., last] = LEVELS.map(|name| format!("\"{name}\""));
        problems.error(path, format!("the level of `{id}` is {value}, but must be {} or {last}", others.join(", ")));
    }
    level
}

fn check_version(required: &str) -> Result<(), String> {
    const OURS: &str = env!("CARGO_PKG_VERSION");
    let requirement = semver::VersionReq::parse(required)
        .map_err(|error| format!("`required_version` must be a semver requirement such as \">=0.1\": {error}"))?;
    if OURS.parse().is_ok_and(|ours| requirement.matches(&ours)) {
        return Ok(());
    }
    Err(format!("`required_version` asks for Backseat {required}, but this is {OURS}: install a version that matches"))
}

#[cfg(test)]
mod schema {
    use std::borrow::Cow;

    use schemars::generate::SchemaSettings;
    use schemars::{JsonSchema, Schema, SchemaGenerator};
    use serde_json::Value;

    use super::*;

    pub struct Level;

    impl JsonSchema for Level {
        fn schema_name() -> Cow<'static, str> {
            "Level".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            schemars::json_schema!({ "type": "string", "enum": LEVELS })
        }
    }

    #[test]
    fn the_published_file_is_current() {
        // Editors' TOML plugins know draft 7 best.
        let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<File>().to_value();
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/config.schema.json");
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            std::fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let published: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert_eq!(published, schema, "run this test with UPDATE_SCHEMA=1");
    }
}
