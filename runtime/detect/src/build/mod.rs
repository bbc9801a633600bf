//! From a principle's TypeScript to one script.
//!
//! [`module`] compiles each file once, whoever imports it. [`graph`] follows the imports with [`resolve`] and checks
//! the names, [`shake`] finds what is used, and [`emit`] wraps each module as a function. Most of `js/` is in no
//! script, but in the [`prelude`].

mod builtin;
mod emit;
mod generators;
mod graph;
mod linear;
mod module;
mod prelude;
mod resolve;
mod rewrite;
mod shake;
mod sift;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::builtin::runtime_digest;
use self::module::Module;
pub(crate) use self::prelude::Prelude;
use self::resolve::Resolver;
use crate::Sdk;
use crate::engine::quickjs::Compiler;
use crate::load::Tree;
use crate::script::{Life, SCRIPT_NAME, Script};

/// The parser recurses as deep as the source nests. Only the pages that it touches cost memory.
const STACK_BYTES: usize = 512 * 1024 * 1024;

/// What a script is for, which decides what it may import.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Detector,
    Test,
}

/// Builds the principles of one source, sharing the work on the modules they have in common.
pub(crate) struct Builder {
    tree: Tree,
    resolver: Resolver,
    takes_shortcuts: bool,
    modules: Mutex<HashMap<PathBuf, Result<Arc<Module>, String>>>,
}

/// A script that lacks only its bytecode.
pub(crate) struct Linked {
    pub code: String,
    map: Vec<u8>,
    takes_shortcuts: bool,
}

impl Builder {
    pub fn new(tree: Tree, takes_shortcuts: bool) -> Self {
        Self { resolver: Resolver::new(&tree), tree, takes_shortcuts, modules: Mutex::default() }
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    fn module(&self, path: &Path) -> Result<Arc<Module>, String> {
        if let Some(known) = self.modules.lock().get(path) {
            return known.clone();
        }
        let sifts = self.takes_shortcuts && !builtin::is_builtin(path);
        let module = self.source(path).and_then(|source| module::compile(path, &source, sifts)).map(Arc::new);
        self.modules.lock().insert(path.to_owned(), module.clone());
        module
    }

    fn source(&self, path: &Path) -> Result<String, String> {
        let own = builtin::source(path).map(str::to_owned);
        own.map_or_else(|| self.tree.text(path).map_err(|error| format!("{}: {error}", path.display())), Ok)
    }

    /// The SDKs that a file imports, for its types too.
    pub fn sdks(&self, path: &Path) -> Result<Vec<Sdk>, String> {
        let requests = module::requests(path, &self.source(path)?)?;
        let sdks = requests.iter().filter_map(|request| builtin::sdk(request));
        sdks.map(|sdk| sdk.map_err(|why| format!("{}: {why}", path.display()))).collect()
    }

    /// Links `entry`, a file of the principle in `folder`, with all that it imports.
    pub fn link(
        &self,
        folder: &Path,
        entry: &Path,
        target: Target,
        sdk: Sdk,
        warnings: &mut Vec<String>,
    ) -> Result<Linked, String> {
        emit::script(&graph::collect(self, folder, entry, target, warnings)?, sdk, self.takes_shortcuts)
    }
}

impl Linked {
    pub fn with_bytecode(self, bytecode: Bytes) -> Script {
        let Self { code, map, takes_shortcuts } = self;
        let digest = xxh3_64(code.as_bytes());
        Script { code: code.into(), bytecode, map: map.into(), digest, takes_shortcuts, life: Life::default() }
    }

    /// Also finds the syntax errors that only an engine looks for, such as a name declared twice.
    pub fn compile(self, compiler: Option<&Compiler>) -> Result<Script, String> {
        match compiler.ok_or("QuickJS could not start")?.compile(&self.code, Some(SCRIPT_NAME)) {
            Ok(bytecode) => Ok(self.with_bytecode(bytecode.into())),
            Err(error) => Err(match self.with_bytecode(Bytes::new()).frames(&error.stack).first() {
                Some(frame) => format!("{frame}: {}", error.message),
                None => error.message,
            }),
        }
    }
}

/// A script with bytecode that is made from its code here and now.
pub(crate) fn compile_again(script: &Script) -> Option<Script> {
    let code = String::from_utf8(script.code.to_vec()).ok()?;
    let linked = Linked { code, map: script.map.to_vec(), takes_shortcuts: script.takes_shortcuts };
    linked.compile(Compiler::new().as_ref()).ok()
}

/// Does each item's work on all cores, on stacks that the parser cannot overflow, with a `State` for each thread.
pub(crate) fn in_parallel<Item: Sync, State, Out: Send>(
    items: &[Item],
    start: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &Item) -> Out + Sync,
) -> Vec<Out> {
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let drain = || {
        let mut state = None;
        loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(at) else { break };
            let out = work(state.get_or_insert_with(&start), item);
            done.lock().push((at, out));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from).min(items.len()) {
            if std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).is_err() {
                drain();
            }
        }
    });
    let mut done = done.into_inner();
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, out)| out).collect()
}
