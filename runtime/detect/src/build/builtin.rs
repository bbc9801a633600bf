//! The modules of `js/`, and the names under which principles import them.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::Target;
use crate::Sdk;

/// Our modules are known by relative paths, and the user's by absolute ones.
pub(super) const INTEROP: &str = "interop.js";
const SEARCH: &str = "search.js";
/// How compiled code imports [`SEARCH`]. The NUL keeps it apart from every package.
pub(super) const SEARCH_SPECIFIER: &str = "\0search";

const WELL_ACTUALLY: [&str; 2] = ["@wellactually/sdk", "@wellactually/detector-sdk"];
const BACKSEAT: &str = "@backseat/sdk";

macro_rules! modules {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../js/", $path)))),*] };
}

/// The modules that every realm has before its script, by their numbers. The first is the runtime.
pub(super) const PRELUDE: &[(&str, &str)] = modules![
    "runtime.js",
    "backseat/event.js",
    "backseat/session.js",
    "backseat/v1.js",
    "console.js",
    "event.js",
    "inspect.js",
    "node/fs.js",
    "node/path.js",
    "sdk/core.js",
    "sdk/v3.js",
    "sdk/v4.js",
    "sdk/v5.js",
    "search.js",
];

/// Those of the prelude that run before any script. [`SEARCH`] must see the built-ins while they are unchanged.
pub(super) const EARLY: [&str; 4] = ["backseat/v1.js", "console.js", "event.js", SEARCH];

/// The modules that are linked into the scripts that need them.
const OTHERS: &[(&str, &str)] =
    modules!["backseat/test.js", "interop.js", "test/call.js", "test/expect.js", "test/sdk.js", "test/vitest.js"];

/// A module's number, if it is in the prelude.
pub(super) fn prelude_id(path: impl AsRef<Path>) -> Option<usize> {
    PRELUDE.iter().position(|(name, _)| Path::new(name) == path.as_ref())
}

pub(super) fn is_builtin(path: &Path) -> bool {
    // On Windows a path with no drive, as embedded files have, is relative too.
    !path.has_root()
}

pub(super) fn source(path: &Path) -> Option<&'static str> {
    PRELUDE.iter().chain(OTHERS).find(|(name, _)| Path::new(name) == path).map(|(_, source)| *source)
}

/// Changes with the prelude, and so with what a linked script expects of it.
pub(crate) fn runtime_digest() -> u64 {
    let mut hasher = Xxh3::new();
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
    for (_, source) in PRELUDE {
        hasher.update(source.as_bytes());
    }
    hasher.digest()
}

/// The module whose `makeEvent` builds an SDK's events.
pub(super) fn event_builder(sdk: Sdk) -> &'static str {
    if sdk == Sdk::Backseat { "backseat/event.js" } else { "event.js" }
}

/// The SDK in an import of one or of its test module. Nothing for any other import.
pub(super) fn sdk(specifier: &str) -> Option<Result<Sdk, String>> {
    let version_in = |package: &str| {
        let rest = specifier.strip_prefix(package).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        Some(rest.strip_suffix("/test").unwrap_or(rest))
    };
    let unknown = |known| Err(format!("`{specifier}` names no SDK version that Backseat runs: import {known}"));
    if let Some(version) = version_in(BACKSEAT) {
        return Some(if version == "/v1" { Ok(Sdk::Backseat) } else { unknown("/v1") });
    }
    Some(match WELL_ACTUALLY.into_iter().find_map(version_in)? {
        "/v3" => Ok(Sdk::WellActually(3)),
        "/v4" => Ok(Sdk::WellActually(4)),
        "/v5" => Ok(Sdk::WellActually(5)),
        _ => unknown("/v3, /v4 or /v5"),
    })
}

/// The module that we supply for an import, if it is ours to supply.
pub(super) fn resolve(specifier: &str, target: Target) -> Option<Result<PathBuf, String>> {
    let only = |allowed: Target, path: &str| {
        let place = if target == Target::Test { "a test" } else { "a detector" };
        if target == allowed { Ok(path.into()) } else { Err(format!("`{specifier}` cannot be imported by {place}")) }
    };
    Some(match specifier {
        "path" | "node:path" | "path/posix" | "node:path/posix" => Ok("node/path.js".into()),
        SEARCH_SPECIFIER => Ok(SEARCH.into()),
        "fs" | "node:fs" => only(Target::Detector, "node/fs.js"),
        "vitest" => only(Target::Test, "test/vitest.js"),
        _ => sdk(specifier)?.and_then(|sdk| match (sdk, specifier.ends_with("/test")) {
            (Sdk::Backseat, true) => only(Target::Test, "backseat/test.js"),
            (Sdk::Backseat, false) => Ok("backseat/v1.js".into()),
            (Sdk::WellActually(_), true) => only(Target::Test, "test/sdk.js"),
            (Sdk::WellActually(version), false) => Ok(format!("sdk/v{version}.js").into()),
        }),
    })
}
