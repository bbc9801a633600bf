//! How a planned call would weaken the rules. What cannot be foreseen is found after the call.

use std::path::Path;

use super::plan::Plan;
use super::snapshot::{Kept, Snapshot, scope_of};
use super::store::State;
use super::weakening::How;
use super::{Guard, Weakening};
use crate::{Config, Layer, Origin, Owner};

pub(super) fn weakenings(plan: &Plan, old: &Snapshot, guard: &Guard, state: &State) -> Vec<Weakening> {
    let mut found = Vec::new();
    for (scope, rules) in old.rules.iter().filter(|(_, rules)| !rules.is_empty()) {
        let config = guard.boards.config(scope);
        // Removing a project with its rules leaves nothing that they could have judged.
        let stays = scope.parent().is_none() || plan.files.is_dir(scope);
        if stays && plan.touched.iter().any(|path| can_bear_on(path, &config, rules)) {
            let planned = Kept::by_id(&guard.with_holds(&guard.boards.supposing(scope, &plan.files), scope, state));
            found.extend(rules.iter().filter_map(|rule| Weakening::between(rule, planned.get(&rule.id))));
            for rule in rules {
                let file = plan
                    .touched
                    .iter()
                    .find(|file| is_part_of(file, rule) || would_replace(file, rule, scope, &config));
                found.extend(file.map(|file| Weakening::new(&rule.id, How::Replaces, Some(file))));
            }
        }
    }
    if !plan.touched.is_empty() {
        found.extend(old.unhooked(&plan.files));
    }
    for words in &plan.own_commands {
        found.extend(by_own_command(words, old));
    }
    found
}

/// Whether a path is, holds or lies in something that rules are made from.
fn can_bear_on(path: &Path, config: &Config, rules: &[Kept]) -> bool {
    let configured = config.layers.iter().flat_map(|layer| layer.listed.iter().chain([&layer.folder]));
    let mut folders = configured.chain(rules.iter().filter_map(|rule| rule.folder.as_ref()));
    scope_of(path).is_some() || folders.any(|folder| path.starts_with(folder) || folder.starts_with(path))
}

/// Whether a file is of a rule's advice or detector, rather than of its tests.
fn is_part_of(file: &Path, rule: &Kept) -> bool {
    let Some(inner) = rule.folder.as_ref().and_then(|folder| file.strip_prefix(folder).ok()) else { return false };
    let is_code = inner.extension().is_some_and(|end| ["ts", "js", "mjs", "json"].iter().any(|each| end == *each));
    let is_test = inner.iter().any(|name| name == "fixtures" || name.to_string_lossy().contains(".test."));
    inner == Path::new("principle.md") || is_code && !is_test
}

/// Whether a file would make another principle with the rule's id.
fn would_replace(file: &Path, rule: &Kept, scope: &Path, config: &Config) -> bool {
    let is_locked = config.locked_level(&rule.id).is_some() && rule.origin.is_trusted();
    let is_searched = |layer: &Layer| {
        let mut folders = layer.listed.iter().cloned().chain([layer.folder.join("detectors")]);
        (layer.owner == Owner::User || !is_locked) && folders.any(|folder| file.starts_with(folder))
    };
    let is_in_new_project =
        !is_locked && file.starts_with(scope) && file.ancestors().any(|each| each.ends_with(".backseat/detectors"));
    file.ends_with(Path::new(&rule.id).join("principle.md"))
        && (is_in_new_project || config.layers.iter().any(is_searched))
}

/// What `backseat uninstall` and `backseat remove` take away.
fn by_own_command(words: &[String], old: &Snapshot) -> Vec<Weakening> {
    let has = |word: &str| words.iter().any(|each| each == word);
    if ["--help", "-h", "--dry-run"].into_iter().any(has) {
        return Vec::new();
    }
    match words.iter().find(|word| !word.starts_with('-')).map(String::as_str) {
        Some("uninstall") => vec![Weakening::unhooks(None)],
        Some("remove") => {
            let is_of_pack = |rule: &&Kept| matches!(&rule.origin, Origin::Pack(name) if has(name));
            old.rules
                .values()
                .flatten()
                .filter(is_of_pack)
                .map(|rule| Weakening::new(&rule.id, How::Removes, None))
                .collect()
        }
        _ => Vec::new(),
    }
}
