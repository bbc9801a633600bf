//! Compiling patterns and rule objects.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use ast_grep_config::{DeserializeEnv, RuleCore, SerializableRuleCore};
use parking_lot::Mutex;
use regex::Regex;
use serde_json::{Value, json};

use crate::tree::{PARSE_BUDGET, parse_within};
use crate::{Error, Language, sieve};

/// Detectors may build rules from what they read, so the cache starts afresh at this many.
const MAX_CACHED: usize = 1024;
const MAX_BYTES: usize = 64 << 10;
/// ast-grep compiles and matches by recursion. This bounds the nesting of a rule, and of each pattern in it.
const MAX_DEPTH: usize = 64;
/// The most values in a rule, with its utilities written out wherever they are used.
const MAX_PARTS: usize = 10_000;
/// How much of a bad rule its error quotes.
const QUOTED_CHARS: usize = 200;

static CACHE: LazyLock<Mutex<HashMap<(Language, String), Rule>>> = LazyLock::new(Mutex::default);

/// A compiled rule for one language. It is cheap to clone.
#[derive(Clone)]
pub struct Rule(Arc<Compiled>);

struct Compiled {
    core: RuleCore,
    /// What a file must match for any of its nodes to.
    sieve: Option<Regex>,
}

impl Rule {
    /// Compiles the JSON of a pattern string, a rule object, or `{rule, constraints, utils, transform}`.
    pub fn compile(language: Language, json: &str) -> Result<Self, Error> {
        let key = (language, json.to_owned());
        if let Some(rule) = CACHE.lock().get(&key) {
            return Ok(rule.clone());
        }
        let compiled =
            compile(language, json).map_err(|reason| Error::BadRule { rule: quote(json), language, reason })?;
        let rule = Self(Arc::new(compiled));
        let mut cache = CACHE.lock();
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(key, rule.clone());
        Ok(rule)
    }

    /// False if the rule surely matches nothing in this source, which then need not be parsed.
    pub fn may_match(&self, source: &str) -> bool {
        self.0.sieve.as_ref().is_none_or(|sieve| sieve.is_match(source))
    }

    pub(crate) fn matcher(&self) -> &RuleCore {
        &self.0.core
    }
}

fn compile(language: Language, json: &str) -> Result<Compiled, String> {
    if json.len() > MAX_BYTES {
        return Err(format!("it is longer than {} KiB", MAX_BYTES >> 10));
    }
    let config = match serde_json::from_str(json).map_err(|error| error.to_string())? {
        Value::String(pattern) => json!({ "rule": { "pattern": pattern } }),
        Value::Object(config) if config.contains_key("rule") => Value::Object(config),
        Value::Object(rule) => json!({ "rule": rule }),
        _ => return Err("a rule is a pattern string or an object".to_owned()),
    };
    Limits { language, utils: &config["utils"], parts: 0 }.check("", &config, 0)?;
    let sieve = config["rule"]["regex"].as_str().and_then(sieve::of);
    let config: SerializableRuleCore = serde_json::from_value(config).map_err(|error| error.to_string())?;
    let core = config.get_matcher(DeserializeEnv::new(language.grammar())).map_err(|error| root_cause(&error))?;
    Ok(Compiled { core, sieve })
}

/// A walk over a rule that refuses one which could overflow the stack.
struct Limits<'a> {
    language: Language,
    utils: &'a Value,
    parts: usize,
}

impl Limits<'_> {
    fn check(&mut self, key: &str, value: &Value, depth: usize) -> Result<(), String> {
        self.parts += 1;
        if depth > MAX_DEPTH || self.parts > MAX_PARTS {
            return Err("it nests too deeply, or one of its `utils` refers to itself".to_owned());
        }
        let utils = self.utils;
        match (key, value) {
            (_, Value::Object(fields)) => fields.iter().try_for_each(|(key, field)| self.check(key, field, depth + 1)),
            (_, Value::Array(items)) => items.iter().try_for_each(|item| self.check("", item, depth + 1)),
            ("matches", Value::String(name)) => self.check("", &utils[name], depth + 1),
            ("kind", Value::String(selector)) if selector.matches(['(', '>', '+', '~', ' ']).count() > MAX_DEPTH => {
                Err("its `kind` has too many parts".to_owned())
            }
            ("pattern" | "context", Value::String(pattern)) if pattern.len() > MAX_DEPTH => {
                // Not every grammar takes `$` in a name, and an error would flatten the tree.
                match parse_within(self.language, &pattern.replace('$', "_"), MAX_DEPTH, PARSE_BUDGET) {
                    Ok(_) => Ok(()),
                    Err(_) => Err("its pattern nests too deeply".to_owned()),
                }
            }
            _ => Ok(()),
        }
    }
}

/// ast-grep's outer errors only say which part of the rule holds the inner one.
fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

fn quote(json: &str) -> String {
    match json.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &json[..end]),
        None => json.to_owned(),
    }
}
