//! Writes a graph of modules as one script, each module a function. `js/runtime.js` loads them.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::Value;

use super::graph::{Graph, Node};
use super::module::{Import, Need};
use super::shake::{self, Needed};
use super::{Linked, builtin, sift};
use crate::Sdk;
use crate::script::Mapping;

struct Emitter<'a> {
    graph: &'a Graph,
    /// Each node's number in a realm: the prelude's come first, and then the script's.
    ids: Vec<usize>,
    needed: Vec<Needed<'a>>,
    /// Whether exports must be getters. Otherwise they are copied once their module has run, which is faster.
    is_live: bool,
}

pub(super) fn script(graph: &Graph, sdk: Sdk, takes_shortcuts: bool) -> Result<Linked, String> {
    let needed = if takes_shortcuts { shake::needed(graph) } else { vec![Needed::whole(); graph.nodes.len()] };
    let is_own = |at: &usize| needed[*at].is_loaded && builtin::prelude_id(&graph.nodes[*at].path).is_none();
    let order: Vec<_> = (0..graph.nodes.len()).filter(is_own).collect();
    let mut emitter = Emitter::new(graph, needed);
    for (id, at) in order.iter().enumerate() {
        emitter.ids[*at] = builtin::PRELUDE.len() + id;
    }
    let (modules, mappings) = emitter.modules(&order)?;
    let builder = builtin::prelude_id(builtin::event_builder(sdk)).unwrap_or_default();
    let (entry, version) = (emitter.ids[0], sdk.event_version());
    // The modules are an argument, so that no name of ours is in their scope.
    let code = format!("((modules) => (start) => start(modules, {builder}, {entry}, {version}))({modules})");
    Ok(Linked { code, map: postcard::to_stdvec(&mappings).map_err(|error| error.to_string())?, takes_shortcuts })
}

pub(super) fn prelude(graph: &Graph) -> Result<String, String> {
    let emitter = Emitter::new(graph, vec![Needed::whole(); graph.nodes.len()]);
    let mut order: Vec<_> = (0..graph.nodes.len()).collect();
    order.sort_by_key(|at| emitter.ids[*at]);
    let (modules, _) = emitter.modules(&order)?;
    let early: Vec<_> = builtin::EARLY.into_iter().filter_map(builtin::prelude_id).collect();
    let boot = format!("const self = {{}}; modules[0](self); return self.boot(ops, modules, self, {early:?});");
    Ok(format!("((modules) => (ops) => {{ {boot} }})({modules})"))
}

impl<'a> Emitter<'a> {
    /// Only the prelude's modules have their numbers yet.
    fn new(graph: &'a Graph, needed: Vec<Needed<'a>>) -> Self {
        let ids = graph.nodes.iter().map(|node| builtin::prelude_id(&node.path).unwrap_or_default()).collect();
        let is_live = graph.has_cycle || graph.foreign().any(|node| node.module.has_live_exports);
        Self { graph, ids, needed, is_live }
    }
}

impl Emitter<'_> {
    /// An array of these nodes' functions that starts on a script's first line, and where the user's are in it.
    fn modules(&self, order: &[usize]) -> Result<(String, Vec<Mapping>), String> {
        let (mut code, mut mappings, mut line) = (String::from("[\n"), Vec::new(), 1);
        for (node, needed) in order.iter().map(|at| (&self.graph.nodes[*at], &self.needed[*at])) {
            let body = node.module.parts.code(needed);
            let (header, footer) = self.wrapper(node, needed, &body);
            let lines = u32::try_from(body.lines().count()).map_err(|error| error.to_string())?;
            if !builtin::is_builtin(&node.path) {
                let file = node.path.display().to_string();
                mappings.push(Mapping { file, first_line: line + 1, lines, marks: node.module.marks.clone() });
            }
            let _ = write!(code, "{header}\n{body}{footer},\n");
            line += lines + 2;
        }
        Ok((code + "]", mappings))
    }

    fn interop(&self, function: &str) -> String {
        format!("__load({}).{function}", self.graph.interop.map_or(0, |at| self.ids[at]))
    }

    /// What goes before and after a module's code, each on one line.
    fn wrapper(&self, node: &Node, needed: &Needed<'_>, body: &str) -> (String, String) {
        let (module, is_ours) = (&node.module, builtin::is_builtin(&node.path));
        let mut header = String::from(if module.is_esm {
            "function (__exports, __load) {"
        } else {
            "function (exports, __load, module) {"
        });
        if is_ours || body.starts_with(r#""use strict""#) {
            header += r#""use strict";"#;
        }
        if module.parts.uses(needed, sift::SUBJECT) {
            let _ = write!(header, "var {};", sift::SUBJECT);
        }
        let mut footer = String::new();
        for (name, value) in self.exports(node).into_iter().filter(|(name, _)| needed.has_export(name)) {
            let name = Value::from(name);
            let _ = if self.is_live && !is_ours {
                write!(header, "__load.define(__exports, {name}, {{ enumerable: true, get: () => {value} }});")
            } else {
                write!(footer, "__exports[{name}] = {value};")
            };
        }
        for (n, (dependency, link)) in module.dependencies.iter().zip(&node.links).enumerate() {
            if link.is_some_and(|link| !self.needed[link].is_loaded) {
                continue;
            }
            let _ = write!(header, "var __m{n} = {};", self.load(dependency.kind, &dependency.specifier, *link));
            if module.stars.contains(&n) && link.is_some_and(|link| self.graph.exports(link).1) {
                let _ = write!(footer, r#"{}(__exports, __m{n}, "default");"#, self.interop("forward"));
            }
        }
        (header, footer + "}")
    }

    /// An expression for a dependency's exports, or for a function that gives them.
    fn load(&self, need: Need, specifier: &str, link: Option<usize>) -> String {
        let Some(link) = link else {
            return format!(
                "() => {{ throw new Error({}); }}",
                Value::from(format!("Cannot find module '{specifier}'"))
            );
        };
        let load = format!("__load({})", self.ids[link]);
        match (need, self.graph.nodes[link].module.is_esm) {
            (Need::Import, true) => load,
            (Need::Import, false) => format!("{}({load})", self.interop("toModule")),
            (_, true) => format!("() => {}({load})", self.interop("toCommonJs")),
            (_, false) => format!("() => {load}"),
        }
    }

    /// Each exported name, with an expression for its value.
    fn exports<'a>(&'a self, node: &'a Node) -> Vec<(&'a str, String)> {
        let mut exports: Vec<_> =
            node.module.exports.iter().map(|each| (each.name.as_str(), each.value.clone())).collect();
        let mut taken: BTreeSet<_> = exports.iter().map(|(name, _)| *name).chain(["default"]).collect();
        for &star in &node.module.stars {
            let names = node.links[star].map(|link| self.graph.exports(link).0).unwrap_or_default();
            exports.extend(
                names
                    .into_iter()
                    .filter(|name| taken.insert(name))
                    .map(|name| (name, Import { dependency: star, name: Some(name.to_owned()) }.value())),
            );
        }
        exports
    }
}
