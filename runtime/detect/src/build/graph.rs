//! Follows a principle's imports, and checks that each names something.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::module::{Dependency, Module, Need};
use super::resolve::package_name;
use super::{Builder, Target, builtin};

/// The most code that a principle's own modules and its packages may compile to.
const LARGEST_SCRIPT: usize = 4 * 1024 * 1024;

pub(super) struct Node {
    pub path: PathBuf,
    pub module: Arc<Module>,
    /// For each of the module's dependencies, its node. Only an optional one can be missing.
    pub links: Vec<Option<usize>>,
}

pub(super) struct Graph {
    /// The first is the one to run.
    pub nodes: Vec<Node>,
    pub interop: Option<usize>,
    pub has_cycle: bool,
}

impl Graph {
    /// The user's own modules and their packages.
    pub fn foreign(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| !builtin::is_builtin(&node.path))
    }

    /// The names that an ES module exports, and whether `export *` from CommonJS may add more.
    pub fn exports(&self, start: usize) -> (BTreeSet<&str>, bool) {
        let (mut names, mut is_open) = (BTreeSet::new(), false);
        let (mut pending, mut seen) = (vec![start], BTreeSet::from([start]));
        while let Some(at) = pending.pop() {
            let Node { module, links, .. } = &self.nodes[at];
            is_open |= !module.is_esm;
            let own = module.exports.iter().map(|export| export.name.as_str());
            names.extend(own.filter(|name| at == start || *name != "default"));
            pending.extend(module.stars.iter().filter_map(|star| links[*star]).filter(|next| seen.insert(*next)));
        }
        (names, is_open)
    }

    fn check_names(&self) -> Result<(), String> {
        for node in self.foreign() {
            for (dependency, link) in node.module.dependencies.iter().zip(&node.links) {
                let Some((names, false)) = link.map(|link| self.exports(link)) else { continue };
                if let Some(name) = dependency.names.iter().find(|name| !names.contains(name.as_str())) {
                    let Dependency { specifier, line, .. } = dependency;
                    return Err(format!("{}:{line}: `{specifier}` has no export named `{name}`", node.path.display()));
                }
            }
        }
        Ok(())
    }
}

struct Collector<'a> {
    builder: &'a Builder,
    folder: &'a Path,
    target: Target,
    warnings: &'a mut Vec<String>,
    graph: Graph,
    places: HashMap<PathBuf, usize>,
    /// The nodes whose imports are being followed.
    open: Vec<usize>,
    size: usize,
}

pub(super) fn collect(
    builder: &Builder,
    folder: &Path,
    entry: &Path,
    target: Target,
    warnings: &mut Vec<String>,
) -> Result<Graph, String> {
    let mut collector = Collector::new(builder, folder, target, warnings);
    collector.add(entry)?;
    let is_mixed = |node: &Node| !node.module.is_esm || node.module.dependencies.iter().any(|d| d.kind != Need::Import);
    if collector.graph.foreign().any(is_mixed) {
        collector.graph.interop = Some(collector.add(builtin::INTEROP.as_ref())?);
    }
    collector.graph.check_names()?;
    Ok(collector.graph)
}

/// The modules of the prelude.
pub(super) fn of_prelude(builder: &Builder) -> Result<Graph, String> {
    let mut warnings = Vec::new();
    let mut collector = Collector::new(builder, Path::new("/"), Target::Detector, &mut warnings);
    for (path, _) in builtin::PRELUDE {
        collector.add(path.as_ref())?;
    }
    Ok(collector.graph)
}

impl<'a> Collector<'a> {
    fn new(builder: &'a Builder, folder: &'a Path, target: Target, warnings: &'a mut Vec<String>) -> Self {
        let graph = Graph { nodes: Vec::new(), interop: None, has_cycle: false };
        Self { builder, folder, target, warnings, graph, places: HashMap::new(), open: Vec::new(), size: 0 }
    }

