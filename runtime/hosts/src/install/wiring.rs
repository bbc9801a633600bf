//! What makes each host call the hook, so that a change which takes some of it away can be noticed.

use std::path::{Path, PathBuf};

use super::settings::Settings;
use super::{PROGRAM, Site, plugin, trust};
use crate::descriptor::Connection;
use crate::{Env, Host};

/// One item for each thing that makes a host call the hook in the project at `root`: the host, its file, and a name
/// such as `PreToolUse Bash`.
///
/// A file that is missing, does not parse or is switched off gives none. Files are read only through `read`.
pub fn wiring(root: &Path, env: &Env, read: &dyn Fn(&Path) -> Option<String>) -> Vec<(Host, PathBuf, String)> {
    let sites = Host::ALL.into_iter().flat_map(|host| [Some(Site::project(host, root)), Site::user(host, env)]);
    let mut wiring = Vec::new();
    for site in sites.flatten() {
        let Some(text) = read(&site.path).filter(|text| text.contains(PROGRAM)) else { continue };
        if trust::switched_off(site.host, root, env, read).is_none() {
            wiring.extend(points(site.host, &text).into_iter().map(|point| (site.host, site.path.clone(), point)));
        }
    }
    wiring
}

fn points(host: Host, text: &str) -> Vec<String> {
    if let Connection::Plugin { .. } = host.descriptor().setup.connection {
        return plugin::program(text).map(|_| format!("plugin {:016x}", plugin::hash(text))).into_iter().collect();
    }
    let mut points = Vec::new();
    for handler in Settings::parse(host, text).map(|settings| settings.ours()).unwrap_or_default() {
        if !handler.is_for_system {
            continue;
        }
        let tools = handler.matcher.as_deref().unwrap_or_default().trim_start_matches("^(").trim_end_matches(")$");
        points.extend(tools.split('|').map(|tool| format!("{} {tool}", handler.event).trim_end().to_owned()));
    }
    points
}
