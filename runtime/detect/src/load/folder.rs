//! From a principle's folder to a [`Principle`].

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use backseat_model::{EventKind, NoFiles};
use serde_json::Value;

use super::{ADVICE_FILE, ENTRY_FILES, advice, is_valid_id};
use crate::build::{Builder, Linked, Target};
use crate::engine::quickjs::Compiler;
use crate::engine::{Answer, Call, Executor, Scene};
use crate::script::Script;
use crate::{Engine, Handler, Principle};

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
        let mut principle = Principle {
            id: id.to_owned(),
            title: advice.title,
            summary: advice.summary,
            advice: advice.text,
            secret: manifest["backseat"]["secret"] == true,
            hand_edits_only: manifest["backseat"]["handEditsOnly"] == true,
            version: None,
            handlers: Vec::new(),
            script: None,
        };
        if let Some(entry) = ENTRY_FILES.iter().map(|name| folder.join(name)).find(|path| tree.is_file(path)) {
            let version = self.version(folder, &entry)?;
            let linked = self.builder.link(folder, &entry, Target::Detector, version, warnings)?;
            let (script, handlers) = self.finish(linked)?;
            (principle.version, principle.handlers, principle.script) = (Some(version), handlers, Some(script));
        }
        Ok(principle)
    }

    /// The one SDK version that the principle's own files import, tests and types included.
    fn version(&self, folder: &Path, entry: &Path) -> Result<u8, String> {
        let mut versions = BTreeSet::new();
        for file in own_files(self.builder, folder) {
            match self.builder.sdk_versions(&file) {
                Ok(found) => versions.extend(found),
                // A broken test must not silence the detector, and a broken import is reported when it is linked.
                Err(error) if file == entry => return Err(error),
                Err(_) => {}
            }
        }
        match (versions.first(), versions.last()) {
            (Some(first), Some(last)) if first == last => Ok(*first),
            (Some(first), Some(last)) => Err(format!("its files import SDK v{first} and v{last}: use one version")),
            _ => Err("none of its files imports the SDK, such as @wellactually/sdk/v5".to_owned()),
        }
    }

    fn finish(&mut self, linked: Linked) -> Result<(Arc<Script>, Vec<Handler>), String> {
        if let Some(known) = self.known.get(linked.code.as_bytes())
            && let Some(script) = &known.script
        {
            return Ok((Arc::new(linked.with_bytecode(script.bytecode.clone())), known.handlers.clone()));
        }
        let script = Arc::new(linked.compile(self.compiler.as_ref())?);
        let ran = self.executor.execute_one(Scene::new(Call::Describe, Arc::new(NoFiles)), &script);
        match ran.read(&script).map_err(|failure| format!("while loading, the detector {failure}"))? {
            Answer::Handlers(handlers) if !handlers.is_empty() => {
                Ok((script, handlers.iter().map(handler).collect::<Result<_, _>>()?))
            }
            _ => Err("the detector registers no handler: call onWrite or one of its kin".to_owned()),
        }
    }
}

/// The principle's source files and tests.
pub(crate) fn own_files(builder: &Builder, folder: &Path) -> Vec<PathBuf> {
    let files = builder.tree().walk(folder, usize::MAX, |inner| !inner.ends_with("fixtures")).into_iter().flatten();
    files.filter(|file| file.extension().is_some_and(|ext| ext == "ts" || ext == "js" || ext == "mjs")).collect()
}

fn handler(registered: &Value) -> Result<Handler, String> {
    let kind: EventKind = serde_json::from_value(registered["kind"].clone()).map_err(|error| error.to_string())?;
    let name = kind.name();
    let globs: Vec<String> = serde_json::from_value(registered["globs"].clone())
        .map_err(|_| format!("the globs of a {name} handler must be an array of strings"))?;
    if globs.iter().any(|glob| glob.is_empty() || glob == "!") {
        return Err(format!("the globs of a {name} handler hold an empty pattern"));
    }
    if !globs.is_empty() && !matches!(kind, EventKind::Write | EventKind::Read | EventKind::Delete) {
        return Err(format!("a {name} handler cannot have globs: its events have no file"));
    }
    Ok(Handler { kind, globs })
}
