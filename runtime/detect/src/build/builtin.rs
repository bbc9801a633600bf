//! The modules of `js/`, and the names under which principles import them.

use std::path::{Path, PathBuf};

use super::Target;

/// Our modules are known by relative paths, and the user's by absolute ones.
pub(super) const RUNTIME: &str = "runtime.js";
pub(super) const CONSOLE: &str = "console.js";
pub(super) const INTEROP: &str = "interop.js";
/// How compiled code imports `scan.js`. The NUL keeps it apart from every package.
pub(super) const SCAN: &str = "\0scan";

const PACKAGES: [&str; 2] = ["@wellactually/sdk", "@wellactually/detector-sdk"];

macro_rules! modules {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../js/", $path)))),*] };
}

const MODULES: &[(&str, &str)] = modules![
    "console.js",
    "inspect.js",
    "interop.js",
    "node/fs.js",
    "node/path.js",
    "runtime.js",
    "scan.js",
    "sdk/core.js",
    "sdk/v3.js",
    "sdk/v4.js",
    "sdk/v5.js",
    "test/expect.js",
    "test/sdk.js",
    "test/vitest.js",
];

pub(super) fn is_builtin(path: &Path) -> bool {
    path.is_relative()
}

pub(super) fn source(path: &Path) -> Option<&'static str> {
    MODULES.iter().find(|(name, _)| Path::new(name) == path).map(|(_, source)| *source)
}

/// The version in an import of the SDK or of its test module. Nothing for any other import.
pub(super) fn sdk_version(specifier: &str) -> Option<Result<u8, String>> {
    let rest = PACKAGES.iter().find_map(|package| specifier.strip_prefix(package))?;
    (rest.is_empty() || rest.starts_with('/')).then(|| match rest.strip_suffix("/test").unwrap_or(rest) {
        "/v3" => Ok(3),
        "/v4" => Ok(4),
        "/v5" => Ok(5),
        _ => Err(format!("`{specifier}` names no SDK version that Backseat runs: import /v3, /v4 or /v5")),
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
        SCAN => Ok("scan.js".into()),
        "fs" | "node:fs" => only(Target::Detector, "node/fs.js"),
        "vitest" => only(Target::Test, "test/vitest.js"),
        _ => sdk_version(specifier)?.and_then(|version| {
            if specifier.ends_with("/test") {
                only(Target::Test, "test/sdk.js")
            } else {
                Ok(format!("sdk/v{version}.js").into())
            }
        }),
    })
}
