//! The task that a run was given, and its reward.

use std::fs;
use std::path::Path;

use crate::json::Fields;
use crate::transcript::Log;

/// Notes the task and the reward, from around the document or from Harbor's files beside it. Gives the trial's name.
pub(super) fn describe(outer: &Fields, log: &mut Log) -> Option<String> {
    let file = log.file.as_deref().and_then(|file| std::path::absolute(file).ok());
    let folder =
        file.as_deref().and_then(Path::parent).filter(|folder| folder.ends_with("agent")).and_then(Path::parent);
    let read = |name: &str| {
        let path = Some(folder?.join(name)).filter(|path| path.is_file())?;
        Some(fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}').to_owned())
    };
    let result = read("result.json").unwrap_or_default();
    let result: Fields = serde_json::from_str(&result).unwrap_or_default();
    log.report.task = outer.filled("task_name").or_else(|| result.filled("task_name"));
    log.report.reward = outer
        .get("reward")
        .or_else(|| main_reward(&result.object("verifier_result").object("rewards")))
        .or_else(|| main_reward(&serde_json::from_str(&read("verifier/reward.json")?).ok()?))
        .or_else(|| read("verifier/reward.txt")?.trim().parse().ok().filter(|reward: &f64| reward.is_finite()));
    outer.filled("trial_name").or_else(|| Some(folder?.file_name()?.to_string_lossy().into_owned()))
}

/// The one called `reward`, or else the first.
fn main_reward(rewards: &Fields) -> Option<f64> {
    rewards.get("reward").or_else(|| rewards.get(&rewards.0.first()?.0))
}
