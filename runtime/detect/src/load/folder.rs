//! From a principle's folder to a [`Principle`].

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_model::Level;
use serde_json::Value;

use super::{ADVICE_FILE, ENTRY_FILES, advice, handlers, is_valid_id};
use crate::build::{Builder, Linked, Target};
use crate::engine::quickjs::Compiler;
use crate::engine::{Answer, Executor, Scene, ScriptCall};
use crate::principle::Settings;
use crate::{Engine, FailureKind, Principle, Sdk};

const TOP_LEVEL_READS: &str = "its top level looks at files, but its handlers and their globs are recorded once, \
    with no files to see: look inside `detect`";

/// The principles of an outdated cache, by their linked code: the same code need not be compiled or run again.
pub(super) type Known<'a> = HashMap<&'a [u8], &'a Principle>;

/// Loads principles on one thread.
pub(super) struct Loader<'a> {
    builder: &'a Builder,
    known: &'a Known<'a>,
    compiler: Option<Compiler>,
    executor: Executor,
}

impl<'a> Loader<'a> {
    pub fn new(builder: &'a Builder, known: &'a Known<'a>) -> Self {
        Self { builder, known, compiler: Compiler::new(), executor: Executor::new(Engine::QuickJs) }
    }

    pub fn load(&mut self, id: &str, folder: &Path, warnings: &mut Vec<String>) -> Result<Principle, String> {
        if !is_valid_id(id) {
            return Err(format!(
                "the folder's name `{id}` is no valid id: use 3 to 64 of a-z, 0-9 and dashes, with no dash at either end"
            ));
        }
        let tree = self.builder.tree();
        let markdown = tree.text(&folder.join(ADVICE_FILE)).map_err(|error| format!("{ADVICE_FILE}: {error}"))?;
        let advice = advice::parse(&markdown, warnings)?;
        let manifest = tree.json(&folder.join("package.json"))?;
        let default_level = default_level(&manifest, warnings);
        let mut principle = Principle {
            id: id.to_owned(),
            title: advice.title,
            summary: advice.summary,
            advice: advice.text,
            secret: manifest["backseat"]["secret"] == true,
            hand_edits_only: manifest["backseat"]["handEditsOnly"] == true,
            default_level,
            retired: manifest["retired"].as_str().map(str::trim).filter(|why| !why.is_empty()).map(str::to_owned),
            sdk: None,
            handlers: Vec::new(),
            settings: Arc::new(Settings { level: default_level.unwrap_or_default(), options: None }),
            script: None,
            handler_warnings: Vec::new(),
        };
        if let Some(entry) = ENTRY_FILES.iter().map(|name| folder.join(name)).find(|path| tree.is_file(path)) {
            let sdk = self.sdk(folder, &entry)?;
            let linked = self.builder.link(folder, &entry, Target::Detector, sdk, warnings)?;
            principle.sdk = Some(sdk);
            self.add_detector(&mut principle, &entry, linked, sdk)?;
            warnings.extend_from_slice(&principle.handler_warnings);
        }
        Ok(principle)
    }

    /// The one SDK that the principle's own files import, tests and types included.
    fn sdk(&self, folder: &Path, entry: &Path) -> Result<Sdk, String> {
        let mut sdks = BTreeSet::new();
        for file in own_files(self.builder, folder) {
            match self.builder.sdks(&file) {
                Ok(found) => sdks.extend(found),
                // A broken test must not silence the detector, and a broken import is reported when it is linked.
                Err(error) if file == entry => return Err(error),
                Err(_) => {}
            }
        }
        match (sdks.first(), sdks.last()) {
            (Some(first), Some(last)) if first == last => Ok(*first),
            (Some(first), Some(last)) => Err(format!("its files import SDK {first} and {last}: use one version")),
            _ => Err(format!("none of its files imports the SDK, such as {}", Sdk::Backseat)),
        }
    }

    fn add_detector(
        &mut self,
        principle: &mut Principle,
        entry: &Path,
        linked: Linked,
        sdk: Sdk,
    ) -> Result<(), String> {
        if let Some(known) = self.known.get(linked.code.as_bytes())
            && let Some(script) = &known.script
        {
            principle.script = Some(Arc::new(linked.with_bytecode(script.bytecode.clone())));
            principle.handlers.clone_from(&known.handlers);
            principle.handler_warnings.clone_from(&known.handler_warnings);
            return Ok(());
        }
        let script = Arc::new(linked.compile(self.compiler.as_ref())?);
        let ran = self.executor.execute_one(Scene::empty(ScriptCall::Describe), &script);
        // The worker may have been killed, or the system may have had no process to spare.
        if ran.verdict() == Err(FailureKind::Crashed) {
            self.builder.tree().mark_unsettled(entry);
        }
        let registered = match ran.read(&script).map_err(|failure| format!("while loading, the detector {failure}"))? {
            Answer::Handlers(registered) if !registered.is_empty() => registered,
            _ => return Err("the detector registers no handler: call onWrite or one of its kin".to_owned()),
        };
        let warnings = &mut principle.handler_warnings;
        if ran.trace.looked_at_files {
            warnings.push(TOP_LEVEL_READS.to_owned());
        }
        for each in &registered {
            principle.handlers.push(handlers::read(each, sdk, warnings)?);
        }
        principle.script = Some(script);
        Ok(())
    }
}

/// The principle's source files and tests.
pub(crate) fn own_files(builder: &Builder, folder: &Path) -> Vec<PathBuf> {
    let files = builder.tree().walk(folder, usize::MAX, |inner| !inner.ends_with("fixtures")).into_iter().flatten();
    files.filter(|file| file.extension().is_some_and(|ext| ext == "ts" || ext == "js" || ext == "mjs")).collect()
}

fn default_level(manifest: &Value, warnings: &mut Vec<String>) -> Option<Level> {
    let level = serde_json::from_value(manifest["backseat"]["level"].clone());
    level.unwrap_or_else(|error| {
        warnings.push(format!("the level in its package.json does not count: {error}"));
        None
    })
}