    fn add(&mut self, path: &Path) -> Result<usize, String> {
        if let Some(&at) = self.places.get(path) {
            self.graph.has_cycle |= self.open.contains(&at);
            return Ok(at);
        }
        let (module, at) = (self.builder.module(path)?, self.graph.nodes.len());
        if self.is_own(path) {
            self.warnings.extend(module.warnings.iter().cloned());
        }
        self.size += module.parts.bytes();
        if self.size > LARGEST_SCRIPT {
            return Err(format!("with {}, its code is larger than 4 MiB", path.display()));
        }
        self.places.insert(path.to_owned(), at);
        self.graph.nodes.push(Node { path: path.to_owned(), module: Arc::clone(&module), links: Vec::new() });
        self.open.push(at);
        for dependency in &module.dependencies {
            let link = match self.resolve(path, dependency) {
                Ok(resolved) => Some(self.add(&resolved)?),
                Err(_) if dependency.kind == Need::OptionalRequire => None,
                Err(why) => return Err(format!("{}:{}: {why}", path.display(), dependency.line)),
            };
            self.graph.nodes[at].links.push(link);
        }
        self.open.pop();
        Ok(at)
    }

    /// Whether a file is the principle's own, rather than a package's.
    fn is_own(&self, file: &Path) -> bool {
        file.strip_prefix(self.folder).is_ok_and(|rest| !rest.starts_with("node_modules"))
    }

    fn resolve(&mut self, importer: &Path, dependency: &Dependency) -> Result<PathBuf, String> {
        let (folder, specifier) = (importer.parent().unwrap_or(importer), dependency.specifier.as_str());
        if builtin::is_builtin(importer) {
            return Ok(backseat_model::path::normalize(&format!("{}/../{specifier}", importer.display())).into());
        }
        let is_own = self.is_own(importer);
        // A test may import a package that reads files for the detector. In a test it finds none.
        let is_files = !is_own && specifier.trim_start_matches("node:") == "fs";
        if let Some(ours) = builtin::resolve(specifier, if is_files { Target::Detector } else { self.target }) {
            return ours;
        }
        let resolved = self.builder.resolver.resolve(folder, specifier, dependency.kind != Need::Import)?;
        let is_inside = resolved.path.starts_with(self.folder);
        if !is_inside && is_secret_name(&resolved.path) {
            return Err(format!(
                "cannot import `{specifier}`: it is named like a secret and lies outside the principle"
            ));
        }
        if let Some(name) = package_name(specifier).filter(|_| is_own && self.target == Target::Detector) {
            self.check_declared(name, resolved.version.as_deref())?;
        }
        Ok(resolved.path)
    }

    /// A package that is not declared still works. One that is installed in another version may silently not.
    fn check_declared(&mut self, name: &str, installed: Option<&str>) -> Result<(), String> {
        let manifest = self.builder.tree().json(&self.folder.join("package.json"))?;
        let Some(wanted) = manifest["dependencies"][name].as_str() else {
            let warning = format!("it imports `{name}`, which is not among the dependencies in its package.json");
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
            return Ok(());
        };
        // To npm a bare version is exact, and to `semver` it is a caret range.
        let is_exact = semver::Version::parse(wanted).is_ok();
        let range = if is_exact { format!("={wanted}") } else { wanted.to_owned() };
        match (semver::VersionReq::parse(&range), installed.map(semver::Version::parse)) {
            (Ok(parsed), Some(Ok(version))) if range.starts_with(['=', '^', '~']) && !parsed.matches(&version) => {
                Err(format!("package.json asks for {name} {wanted}, but {version} is installed"))
            }
            _ => Ok(()),
        }
    }
}

/// Whether an import would hand a detector data that `node:fs` keeps from it. Code may be called `secrets.ts`.
fn is_secret_name(path: &Path) -> bool {
    let is_code = |ext: &std::ffi::OsStr| ["ts", "js", "mjs", "cjs", "mts", "cts"].iter().any(|code| ext == *code);
    !path.extension().is_some_and(is_code)
        && !path.iter().any(|segment| segment == "node_modules")
        && backseat_model::blocklist::is_secret(&path.to_string_lossy())
}
