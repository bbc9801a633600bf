//! Which file an import means: as TypeScript users expect, and with workspace packages that were never installed.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{ResolveError, ResolveOptions, ResolverGeneric};
use parking_lot::Mutex;
use serde_json::Value;

use crate::globs;
use crate::load::Tree;

/// Folders by package name.
type Workspace = HashMap<String, PathBuf>;

pub(super) struct Resolver {
    tree: Tree,
    import: ResolverGeneric<Tree>,
    require: ResolverGeneric<Tree>,
    /// The workspace that each folder asked about is the root of. Most are empty.
    workspaces: Mutex<HashMap<PathBuf, Arc<Workspace>>>,
}

pub(super) struct Resolved {
    pub path: PathBuf,
    /// The `version` of the package that holds it.
    pub version: Option<String>,
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

fn options(conditions: &[&str], main_fields: &[&str]) -> ResolveOptions {
    ResolveOptions {
        condition_names: strings(conditions),
        main_fields: strings(main_fields),
        extensions: strings(&[".ts", ".js", ".mjs", ".cjs", ".mts", ".cts", ".json"]),
        extension_alias: [(".js", ".ts"), (".mjs", ".mts"), (".cjs", ".cts")]
            .map(|(written, source)| (written.to_owned(), strings(&[written, source])))
            .into(),
        node_path: false,
        ..ResolveOptions::default()
    }
}

/// The package that a bare import names.
pub(super) fn package_name(specifier: &str) -> Option<&str> {
    let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    Some(&specifier[..end.map_or(specifier.len(), |(at, _)| at)]).filter(|_| !specifier.starts_with(['.', '/', '#']))
}

impl Resolver {
    pub fn new(tree: &Tree) -> Self {
        let import = options(&["browser", "import", "module"], &["module", "main"]);
        let import = ResolverGeneric::new_with_file_system(tree.clone(), import);
        let require = import.clone_with_options(options(&["browser", "require"], &["main", "module"]));
        Self { tree: tree.clone(), import, require, workspaces: Mutex::default() }
    }

    pub fn resolve(&self, folder: &Path, specifier: &str, is_require: bool) -> Result<Resolved, String> {
        let resolver = if is_require { &self.require } else { &self.import };
        let mut resolution = resolver.resolve(folder, specifier);
        if let (Err(ResolveError::NotFound(_)), Some(name)) = (&resolution, package_name(specifier)) {
            let package = folder.ancestors().find_map(|root| self.workspace(root).get(name).cloned());
            let package = package.ok_or_else(|| missing_package(specifier, name))?;
            // A package with `exports` can import itself by name; one without has its files as subpaths.
            let has_exports = !self.tree.json(&package.join("package.json"))?["exports"].is_null();
            let subpath = format!("./{}", specifier[name.len()..].trim_start_matches('/'));
            resolution = resolver.resolve(&package, if has_exports { specifier } else { &subpath });
        }
        let resolution = resolution.map_err(|error| format!("cannot import `{specifier}`: {error}"))?;
        let version = resolution.package_json().and_then(|package| package.version()).map(str::to_owned);
        Ok(Resolved { path: resolution.into_path_buf(), version })
    }

    fn workspace(&self, root: &Path) -> Arc<Workspace> {
        let mut workspaces = self.workspaces.lock();
        Arc::clone(workspaces.entry(root.to_owned()).or_insert_with(|| Arc::new(self.read_workspace(root))))
    }

    fn read_workspace(&self, root: &Path) -> Workspace {
        let manifest = self.tree.json(&root.join("package.json")).unwrap_or_default();
        let listed = manifest["workspaces"].get("packages").unwrap_or(&manifest["workspaces"]);
        let patterns = listed.as_array().into_iter().flatten().filter_map(Value::as_str);
        let patterns: Vec<_> = patterns.map(|each| format!("{}/package.json", each.trim_end_matches('/'))).collect();

        let mut workspace = Workspace::new();
        for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
            // Walk no more than the pattern can match.
            let segments: Vec<_> = pattern.split('/').collect();
            let fixed =
                segments[..segments.len() - 1].iter().take_while(|each| !each.contains(['*', '?', '{'])).count();
            let depth = if pattern.contains("**") { usize::MAX } else { segments.len() - fixed };
            let start: PathBuf = root.iter().chain(segments[..fixed].iter().map(AsRef::as_ref)).collect();
            for file in self.tree.walk(&start, depth, |_| true).into_iter().flatten() {
                let relative = file.strip_prefix(root).unwrap_or(&file).to_string_lossy().replace(MAIN_SEPARATOR, "/");
                if globs::selects(&patterns, &relative)
                    && let Some(name) = self.tree.json(&file).unwrap_or_default()["name"].as_str()
                {
                    workspace.extend(file.parent().map(|folder| (name.to_owned(), folder.to_owned())));
                }
            }
        }
        workspace
    }
}

fn missing_package(specifier: &str, name: &str) -> String {
    let as_builtin = ResolveOptions { builtin_modules: true, ..ResolveOptions::default() };
    let probe = ResolverGeneric::new_with_file_system(Tree::embedded(&[]), as_builtin).resolve("/", specifier);
    if matches!(probe, Err(ResolveError::Builtin { .. })) {
        return format!("cannot import `{specifier}`: of Node's modules, detectors have only node:fs and node:path");
    }
    format!("cannot import `{specifier}`: the package `{name}` is neither in a node_modules nor in a workspace")
}
